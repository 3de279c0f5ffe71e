"""One anvil process."""

import os
import shutil
import tempfile
import threading
from collections import deque
from pathlib import Path
from typing import Self

import pexpect

from pytest_airlock.chain.fork import Fork
from pytest_airlock.chain.local import LocalChain
from pytest_airlock.chain.masking import mask_urls
from pytest_airlock.chain.rpc import IpcRpc
from pytest_airlock.errors import OutageError
from pytest_airlock.toolchain.tools import foundry_tool


class Anvil(LocalChain):
    """A fresh chain, or a fork. It runs on a pty, so it dies with this process however that ends."""

    def __init__(self, *, fork: Fork | None = None, chain_id: int | None = None) -> None:
        self.fork = fork
        self._home = Path(tempfile.mkdtemp(prefix="airlock-"))
        socket_file = self._home / "ipc"
        arguments = ["--port", "0", "--ipc", str(socket_file), "--no-mining", "--no-cors", "--mnemonic-random"]
        environment = {**os.environ, "HOME": str(self._home)}
        if chain_id:
            arguments += ["--chain-id", str(chain_id)]
        if fork:
            # An alias keeps the URL out of the process list.
            (self._home / "foundry.toml").write_text('[rpc_endpoints]\nupstream = "${AIRLOCK_UPSTREAM}"\n')
            environment["AIRLOCK_UPSTREAM"] = fork.url
            arguments += ["--fork-url", "upstream", "--fork-block-number", str(fork.block), "--no-storage-caching"]

        self._process = pexpect.spawn(str(foundry_tool("anvil")), arguments, cwd=self._home, env=environment)
        if self._process.expect([rb"Listening on (\S+)\s", pexpect.EOF, pexpect.TIMEOUT], timeout=120):
            raise OutageError("anvil did not start: " + mask_urls(self._process.before.decode()[-600:]))
        self.url = "http://" + self._process.match[1].decode()
        self._output: deque[bytes] = deque(maxlen=20)
        threading.Thread(target=self._drain, daemon=True).start()
        super().__init__(IpcRpc(socket_file))

    def close(self) -> None:
        self.rpc.close()
        self._process.kill(9)
        self._process.wait()
        shutil.rmtree(self._home, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _drain(self) -> None:
        # anvil freezes once its output is left unread.
        try:
            while chunk := os.read(self._process.child_fd, 65536):
                self._output.append(chunk)
        except OSError:
            return
