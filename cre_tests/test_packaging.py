"""What the wheel and the source archive hold."""

import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
BUNDLED = ("foundry.toml", "lib/manifest.toml", "script/", "contracts/airlock/", "contracts/demo/")


@pytest.fixture(scope="module")
def sources():
    """Every file that git does not ignore."""
    command = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    return {
        name for name in subprocess.check_output(command, cwd=ROOT, text=True).splitlines() if (ROOT / name).exists()
    }


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The wheel is built from the source archive, as an installer would build it."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True)
    return folder


def test_the_wheel_holds_the_package_and_the_contracts_that_it_deploys(built, sources):
    with zipfile.ZipFile(*built.glob("*.whl")) as wheel:
        names = set(wheel.namelist())
    about = {name for name in names if ".dist-info/" in name}
    package = {name for name in sources if name.startswith("pytest_airlock/")}
    bundle = {f"pytest_airlock/_bundle/{name}" for name in sources if name.startswith(BUNDLED)}

    assert names - about == package | bundle
    assert {Path(name).name for name in about} == {"LICENSE", "METADATA", "RECORD", "WHEEL", "entry_points.txt"}


def test_the_source_archive_holds_the_sources_and_nothing_built(built, sources):
    with tarfile.open(*built.glob("*.tar.gz")) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}

    assert names == {name for name in sources if not name.startswith(".ci/")} | {"PKG-INFO"}
