"""Reads any log that discovery found. A new line-based format is registered here."""

import os
from collections.abc import Iterator

from hindlog.sources.claude.reader import ClaudeReader
from hindlog.sources.codex.names import read_thread_names
from hindlog.sources.codex.reader import CodexReader
from hindlog.sources.dsh.reader import DshReader
from hindlog.sources.frames import BadFrame
from hindlog.sources.line_log import LineLog, Reader
from hindlog.sources.names import NOTE, THREAD_NAMES, split_zip_path
from hindlog.sources.notes import NotesReader, read_markdown_note
from hindlog.sources.records import Changes, Naming, Reading

LINE_FORMATS: list[type[Reader]] = [DshReader, NotesReader, CodexReader, ClaudeReader]


def read_log(path: str, cursor: bytes | None) -> Iterator[Reading]:
    """Yield what a log holds past its cursor. Raises OSError if it cannot be read."""
    if path.startswith(NOTE):
        yield read_markdown_note(path.removeprefix(NOTE))
    elif os.path.isdir(path):
        from hindlog.sources.tavern.reader import Playthrough

        yield from Playthrough(path).read()
    elif os.path.basename(path) == THREAD_NAMES:
        yield Reading(None, Changes(names_others=True), None, [], True, True, os.path.getsize(path))
    elif zipped := split_zip_path(path):
        from hindlog.sources.exports import open_member

        with open_member(*zipped) as member:
            yield from LineLog(member, path, LINE_FORMATS).read(None)
    else:
        with open(path, "rb", buffering=0) as file:
            try:
                yield from LineLog(file, path, LINE_FORMATS).read(cursor)
            except BadFrame as fault:  # It was sound a moment ago.
                raise OSError("it changed while it was being read") from fault


def read_namings(path: str) -> list[Naming]:
    """What a log that set `names_others` says about sessions that are kept in other logs."""
    if not os.path.isdir(path):
        return read_thread_names(path)
    from hindlog.sources.tavern.reader import Playthrough

    return Playthrough(path).namings()
