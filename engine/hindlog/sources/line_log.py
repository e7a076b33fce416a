"""Reads a line-based log from its cursor on, in stretches of bounded size."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO

import orjson
import xxhash

from hindlog.sources.lines import Block, Position, parse_line, read_blocks
from hindlog.sources.names import must_be_a_log
from hindlog.sources.reader import LineReader, Record, UnreadableLog
from hindlog.sources.records import Changes, Reading

STRETCH_BYTES = 2 << 20
_CHECKED_BYTES = 1 << 18
_MAX_UNRECOGNISED_LINES = 200
MAX_USELESS_LINES = 100_000  # In a row. A small compressed file can hold billions.
WRONG_SHAPE = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)

Reader = LineReader[Any]


class LineLog:
    """One reading of one file. The format is told from the first record that a reader recognises."""

    def __init__(self, file: BinaryIO, path: str, formats: Sequence[type[Reader]]) -> None:
        self._file, self._path, self._formats = file, path, formats
        status = os.fstat(file.fileno())
        self._inode, self._size = str(status.st_ino), status.st_size
        self._reader: Reader | None = None
        self._position = Position()
        self._early_problems: list[str] = []
        self._tail_problems: list[str] = []
        self._last_useless = self._useless_in_a_row = 0

    def read(self, cursor: bytes | None) -> Iterator[Reading]:
        fresh = not (cursor and self._resume(orjson.loads(cursor)))
        unreported = 0
        try:
            for block in read_blocks(self._file, self._path, self._position):
                for borrowed in self._feed(block):
                    unreported += borrowed
                    if unreported >= STRETCH_BYTES:  # No cursor can point into another log.
                        yield self._stretch(fresh, done=False)._replace(cursor=None)
                        fresh, unreported = False, 0
                if self._useless_in_a_row > MAX_USELESS_LINES:
                    break
                unreported += block.size
                if self._reader and self._reader.session and unreported >= STRETCH_BYTES:
                    yield self._stretch(fresh, done=False)
                    fresh, unreported = False, 0
        except UnreadableLog as fault:
            yield Reading(None, Changes(), None, list(fault.args), fresh, True, self._size)
            return
        if self._reader:
            self._reader.finish()
        yield self._stretch(fresh, done=True)

    def _resume(self, saved: Record) -> bool:
        """Go on from the cursor, unless the file has changed in some way other than by growing."""
        position = Position(*saved["position"])
        known = {(format_.__name__, format_.version): format_ for format_ in self._formats}
        format_ = known.get((saved["format"], saved["version"]))
        untouched = self._inode == saved["inode"] and self._check(position) == saved["check"]
        edited_in_place = self._size == saved["size"] == position.offset
        if not format_ or not untouched or edited_in_place:
            return False
        self._position, self._reader = position, format_(self._path, saved["reader"])
        self._reader.resume(partial(records_from, self._file, self._path))
        return True

    def _check(self, position: Position) -> str:
        digest = xxhash.xxh3_64()
        length = min(position.offset, _CHECKED_BYTES)
        for start in sorted({0, position.offset - length}):
            self._file.seek(start)
            digest.update(self._file.read(length))
        return digest.hexdigest()

    def _feed(self, block: Block) -> Iterator[int]:
        if block.problem:
            (self._report if block.settled else self._tail_problems.append)(block.problem)
        if self._reader:
            self._reader.block_start = self._position
        for number, line in enumerate(block.lines, self._position.line + 1):
            if not line or line.isspace():
                if self._gives_up_at(number):
                    break
                continue
            try:
                record = parse_line(line)
            except ValueError as why:
                self._report(f"line {number} {why}")
                if self._gives_up_at(number):
                    break
                continue
            try:
                if reader := self._reader:
                    reader.feed(record)
                elif reader := self._recognise(record):
                    yield from reader.start(record)
            except WRONG_SHAPE:
                self._report(f"line {number} is not a record of this format")
                if self._gives_up_at(number):
                    break
        self._position = block.end
        if not self._reader and block.end.line > _MAX_UNRECOGNISED_LINES:
            raise UnreadableLog(*self._why_no_session())

    def _gives_up_at(self, number: int) -> bool:
        """Count a blank or bad line, and say whether it is one too many."""
        self._useless_in_a_row = self._useless_in_a_row + 1 if number == self._last_useless + 1 else 1
        self._last_useless = number
        if self._useless_in_a_row <= MAX_USELESS_LINES:
            return False
        self._tail_problems.append(
            f"reading stopped at line {number}, past the limit of {MAX_USELESS_LINES:,} blank"
            " or bad lines in a row"
        )
        return True

    def _recognise(self, record: Record) -> Reader | None:
        formats = self._formats if isinstance(record, dict) else ()
        if format_ := next((format_ for format_ in formats if format_.recognises(record)), None):
            self._reader = format_(self._path)
            for problem in self._early_problems:
                self._reader.report(problem)
        return self._reader

    def _report(self, problem: str) -> None:
        (self._reader.report if self._reader else self._early_problems.append)(problem)

    def _why_no_session(self) -> list[str]:
        causes = [*self._early_problems, *self._tail_problems]
        if not causes and not must_be_a_log(self._path):
            return []
        if not self._size:
            return ["the file is empty"]
        return ["no session header was found" + (f": {causes[0]}" if causes else "")]

    def _stretch(self, fresh: bool, done: bool) -> Reading:
        reader, position = self._reader, self._position
        if not reader:
            return Reading(None, Changes(), None, self._why_no_session(), fresh, done, None)
        problems = reader.problems() + self._tail_problems
        if not reader.session:
            return Reading(None, Changes(), None, problems, fresh, done, position.offset)
        cursor = {
            "format": type(reader).__name__,
            "version": reader.version,
            "position": tuple(position),
            "inode": self._inode,
            "size": self._size,
            "check": self._check(position),
            "reader": reader.save(),
        }
        changes = reader.take_changes()
        return Reading(reader.session, changes, orjson.dumps(cursor), problems, fresh, done, position.offset)


def records_from(file: BinaryIO, path: str, start: Position) -> Iterator[Record]:
    """The sound records after `start`, for a second look at lines whose faults are already reported."""
    return (record for record, _ in sized_records_from(file, path, start))


def sized_records_from(file: BinaryIO, path: str, start: Position) -> Iterator[tuple[Record, int]]:
    for block in read_blocks(file, path, start):
        for line in block.lines:
            with suppress(ValueError):
                if isinstance(record := parse_line(line), dict):
                    yield record, len(line)
