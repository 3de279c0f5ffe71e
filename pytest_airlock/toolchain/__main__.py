"""For this project's Makefile: `libs` links the Solidity libraries, and `forge ...` runs forge with our solc."""

import os
import sys

from pytest_airlock.toolchain import npm, tools
from pytest_airlock.toolchain.bundle import bundle_root

if sys.argv[1] == "libs":
    npm.link_libraries(bundle_root() / "lib", groups=("libraries", "test-libraries"))
else:
    os.execve(tools.foundry_tool("forge"), sys.argv[1:], os.environ | {"FOUNDRY_SOLC": str(tools.solc())})
