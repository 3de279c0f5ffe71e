"""The one place where an RPC URL is made safe to show."""

import re
from urllib.parse import urlsplit

_URL = re.compile(r"\b(?:https?|wss?)://[^\s\"'<>)]+", re.IGNORECASE)


def mask_urls(text: str) -> str:
    """Cut every URL in `text` down to its scheme, host and port. Keys travel in the rest."""
    return _URL.sub(lambda match: _masked(match[0]), text)


def _masked(url: str) -> str:
    parts = urlsplit(url)
    origin = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return origin if url.rstrip("/") == origin else f"{origin}/***"
