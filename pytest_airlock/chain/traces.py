"""A callTracer result as text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from pytest_airlock.chain.catalog import Catalog
from pytest_airlock.chain.primitives import from_hex, to_address
from pytest_airlock.chain.reverts import describe_revert
from pytest_airlock.chain.values import decode_values, returned

_MOST_LINES = 80


def render_trace(root: dict[str, Any], catalog: Catalog) -> str:
    """A line for each call, indented by depth. A long trace keeps both ends, as the failure is at the end."""
    frames = list(_walk(root))
    half = _MOST_LINES // 2
    left_out = len(frames) - _MOST_LINES
    shown = frames[:half] + frames[-half:] if left_out > 0 else frames
    lines = ["  " * min(depth, half) + _line(frame, catalog) for depth, frame in shown]
    if left_out > 0:
        lines.insert(half, f"... {left_out} more calls ...")
    return "\n".join([f"Call trace, from {catalog.show(to_address(root['from']))}:", *lines])


def _walk(root: dict[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    waiting = [(1, root)]
    while waiting:
        depth, frame = waiting.pop()
        yield depth, frame
        waiting += [(depth + 1, child) for child in reversed(frame.get("calls", ()))]


def _line(frame: dict[str, Any], catalog: Catalog) -> str:
    data, output = from_hex(frame.get("input", "")), from_hex(frame.get("output") or "")
    target = catalog.show(to_address(frame["to"])) if frame.get("to") else "contract"
    creates = frame["type"].startswith("CREATE")
    function = None if creates else catalog.function(data)

    line = f"new {target}" if creates else f"{target}.{catalog.show(function or data) if data else 'receive()'}"
    if wei := int(frame.get("value") or "0x0", 16):
        line += f" [{wei} wei]"
    if frame["type"] == "DELEGATECALL":
        line += " [delegatecall]"

    if failure := frame.get("error"):
        return f"{line} -> {f'reverted with {describe_revert(output, catalog)}' if 'revert' in failure else failure}"
    if function and function.entry.get("outputs"):
        with suppress(ValueError):
            return f"{line} -> {catalog.show(returned(decode_values(function.entry['outputs'], output)))}"
    return line
