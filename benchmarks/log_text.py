"""Reads message text out of logs without Hindlog's readers, so that the yardsticks stand apart from them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import orjson

from hindlog.compression import zstd

DSH, CLAUDE_CODEX = "dsh", "claude-codex"
CLAUDE_FOLDER, CODEX_FOLDER = "projects", "sessions"

_LOG_NAME = re.compile(r"session(?:\.v([1-9]\d*))?\.jsonl(\.zstd)?")
_DSH_MESSAGES = {"user/message", "assistant/message", "tool/result"}
# Where a message keeps what was said. Copies that lie elsewhere in a line are left out.
_TEXT_FIELDS = ("text", "thinking", "arguments", "input", "output", "summary", "content")


class Message(NamedTuple):
    is_tool_output: bool
    time: int
    project: str | None
    text: str


def find_logs(root: Path, corpus: str | None = None) -> list[Path]:
    return _dsh_logs(root) if (corpus or corpus_in(root)) == DSH else _claude_codex_logs(root)


def corpus_in(root: Path) -> str:
    return DSH if _dsh_logs(root) else CLAUDE_CODEX


def _claude_codex_logs(root: Path) -> list[Path]:
    return sorted([*(root / CLAUDE_FOLDER).rglob("*.jsonl"), *(root / CODEX_FOLDER).rglob("rollout-*.jsonl")])


def _dsh_logs(root: Path) -> list[Path]:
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
        kind = event.get("type")
        project = project or event.get("payload", event).get("cwd")
        if kind in _DSH_MESSAGES:
            message = event["data"].get("message", event["data"])
            yield Message(kind == "tool/result", event["time"], project, _text(message))
        elif kind in ("user", "assistant"):
            yield Message("toolUseResult" in event, _time(event), project, _text(event["message"]))
        elif kind == "response_item":
            yield Message("output" in event["payload"], _time(event), project, _text(event["payload"]))


def _time(event: dict) -> int:
    return round(datetime.fromisoformat(event["timestamp"]).timestamp() * 1000)


def _text(value: object) -> str:
    if isinstance(value, dict):
        is_call = value.get("type") == "tool_use"
        value = list(value["input"].values()) if is_call else [value.get(field) for field in _TEXT_FIELDS]
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return value if isinstance(value, str) else ""
