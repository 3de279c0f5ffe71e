"""The live page's HTTP server. It listens on loopback only, and answers only its own page."""

import hmac
import json
import re
import secrets
import sys
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qs, urlsplit

from pytest_airlock.chain.masking import mask_urls
from pytest_airlock.errors import AirlockError, InputError, OutageError
from pytest_airlock.report.document import Document
from pytest_airlock.warroom.page import render_live_page
from pytest_airlock.warroom.room import Room

Propose = Callable[[str], int]
"""Proposes the card of that name, and returns the proposal's id."""

# Any port, since a tunnel may change it. Another name would be a site that has pointed its own DNS at loopback.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class WarRoomServer(ThreadingHTTPServer):
    """Read-only unless it is given `propose`."""

    def __init__(self, room: Room, *, port: int, propose: Propose | None = None) -> None:
        self.room, self.propose = room, propose
        self.token = secrets.token_urlsafe(24)
        self.page = render_live_page(operator=propose is not None).encode()
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from None

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.server_port}/" + (f"#token={self.token}" if self.propose else "")

    def handle_error(self, request: Any, client_address: Any) -> None:
        # A closed tab is no fault, and a traceback could show an endpoint's URL.
        if not isinstance(error := sys.exception(), ConnectionError):
            print(f"airlock: a request failed: {mask_urls(repr(error))}", file=sys.stderr)


class _Refused(Exception):
    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


class _Handler(BaseHTTPRequestHandler):
    server: WarRoomServer
    timeout = 30

    def do_GET(self) -> None:
        try:
            self._check_caller()
            self._reply(HTTPStatus.OK, self._route())
        except _Refused as refusal:
            self._reply(refusal.status, {"error": str(refusal)})
        except AirlockError as error:
            status = HTTPStatus.BAD_GATEWAY if isinstance(error, OutageError) else HTTPStatus.BAD_REQUEST
            self._reply(status, {"error": mask_urls(str(error))})

    do_POST = do_GET

    def _check_caller(self) -> None:
        host = self.headers.get("Host", "")
        if not _OWN_HOST.fullmatch(host):
            raise _Refused(HTTPStatus.FORBIDDEN, "Open this page as 127.0.0.1 or localhost.")
        if self.headers.get("Origin", f"http://{host}") != f"http://{host}":
            raise _Refused(HTTPStatus.FORBIDDEN, "Requests from other origins are refused.")

    def _route(self) -> Document | bytes:
        url, room = urlsplit(self.path), self.server.room
        match self.command, url.path.split("/")[1:]:
            case "GET", [""]:
                return self.server.page
            case "GET", ["api", "state"]:
                return room.feed.since(parse_qs(url.query).get("cursor", [""])[0])
            case method, ["api", "verdicts", number] if re.fullmatch("[0-9]{1,18}", number):
                return room.judge(int(number)) if method == "POST" else room.verdict(int(number))
            case "POST", ["api", "cards", card]:
                return {"id": self._propose(card)}
        raise _Refused(HTTPStatus.NOT_FOUND, "There is no such page.")

    def _propose(self, card: str) -> int:
        if self.server.propose is None:
            raise _Refused(HTTPStatus.FORBIDDEN, "Operator mode is off. Start the server with --operator.")
        if not hmac.compare_digest(
            self.headers.get("Authorization", "").encode(), f"Bearer {self.server.token}".encode()
        ):
            raise _Refused(HTTPStatus.UNAUTHORIZED, "The operator token is missing or wrong.")
        return self.server.propose(card)

    def _reply(self, status: HTTPStatus, content: Document | bytes) -> None:
        body = content if isinstance(content, bytes) else json.dumps(content, separators=(",", ":")).encode()
        kind = "text/html; charset=utf-8" if isinstance(content, bytes) else "application/json"
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": kind, "Content-Length": str(len(body))}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Each open page polls, which would flood the terminal."""
