"""Finds the rollouts whose lines a fork or a reverted thread begins with."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from hindlog.sources.frames import BadFrame
from hindlog.sources.line_log import records_from, sized_records_from
from hindlog.sources.lines import Position
from hindlog.sources.reader import Record, count

MAX_BASES = 1000
_UUID = "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_REVERTED = re.compile(rf"{_UUID}_({_UUID})\.jsonl(?:\.zst)?$")
_TIME_ORDERED = re.compile(r"([0-9a-f]{8})-([0-9a-f]{4})-7([0-9a-f]{3})-")
_FOLDERS = ("sessions", "archived_sessions")


class Base(NamedTuple):
    path: str
    header: Record
    end_ordinal: int


def id_order(id_: object) -> int | None:
    """A number that orders UUIDv7s by their time: 48 bits of milliseconds and 12 more."""
    found = _TIME_ORDERED.match(id_) if isinstance(id_, str) else None
    return int("".join(found.groups()), 16) if found else None


def generation(path: str, header: Record) -> int:
    """A migrated log outranks its legacy self, and each revert all the earlier files of its thread."""
    if reverted := _REVERTED.search(path):
        return 2 + (id_order(reverted[1]) or 0)
    return int(header.get("history_mode") == "paginated")


def base_chain(path: str, header: Record) -> tuple[list[Base], str | None]:
    """A log's bases, the oldest first, and what is wrong if the chain breaks off."""
    chain: list[Base] = []
    visited = {path}
    while link := header.get("history_base"):
        rollout = str(link.get("thread_id")) if isinstance(link, dict) else ""  # Despite its name.
        if not re.fullmatch(_UUID, rollout):
            return chain, "is not named by a rollout id"
        found = _find(path, rollout)
        if found in visited or len(chain) == MAX_BASES:
            return chain, f"runs in a circle or through more than {MAX_BASES} files"
        if not found or not (header := _header(found)):
            return chain, f"is in rollout {rollout}, which is missing or unreadable"
        visited.add(found)
        chain.insert(0, Base(found, header["payload"], count(link.get("end_ordinal_exclusive"))))
        header = header["payload"]
    return chain, None


def is_header(record: Record) -> bool:
    payload = record.get("payload")
    return (
        record.get("type") == "session_meta"
        and isinstance(payload, dict)
        and isinstance(payload.get("id"), str)
    )


def base_records(path: str) -> Iterator[tuple[Record, int]]:
    """Each sound record and its size. The base's own reading reports its faults."""
    with suppress(OSError, BadFrame), open(path, "rb", buffering=0) as file:
        yield from sized_records_from(file, path, Position())


def _header(path: str) -> Record:
    with suppress(OSError, BadFrame), open(path, "rb", buffering=0) as file:
        first = next(records_from(file, path, Position()), {})
        return first if is_header(first) else {}
    return {}


def _find(beside: str, rollout: str) -> str | None:
    endings = (f"{rollout}.jsonl", f"{rollout}.jsonl.zst")
    for folder in _folders(os.path.dirname(beside), rollout):
        with suppress(OSError):
            # Sorting puts a plain file before its compressed twin.
            for name in sorted(name for name in os.listdir(folder) if name.endswith(endings)):
                if name.startswith("rollout-") and os.path.isfile(path := os.path.join(folder, name)):
                    return path
    return None


def _folders(nearest: str, rollout: str) -> Iterator[str]:
    """The likely folders first, since a home can hold years of them."""
    yield nearest
    home, name = os.path.split(nearest)
    while name and name not in _FOLDERS:
        home, name = os.path.split(home)
    if not name:
        return
    with suppress(OverflowError, ValueError, OSError):
        created = datetime.fromtimestamp(((id_order(rollout) or 0) >> 12) / 1000, UTC)
        for days in (0, -1, 1):  # The folders go by local time.
            yield os.path.join(home, "sessions", *f"{created + timedelta(days):%Y %m %d}".split())
    for top in reversed(_FOLDERS):
        yield from (folder for folder, _, _ in os.walk(os.path.join(home, top)))
