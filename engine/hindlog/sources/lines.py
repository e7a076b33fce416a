"""Whole lines from a plain or zstd file that may be growing, torn or damaged, in bounded memory."""

import codecs
import json
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import orjson

from hindlog.sources.frames import MAGIC, Chunk, decompressed_chunks

MAX_LINE_BYTES = 32 << 20
MAX_NESTING = 1024  # orjson's own limit
_READ_BYTES = 1 << 19
TOO_LONG = f"is longer than the limit of {MAX_LINE_BYTES >> 20} MB"
_TOO_DEEP = f"is nested too deeply (the limit is {MAX_NESTING} levels)"


class Position(NamedTuple):
    """A place between two lines: a file offset, and in a zstd file so many decompressed bytes past it."""

    offset: int = 0
    skip: int = 0
    line: int = 0


class Block(NamedTuple):
    lines: list[bytes]
    size: int
    end: Position
    problem: str | None = None
    settled: bool = True  # False for a problem in the file's tail, which its writer may yet repair.


def parse_line(line: bytes) -> Any:
    """Parse one line of JSON, or raise a ValueError that says why not. All strings come out encodable."""
    try:
        return orjson.loads(line)
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg or "recursion" in error.msg:
            raise ValueError(_TOO_DEEP) from None
    try:
        # JavaScript writes a lone surrogate when it cuts an emoji in two; only the stdlib accepts that.
        lenient = json.loads(line.decode("utf-8-sig", "replace"), parse_constant=lambda _: None, strict=False)
        utf16 = json.dumps(lenient, ensure_ascii=False).encode("utf-16", "surrogatepass")
        return orjson.loads(utf16.decode("utf-16", "replace"))
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None
    except ValueError:
        raise ValueError("is not valid JSON") from None


def read_blocks(file: BinaryIO, name: str, start: Position) -> Iterator[Block]:
    """Yield the lines after `start`. An unfinished last line is left for a later reading."""
    file.seek(0)
    head = file.read(4)
    if head[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        yield Block([], 0, start, "is UTF-16, but a log must be UTF-8: convert it and ingest again", False)
    elif head == MAGIC or name.endswith((".zst", ".zstd")):
        yield from _split(decompressed_chunks(file, start.offset), start, compressed=True)
    else:
        yield from _split(_plain_chunks(file, start.offset), start, compressed=False)


def _plain_chunks(file: BinaryIO, offset: int) -> Iterator[Chunk]:
    while True:
        file.seek(offset)  # The cursor's check moves the file's position between chunks.
        data = file.read(_READ_BYTES)
        if not data:
            return
        offset += len(data)
        yield Chunk(data, offset)


def _split(chunks: Iterator[Chunk], start: Position, compressed: bool) -> Iterator[Block]:
    offset, to_skip, number = start
    seen = 0  # Bytes since `offset`.
    held: list[bytes] = []
    held_size = 0
    end, chunk_end = start, None
    for data, chunk_end, problem, settled in chunks:
        if problem:
            if settled and chunk_end is not None:
                offset, seen, held, held_size = chunk_end, 0, [], 0
                end = Position(offset, 0, number)
            yield Block([], 0, end, problem, settled)
            continue
        seen += len(data)
        if to_skip:
            data, to_skip = data[to_skip:], max(0, to_skip - len(data))
        *lines, rest = data.split(b"\n")
        if lines:
            if held_size + len(lines[0]) > MAX_LINE_BYTES:
                problem, lines[0] = f"line {number + 1} {TOO_LONG}", b""
            elif held:
                lines[0] = b"".join([*held, lines[0]])
            size, held, held_size = held_size + len(data), [], 0
            number += len(lines)
            if chunk_end is not None and not (compressed and rest):
                offset, seen = chunk_end - len(rest), len(rest)
            end = Position(offset, seen - len(rest), number)
            yield Block(lines, size, end, problem)
        if rest:
            held_size += len(rest)
            held = [*held, rest] if held_size <= MAX_LINE_BYTES else []
    if held_size > MAX_LINE_BYTES:
        yield Block([], 0, end, f"line {number + 1} {TOO_LONG}", False)
    elif held and chunk_end is not None and _is_whole(last := b"".join(held)):
        # The count stays, because the newline that may follow ends this same line.
        yield Block([last], held_size, Position(chunk_end, 0, number))


def _is_whole(line: bytes) -> bool:
    try:
        return isinstance(parse_line(line), dict)
    except ValueError:
        return False
