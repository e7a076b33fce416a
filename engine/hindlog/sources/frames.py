"""Decompresses a series of zstd frames. Only frames that are whole and sound give any bytes."""

from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import zstandard

from hindlog.compression import zstd

MAGIC = b"\x28\xb5\x2f\xfd"
MAX_FRAME_BYTES = 2 << 30
MAX_EXPANSION = 1000
EXPANSION_LIMIT = f"{MAX_FRAME_BYTES >> 30} GB, or {MAX_EXPANSION} times"
_READ_BYTES = 1 << 18
_CHUNK_BYTES = 1 << 20
_RUN_BYTES = 4 << 20
_EXPANSION_FLOOR = 64 << 20  # A small frame may expand as much as it likes.


class Chunk(NamedTuple):
    data: bytes
    end: int | None  # The file offset after this chunk; None inside a frame.
    problem: str | None = None
    settled: bool = True


class BadFrame(Exception):
    pass


class _UnfinishedFrame(BadFrame):
    pass


def expands_too_far(compressed: int, expanded: int) -> bool:
    return expanded > min(MAX_FRAME_BYTES, max(_EXPANSION_FLOOR, compressed * MAX_EXPANSION))


def decompressed_chunks(file: BinaryIO, offset: int) -> Iterator[Chunk]:
    decompressor = zstandard.ZstdDecompressor()
    while True:
        file.seek(offset)
        buffer = file.read(_READ_BYTES)
        if not buffer:
            return
        data, used = _small_frames(memoryview(buffer), decompressor)
        if used:
            offset += used
            yield Chunk(data, offset)
            continue
        try:
            _check_frame(file, offset)
        except BadFrame as fault:
            following = _next_sound_frame(file, offset + 1)
            if following is None and isinstance(fault, _UnfinishedFrame):
                return
            yield Chunk(b"", following, f"the zstd frame at byte {offset} {fault}", following is not None)
            if following is None:
                return
            offset = following
        else:
            for chunk in _stream_frame(file, offset):
                offset = chunk.end or offset
                yield chunk


def _small_frames(buffer: memoryview, decompressor: zstandard.ZstdDecompressor) -> tuple[bytes, int]:
    """The usual case: the leading frames that lie whole in the buffer, and how many bytes they took.

    `zstandard` is three times as fast on small frames, because it keeps its context between them, but it
    does not notice a torn one. So it is given only frames that are known to be whole.
    """
    ends = [0]
    with suppress(zstd.ZstdError):
        while True:
            ends.append(ends[-1] + zstd.get_frame_size(buffer[ends[-1] :]))
    count = len(ends) - 1
    while count:
        with suppress(zstandard.ZstdError):
            reader = decompressor.stream_reader(buffer[: ends[count]], read_across_frames=True)
            if len(data := reader.read(_RUN_BYTES)) < _RUN_BYTES:
                return data, ends[count]
        count //= 2
    return b"", 0  # The caller takes this frame the slow way, and so learns what is wrong with it.


def _stream_frame(file: BinaryIO, start: int) -> Iterator[Chunk]:
    decompressor, offset, total = zstd.ZstdDecompressor(), start, 0
    while not decompressor.eof:
        compressed = b""
        if decompressor.needs_input:
            file.seek(offset)
            compressed = file.read(_READ_BYTES)
            if not compressed:
                raise _UnfinishedFrame("is cut short")
            offset += len(compressed)
        try:
            data = decompressor.decompress(compressed, _CHUNK_BYTES)
        except zstd.ZstdError as error:
            raise BadFrame(f"is corrupt ({error})") from error
        total += len(data)
        if expands_too_far(offset - start, total):
            raise BadFrame(f"expands past the limit ({EXPANSION_LIMIT})")
        yield Chunk(data, offset - len(decompressor.unused_data) if decompressor.eof else None)


def _check_frame(file: BinaryIO, offset: int) -> None:
    for _ in _stream_frame(file, offset):
        pass


def _next_sound_frame(file: BinaryIO, offset: int) -> int | None:
    while True:
        file.seek(offset)
        buffer = file.read(_READ_BYTES)
        if len(buffer) < len(MAGIC):
            return None
        found = buffer.find(MAGIC)
        if found < 0:
            offset += len(buffer) - len(MAGIC) + 1
            continue
        try:
            _check_frame(file, offset + found)
        except BadFrame:
            offset += found + 1
        else:
            return offset + found
