"""Reads message text out of DSH logs without Hindlog's reader, so that the yardsticks stand apart from it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson

from hindlog.compression import zstd

_LOG_NAME = re.compile(r"session(?:\.v([1-9]\d*))?\.jsonl(\.zstd)?")
_MESSAGE_TYPES = {"user/message", "assistant/message", "tool/result"}


class Message(NamedTuple):
    type: str
    time: int
    project: str | None
    text: str


def find_logs(root: Path) -> list[Path]:
    """The newest generation of each session."""
    logs = [
        (int(match[1] or 0), path)
        for path in root.rglob("session*.jsonl*")
        if (match := _LOG_NAME.fullmatch(path.name))
    ]
    return sorted({path.parent: path for _, path in sorted(logs)}.values())


def lines(log: Path) -> Iterator[bytes]:
    opener = zstd.open if log.suffix == ".zstd" else open
    with suppress(EOFError, zstd.ZstdError), opener(log, "rb") as file:  # a user's log may have a torn tail
        yield from file


def line_bytes(root: Path) -> int:
    return sum(len(line) for log in find_logs(root) for line in lines(log))


def messages(log: Path) -> Iterator[Message]:
    project = None
    for line in lines(log):
        try:
            event = orjson.loads(line)
        except orjson.JSONDecodeError:
            continue
        if event.get("type") == "session":
            project = event.get("cwd")
        elif event.get("type") in _MESSAGE_TYPES:
            message = event["data"].get("message", event["data"])
            yield Message(event["type"], event["time"], project, _text(message["content"]))


def _text(blocks: list[dict]) -> str:
    return "\n".join(
        block.get("text") or block.get("arguments") or _text(block.get("content", [])) for block in blocks
    )
