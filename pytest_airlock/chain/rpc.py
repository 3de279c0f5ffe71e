"""JSON-RPC over a socket file or HTTP."""

import socket
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson

from pytest_airlock.chain.masking import mask_urls
from pytest_airlock.errors import OutageError

Request = tuple[str, Sequence[Any]]


class RpcError(OutageError):
    """The node answered with an error object."""

    def __init__(self, error: dict[str, Any]) -> None:
        super().__init__(mask_urls(str(error.get("message"))))
        self.code = error.get("code")
        self.data = error.get("data")


class Rpc(ABC):
    def call(self, method: str, *params: Any) -> Any:
        result = _result(self.exchange({"jsonrpc": "2.0", "id": 0, "method": method, "params": params}))
        if isinstance(result, RpcError):
            raise result
        return result

    def batch(self, requests: Sequence[Request]) -> list[Any]:
        """One result per request, in order. A failed request gives its RpcError in place of a result."""
        if not requests:
            return []
        replies = self.exchange(
            [
                {"jsonrpc": "2.0", "id": id_, "method": name, "params": params}
                for id_, (name, params) in enumerate(requests)
            ]
        )
        if isinstance(replies, dict):
            raise _result(replies)
        return [_result(reply) for reply in sorted(replies, key=lambda reply: reply["id"])]

    @abstractmethod
    def exchange(self, payload: Any) -> Any: ...

    @abstractmethod
    def close(self) -> None: ...


class IpcRpc(Rpc):
    def __init__(self, path: Path) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(str(path))
        self._replies = self._socket.makefile("rb")
        self._lock = threading.Lock()

    def exchange(self, payload: Any) -> Any:
        try:
            with self._lock:
                self._socket.sendall(orjson.dumps(payload))
                return orjson.loads(self._replies.readline())
        except (OSError, orjson.JSONDecodeError):
            raise OutageError("anvil stopped answering.") from None

    def close(self) -> None:
        self._replies.close()
        self._socket.close()


class HttpRpc(Rpc):
    def __init__(self, url: str, *, timeout: float = 30) -> None:
        from http.client import HTTPConnection, HTTPSConnection

        self.url = url
        parts = urlsplit(url)
        self._path = f"{parts.path or '/'}?{parts.query}".removesuffix("?")
        connection = HTTPSConnection if parts.scheme == "https" else HTTPConnection
        self._connection = connection(parts.hostname or "", parts.port, timeout=timeout)
        self._lock = threading.Lock()

    def exchange(self, payload: Any) -> Any:
        from http.client import HTTPException

        with self._lock:
            try:
                self._connection.request(
                    "POST", self._path, orjson.dumps(payload), {"Content-Type": "application/json"}
                )
                return orjson.loads(self._connection.getresponse().read())
            except (OSError, HTTPException, orjson.JSONDecodeError) as error:
                self._connection.close()
                raise OutageError(mask_urls(f"{self.url} did not answer: {error}")) from None

    def close(self) -> None:
        self._connection.close()


def _result(reply: dict[str, Any]) -> Any:
    return RpcError(reply["error"]) if "error" in reply else reply["result"]
