"""The floor: a tuned FTS5 insert of text that is already extracted, with nothing else stored."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import ClassVar

from benchmarks.contenders.base import Contender
from benchmarks.log_text import CLAUDE_CODEX, find_logs, messages
from benchmarks.measuring import timed

_CJK_RUN = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_SCHEMA = """
PRAGMA page_size = 16384;
CREATE VIRTUAL TABLE search USING fts5(text, content = '');
INSERT INTO search(search, rank)
VALUES ('hashsize', 33554432), ('automerge', 16), ('crisismerge', 64), ('pgsz', 16000);
"""


class Floor(Contender):
    name = "floor"
    is_whole_tool = False
    notes: ClassVar = {
        CLAUDE_CODEX: "indexes messages, reasoning, tool input and tool output in full. "
        "It stores no text, and reading the logs is not timed."
    }

    def ingest(self):
        texts = (message.text for log in find_logs(self.logs) for message in messages(log))
        # As UTF-8 already, so that encoding is not timed either.
        rows = list(enumerate((_space_cjk(text).encode() for text in texts), 1))
        with closing(sqlite3.connect(_database())) as database:
            database.executescript(_SCHEMA)
            return timed(_insert, database, rows)[0]

    def store_bytes(self):
        return _database().stat().st_size


def _database() -> Path:
    return Path.home() / "floor.db"


def _space_cjk(text: str) -> str:
    return text if text.isascii() else _CJK_RUN.sub(lambda run: f" {' '.join(run[0])} ", text)


def _insert(database: sqlite3.Connection, rows: list[tuple[int, bytes]]):
    with database:
        database.executemany("INSERT INTO search(rowid, text) VALUES (?, ?)", rows)
