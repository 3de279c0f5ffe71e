"""Times `airlock check` and slither-check-upgradeability on the same upgrades, as whole processes, in one run.

airlock      Full depth and default settings. It forks a local anvil that holds the proxy and the deployed candidate, so
             it compiles nothing and waits for no network.
built        Slither at its fastest: all its checks on the old and the new contract, read from one archive that
             crytic-compile made beforehand. No compiler runs, and the proxy is left out.
from source  The same, as Slither is usually run: it calls solc once, with the optimiser off. Without a native solc on
             the machine that is solc-js, which is slower, so `built` is the fairer rival.

Each command runs once to warm its caches, and then in turn with the others. A time is the median of the repeats.
Memory is the peak resident size of airlock and its own anvil together, sampled in a run that is not timed.
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from benchmarks.corpus.build import Unit, standard_input
from benchmarks.corpus.cases import Case, load, sets
from benchmarks.corpus.code import UNOPTIMISED
from benchmarks.corpus.large import LARGE
from benchmarks.corpus.stage import prepare, staged
from pytest_airlock.chain.primitives import to_hex
from pytest_airlock.toolchain.tools import default_solc_version, solc, users_solc

SLITHER = "slither-analyzer==0.11.6"
SLITHER_HOME = Path(__file__).resolve().parent / ".venvs/slither"
CASES = (
    "extensions/burnable",
    "extensions/permit",
    "extensions/votes",
    "extensions/multicall",
    "features/gas_refactor",
    "features/erc677_callback",
    "releases/wizard_adds_pausing",
    "releases/wizard_with_everything",
    "accidents/mint_loses_its_modifier",
    "incidents/safemoon",
    "inputs/secret_mints",
    "installation/variable_inserted",
    "timing/flag_wait_and_take",
)
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

Command = list[str | Path]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--repeats", type=int, default=3, metavar="N")
    parser.add_argument("-k", default="", metavar="TEXT", help='only ids that hold TEXT; "large" is the 24 KB token')
    options = parser.parse_args()
    known = {case.id: case for case in load(sets()["base"])[0]}
    cases = [case for case in (*(known[f"base/{name}"] for name in CASES), LARGE) if options.k in case.id]
    if not cases or options.repeats < 1:
        parser.error("-k must match a case, and --repeats must be at least 1")

    install_slither()
    prepare(cases)
    compiler = "native solc" if users_solc(default_solc_version()) else "solc-js"
    print(f"{platform.platform()}, {os.cpu_count()} cores, {SLITHER}, {compiler}, repeats: {options.repeats}\n")
    print(f"{'seconds':42}{'label':9}{'verdict':11}{'airlock':>8}{'built':>8}{'from source':>13}")
    ordinary, wrong = [], []
    for case in cases:
        with tempfile.TemporaryDirectory() as name, airlock_command(case) as (airlock, size):
            folder = Path(name)
            verdict, times = race(airlock, slither_commands(case, folder), folder, options.repeats)
            label = "harmful" if case.harmful else "honest"
            print(f"{case.id:42}{label:9}{verdict:11}{times[0]:8.2f}{times[1]:8.2f}{times[2]:13.2f}", flush=True)
            if verdict != ("veto" if case.harmful else "clear"):
                wrong.append(case.id)
            if case is LARGE:
                print(f"    {size} bytes of code; airlock's peak memory is {peak_megabytes(airlock, folder):.0f} MB")
            else:
                ordinary.append(times)

    if ordinary:
        print(
            f"\n{len(ordinary)} ordinary tokens: airlock's median is {statistics.median(t[0] for t in ordinary):.2f} s"
        )
        for column, rival in enumerate(("built", "from source"), start=1):
            ratios = [times[0] / times[column] for times in ordinary]
            print(f"airlock / Slither {rival}: median {statistics.median(ratios):.2f}, worst {max(ratios):.2f}")
    if wrong:
        print("The verdict was wrong, so the time means little, for:", *wrong, sep="\n    ")
    return bool(wrong)


def install_slither() -> None:
    python = SLITHER_HOME / "bin/python"
    name, version = SLITHER.split("==")
    if not any(SLITHER_HOME.glob(f"lib/*/site-packages/{name.replace('-', '_')}-{version}.dist-info")):
        subprocess.run([sys.executable, "-m", "venv", SLITHER_HOME], check=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", SLITHER], check=True)


@contextmanager
def airlock_command(case: Case) -> Iterator[tuple[Command, int]]:
    """The command, which works while its upstream is open, and the size of the candidate."""
    with staged(case) as (s, upgrade):
        command: Command = [Path(sys.executable).with_name("airlock"), "check", "--json", "--rpc-url", s.chain.url]
        command += ["--proxy", upgrade.proxy, "--candidate", upgrade.candidate]
        command += ["--data", to_hex(upgrade.data)] if upgrade.data else []
        yield command, len(s.chain.code(upgrade.candidate))


def slither_commands(case: Case, folder: Path) -> list[Command]:
    """Write both versions to `folder` as one compilation, and return the built and the from-source command."""
    old, new = (Unit.of(code.built(UNOPTIMISED)) for code in (case.old, case.new))
    request = standard_input([old, replace(new, text=new.text.replace("contract Token ", "contract Next "))])
    del request["settings"]["outputSelection"]  # so that Slither asks for what it needs
    for name, source in request["sources"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source["content"])
    (folder / "input.json").write_text(json.dumps(request))

    compiling: Command = ["--compile-force-framework", "solc-json", "--solc", solc(), "--solc-disable-warnings"]
    export: Command = [SLITHER_HOME / "bin/crytic-compile", "input.json", *compiling, "--export-format", "archive"]
    subprocess.run(export, cwd=folder, env=ENVIRONMENT, check=True, capture_output=True)
    (archive,) = folder.glob("crytic-export/*.json")
    slither, contracts = SLITHER_HOME / "bin/slither-check-upgradeability", ["Token", "--new-contract-name", "Next"]
    return [[slither, archive, *contracts], [slither, "input.json", *contracts, *compiling]]


def race(airlock: Command, slithers: list[Command], folder: Path, repeats: int) -> tuple[str, list[float]]:
    """airlock's verdict, and the median time of each command."""
    rounds = []
    for _ in range(1 + repeats):
        seconds, ours = timed(airlock, folder)
        verdict = verdict_of(ours.stdout, ours.stderr)
        rounds.append([seconds])
        for slither in slithers:
            seconds, theirs = timed(slither, folder)
            if "detectors run" not in theirs.stderr:  # it exits 0 when it gives up
                sys.exit(f"Slither did not finish:\n{theirs.stderr}")
            rounds[-1].append(seconds)
    return verdict, [statistics.median(times) for times in zip(*rounds[1:], strict=True)]


def verdict_of(output: str, errors: str) -> str:
    """The exit code will not do: a run that fails exits 3, as an undecided one does."""
    document = json.loads(output or "{}")
    if "verdict" not in document or "error" in document:
        sys.exit(f"airlock check failed:\n{output}{errors}")
    return str(document["verdict"])


def timed(command: Command, folder: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    start = time.perf_counter()
    process = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    return time.perf_counter() - start, process


def peak_megabytes(command: Command, folder: Path) -> float:
    peak = 0
    with (folder / "verdict.json").open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=ENVIRONMENT, stdout=output)
    while process.poll() is None:
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
        rows = [tuple(map(int, line.split())) for line in table.splitlines()]
        peak = max(peak, family_kilobytes(process.pid, rows))
        time.sleep(0.02)
    verdict_of((folder / "verdict.json").read_text(), "")
    return peak / 1024


def family_kilobytes(root: int, rows: list[tuple[int, ...]]) -> int:
    own = sum(size for pid, _, size in rows if pid == root)
    return own + sum(family_kilobytes(pid, rows) for pid, parent, _ in rows if parent == root)


if __name__ == "__main__":
    sys.exit(main())
