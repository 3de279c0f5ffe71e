"""`airlock watch` as a process of its own."""

import subprocess
import sys
import time
from contextlib import contextmanager


@contextmanager
def watching(site):
    with (site / "watch.log").open("a") as log:
        code = "from pytest_airlock.cli import main; main()"
        process = subprocess.Popen([sys.executable, "-c", code, "watch"], cwd=site, stdout=log, stderr=log)
        try:
            yield process
        finally:
            process.kill()
            process.wait()


def wait_until(condition, process, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process.poll() is None, "watch ended"
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)


def kill_watch_at(site, node, is_the_moment, *, answered):
    """Kill it at the first request for which `is_the_moment(method)`: before the node acts on that, or after."""
    with watching(site) as process:

        def strike(method):
            if process.poll() is None and is_the_moment(method):
                process.kill()
                process.wait()
                return True

        def before(method, params):
            if strike(method):
                raise ConnectionError

        def after(method, params, result):
            strike(method)
            return result

        node.before, node.lie = (None, after) if answered else (before, None)
        try:
            assert process.wait(timeout=90) == -9, (site / "watch.log").read_text()
        finally:
            node.before = node.lie = None
