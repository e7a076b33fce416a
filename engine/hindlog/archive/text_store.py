"""Adds texts to the archive and its index, and takes them out again."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import Any

from hindlog.archive.texts import CLASS_MASK, bulk_unpacker, tokens_of, unpack

_LOOKUP_SIZE = 256
_LOOKUP = f"SELECT hash, id FROM texts WHERE hash IN ({','.join('?' * _LOOKUP_SIZE)})"
_INDEX = "INSERT INTO texts_fts (rowid, tokens) VALUES (?, ?)"


def get_meta(db: sqlite3.Connection, key: str) -> Any:
    row = db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
    return row[0] if row else None


def set_meta(db: sqlite3.Connection, key: str, value: object) -> None:
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, value))


def secret_originals(db: sqlite3.Connection) -> dict[str, str]:
    return dict(db.execute("SELECT placeholder, original FROM secrets"))


def store_secrets(db: sqlite3.Connection, secrets: Iterable[Sequence[str]]) -> None:
    db.executemany("INSERT OR IGNORE INTO secrets VALUES (?, ?)", secrets)


def store_texts(db: sqlite3.Connection, digests: Iterable[bytes], texts: Sequence[Any]) -> dict[bytes, int]:
    """Store those of `texts` that are new, and give the id of every one of `digests`."""
    ids: dict[bytes, int] = {}
    wanted: list[bytes | None] = list(set(digests))
    wanted += [None] * (-len(wanted) % _LOOKUP_SIZE)  # One statement to prepare, whatever the count.
    for start in range(0, len(wanted), _LOOKUP_SIZE):
        ids.update(db.execute(_LOOKUP, wanted[start : start + _LOOKUP_SIZE]))
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM texts").fetchone()
    rows, entries = [], []
    for digest, text_class, body, tokens in texts:
        if digest not in ids:
            last = ids[digest] = (last | CLASS_MASK) + 1 + text_class
            rows.append((last, digest, body))
            entries.append((last, tokens))
    db.executemany("INSERT INTO texts VALUES (?, ?, ?)", rows)
    db.executemany(_INDEX, entries)
    return ids


def delete_unused(db: sqlite3.Connection, text_ids: Iterable[int]) -> None:
    """Delete the texts among these that no part uses. Upkeep has made sure that the tokens are the same."""
    unused = db.execute(
        "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM parts WHERE text_id = value)",
        (json.dumps(sorted(text_ids)),),
    ).fetchall()
    for (text_id,) in unused:
        for (body,) in db.execute("SELECT body FROM texts WHERE id = ?", (text_id,)).fetchall():
            tokens = tokens_of(unpack(body), text_id & CLASS_MASK)
            db.execute(
                "INSERT INTO texts_fts (texts_fts, rowid, tokens) VALUES ('delete', ?, ?)", (text_id, tokens)
            )
    db.executemany("DELETE FROM texts WHERE id = ?", unused)


def rebuild_index(db: sqlite3.Connection) -> int:
    _empty_index(db)
    texts, unpacked = db.execute("SELECT id, body FROM texts ORDER BY id"), bulk_unpacker()
    entries = ((id_, tokens_of(unpacked(body), id_ & CLASS_MASK)) for id_, body in texts)
    return max(0, db.executemany(_INDEX, entries).rowcount)


def _empty_index(db: sqlite3.Connection) -> None:
    """FTS5 will not even open a damaged index, so its own tables first get the rows of a new one."""
    (definition,) = db.execute("SELECT sql FROM sqlite_master WHERE name = 'texts_fts'").fetchone()
    with closing(sqlite3.connect(":memory:")) as new:
        new.execute(definition)
        for table in ("texts_fts_data", "texts_fts_config"):
            db.executemany(
                f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", new.execute(f"SELECT * FROM {table}")
            )
    db.execute("INSERT INTO texts_fts (texts_fts) VALUES ('delete-all')")
