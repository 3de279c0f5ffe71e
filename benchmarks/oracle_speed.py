"""Times the operator's commands as whole processes, on an airlock with many proposals, and counts their requests.

The node is a stand-in provider in front of anvil. `sweep, all unjudged` judges changes to the airlock, which leaves
out the judge's own time: that is what `sweep, 7 cards` adds, at depth full on one provider.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cre_tests.oracle.world import World
from cre_tests.support.provider import StandInProvider
from pytest_airlock.chain.anvil import Anvil
from pytest_airlock.stack.cards import CARDS


def measure(label: str, command: str, node: StandInProvider, folder: Path) -> None:
    before, began = node.round_trips, time.perf_counter()
    environment = {**os.environ, "AIRLOCK_RPC_URL": node.url}
    airlock = Path(sys.executable).with_name("airlock")
    subprocess.run([airlock, command], cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    seconds, requests = time.perf_counter() - began, node.round_trips - before
    print(f"  {label:<22} {node.latency * 1000:4.0f} ms latency {seconds:7.2f} s {requests:6} requests", flush=True)


def run(proposals: int) -> None:
    print(f"{proposals} proposals")
    with Anvil(history=proposals + 50) as chain, StandInProvider(chain) as node, tempfile.TemporaryDirectory() as name:
        world, folder = World.deploy(chain), Path(name)
        world.install_multicall()
        world.write_site(folder)
        for _ in range(proposals):
            world.airlock.propose_delay(40)
        measure("sweep, all unjudged", "sweep", node, folder)
        for node.latency in (0, 0.1):
            for command in ("status", "verify", "sweep"):
                measure(command, command, node, folder)
            for card in CARDS:
                world.propose(card)
            measure("sweep, 7 cards", "sweep", node, folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--proposals", type=int, nargs="+", default=[100, 1000])
    for count in parser.parse_args().proposals:
        run(count)
