import re
from pathlib import Path

import pytest

from cre_tests.support.sample import copy_sample
from pytest_airlock import Anvil

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["fixtures.md", "forks.md"])
def test_the_examples_pass(pytester, monkeypatch, page):
    source = "\n\n".join(re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(), re.DOTALL))
    copy_sample(pytester.path)
    pytester.makepyfile(source)
    with Anvil(chain_id=11155111) as sepolia:
        sepolia.mine(101)
        monkeypatch.setenv("SEPOLIA_RPC_URL", sepolia.url)
        pytester.runpytest_subprocess().assert_outcomes(passed=source.count("def test_"))
