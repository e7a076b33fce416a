"""A DSH log as a file: its lines, the batches in which they are flushed, and its place on disk."""

import json
import re
import shutil
import weakref
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any

import orjson

from hindlog.compression import zstd

Json = dict[str, Any]

_MAX_BYTES_IN_MEMORY = 16 << 20
_CHECKSUMMED: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}


class EventLines:
    """They spill to disk, so a log may be far larger than memory."""

    def __init__(self) -> None:
        self.size = 0
        self._file = SpooledTemporaryFile(_MAX_BYTES_IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._batch_bounds = [0]
        self._saved_batches: dict[Path, int] = {}

    def append(self, line: bytes) -> None:
        self._file.write(line)
        self.size += len(line)

    def read(self, offset: int, size: int) -> bytes:
        self._file.seek(offset)
        data = self._file.read(size)
        self._file.seek(self.size)
        return data

    def end_batch(self) -> None:
        if self.size > self._batch_bounds[-1]:
            self._batch_bounds.append(self.size)

    def copy(self) -> "EventLines":
        self.end_batch()
        copy = EventLines()
        self._file.seek(0)
        shutil.copyfileobj(self._file, copy._file)
        copy.size, copy._batch_bounds = self.size, self._batch_bounds.copy()
        return copy

    def save(self, path: Path, header: Json, compressed: bool) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        saved = self._saved_batches.get(path) if path.exists() else None
        with path.open("wb" if saved is None else "ab") as file:
            file.writelines(self.frames(header, compressed, saved))
        self._saved_batches[path] = len(self._batch_bounds) - 1

    def frames(self, header: Json, compressed: bool, saved_batches: int | None = None) -> Iterator[bytes]:
        compressor = zstd.ZstdCompressor(options=_CHECKSUMMED)
        for batch in self._batches(header, saved_batches):
            yield compressor.compress(batch, compressor.FLUSH_FRAME) if compressed else batch

    def _batches(self, header: Json, saved_batches: int | None) -> Iterator[bytes]:
        self.end_batch()
        if saved_batches is None:
            yield json_line(header)
        for start, end in pairwise(self._batch_bounds[saved_batches:]):
            yield self.read(start, end - start)


def json_line(record: Json) -> bytes:
    try:
        return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # JavaScript writes lone surrogates, which orjson refuses
        return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def log_path(root: Path, cwd: str, session_id: str, compressed: bool) -> Path:
    name = "session.v4.jsonl.zstd" if compressed else "session.v4.jsonl"
    return root / _project_folder(cwd) / _escape(session_id) / name


def _escape(name: str) -> str:
    def as_utf16_units(match: re.Match[str]) -> str:
        return "~" + match[0].encode("utf-16-be", "surrogatepass").hex("~", 2).upper()

    return re.sub(r"[^A-Za-z0-9._-]", as_utf16_units, name)


def _project_folder(cwd: str) -> str:
    name = _escape(re.sub(r"[/\\:]+", "-", cwd)).lstrip("-")
    return f"--{name[:251] or 'root'}--"
