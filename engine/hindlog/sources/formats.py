"""Reads any log that discovery found. A new line-based format is registered here."""

from collections.abc import Iterator

from hindlog.sources.dsh import DshReader
from hindlog.sources.frames import BadFrame
from hindlog.sources.line_log import LineLog, Reader
from hindlog.sources.records import Reading

LINE_FORMATS: list[type[Reader]] = [DshReader]


def read_log(path: str, cursor: bytes | None) -> Iterator[Reading]:
    """Yield what a log holds past its cursor. Raises OSError if the file cannot be read."""
    with open(path, "rb", buffering=0) as file:
        try:
            yield from LineLog(file, path, LINE_FORMATS).read(cursor)
        except BadFrame as fault:  # It was sound a moment ago.
            raise OSError("it changed while it was being read") from fault
