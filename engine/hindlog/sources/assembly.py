"""Reads the records in which DSH plugins note how a system prompt was put together.

A record is only a claim about the logged text. Its own `text` is never read: nothing has masked it.
"""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson

from hindlog.paths import agent_home

_PLUGIN_FOLDERS = ("dsh-memory-archive", "magictarven")
_MAX_BYTES = 32 << 20
_MAX_SECTIONS = 1000


class Claim(NamedTuple):
    """Where a section is said to lie, in UTF-16 units, and the first 16 hex digits of its SHA-256."""

    offset: int
    length: int
    hash: str
    name: str


Assembly = tuple[Claim, ...]


def record_path(home: Path, session: str) -> Path:
    return home / "assembly" / (re.sub(r"[^A-Za-z0-9._-]", "_", session)[:120] + ".jsonl")


def assemblies(home: Path, session: str) -> Iterator[Assembly]:
    """Each distinct record of a session, the newest of each file first, with its sections by offset."""
    for folder in (home, *(agent_home("dsh") / plugin for plugin in _PLUGIN_FOLDERS)):
        path = record_path(folder, session)
        try:
            if path.is_file():
                status = path.stat()
                yield from _read(path, status.st_size, status.st_mtime_ns)
        except OSError:
            continue  # The map is then inferred, and says so.


@lru_cache(maxsize=8)
def _read(path: Path, size: int, _modified: int) -> tuple[Assembly, ...]:
    with path.open("rb") as file:
        file.seek(max(0, size - _MAX_BYTES))
        lines = file.read(_MAX_BYTES).removeprefix(codecs.BOM_UTF8).splitlines()
    return tuple(dict.fromkeys(filter(None, map(_parse, reversed(lines)))))


def _parse(line: bytes) -> Assembly:
    try:
        claims = [
            Claim(section["offset"], section["renderedChars"], section["renderedHash"], section["name"])
            for section in orjson.loads(line)["sections"]
            if section.get("offset") is not None and section.get("renderedChars")
        ]
    except (ValueError, TypeError, KeyError, AttributeError):
        return ()
    well_formed = all(
        tuple(map(type, claim)) == (int, int, str, str) and claim.offset >= 0 and claim.length > 0
        for claim in claims
    )
    return tuple(sorted(claims)) if well_formed and len(claims) <= _MAX_SECTIONS else ()
