import re

import pytest

from pytest_airlock.stack.build import OwnProject
from pytest_airlock.toolchain.bundle import bundle_root


@pytest.mark.soak
def test_the_foundry_tests_cover_every_line_and_branch_of_the_airlock(tmp_path):
    report = tmp_path / "lcov.info"
    # The invariant tests are left out, so that no line is covered by luck.
    options = ["--no-match-path", "test/invariants/*", "--report", "lcov", "--report-file", str(report)]

    run = OwnProject(bundle_root()).forge("coverage", *options)

    assert run.returncode == 0, run.stdout + run.stderr
    records = [record for record in report.read_text().split("end_of_record") if "SF:contracts/airlock/" in record]
    assert len(records) == len(list(bundle_root().glob("contracts/airlock/*.sol")))
    for record in records:
        assert not re.findall(r"^(?:DA|BRDA):.*,[0-]$", record, re.MULTILINE), record.split()[1]
