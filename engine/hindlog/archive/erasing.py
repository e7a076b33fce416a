"""Changes stored text in place, and clears the files of what was taken out."""

import sqlite3
from collections.abc import Iterator

from hindlog.archive.ingesting.encoding import Encoder
from hindlog.archive.ingesting.policy import Policy
from hindlog.archive.text_store import delete_unused, secret_originals, set_meta, store_secrets, store_texts
from hindlog.archive.texts import CALL, CLASS_MASK, HIDDEN, bulk_unpacker
from hindlog.database import BUSY_SECONDS
from hindlog.text.placeholders import OPENING, reveal
from hindlog.text.query import phrase_of

_READER_PATIENCE_MS = 3000


def revealed_texts(db: sqlite3.Connection) -> Iterator[tuple[int, str, str]]:
    """Every text's id, its stored form, and that with its secrets put back."""
    originals = secret_originals(db)
    unpack = bulk_unpacker()
    for text_id, body in db.execute("SELECT id, body FROM texts WHERE id <= (SELECT max(id) FROM texts)"):
        stored = unpack(body)
        yield text_id, stored, reveal(stored, originals) if OPENING in stored else stored


def scrub_again(db: sqlite3.Connection, policy: Policy, only: set[int] | None = None) -> None:
    """Bring the stored texts and titles in line with today's policy."""
    encoder, replaced = Encoder(policy), []
    for text_id, stored, original in revealed_texts(db):
        if only is not None and text_id not in only:
            continue
        text_class = text_id & CLASS_MASK
        is_call = text_class == CALL or (text_class == HIDDEN and _is_call(db, text_id))
        if encoder.scrubbed(original, is_call)[0] != stored:
            new = encoder.encode_text(original, text_class, is_call)
            new_id = store_texts(db, [new.digest], [new])[new.digest]
            db.execute("UPDATE parts SET text_id = ? WHERE text_id = ?", (new_id, text_id))
            replaced.append(text_id)
    originals = secret_originals(db)
    for table, column, row_id, line in list(_short_lines(db)):
        if (scrubbed := encoder.scrubber.scrub_text(reveal(line, originals))) != line:
            db.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", (scrubbed, row_id))
            set_meta(db, "residue", "pages")
    store_secrets(db, encoder.scrubber.take_secrets())
    delete_unused(db, replaced)
    if replaced:
        set_meta(db, "residue", "pages")


def _short_lines(db: sqlite3.Connection) -> Iterator[tuple[str, str, int, str]]:
    """Users' text that is kept outside `texts`."""
    for table, column in (("sessions", "title"), ("sessions", "character"), ("events", "caption")):
        for row_id, line in db.execute(f"SELECT id, {column} FROM {table} WHERE {column} IS NOT NULL"):
            yield table, column, row_id, line


def _is_call(db: sqlite3.Connection, text_id: int) -> bool:
    return bool(
        db.execute("SELECT 1 FROM parts WHERE text_id = ? AND kind = 'tool-call'", (text_id,)).fetchone()
    )


def drop_unused_secrets(db: sqlite3.Connection) -> None:
    titles = " ".join(line for *_, line in _short_lines(db) if OPENING in line)
    for (placeholder,) in db.execute(
        "SELECT placeholder FROM secrets WHERE placeholder != 'salt'"
    ).fetchall():
        digest = phrase_of(placeholder.rpartition(":")[2])
        if placeholder not in titles and not db.execute("SELECT 1 FROM texts_fts(?)", (digest,)).fetchone():
            db.execute("DELETE FROM secrets WHERE placeholder = ?", (placeholder,))


def clear_residue(db: sqlite3.Connection) -> bool:
    """Deleted text lingers in old index segments, free pages and the write-ahead log until all this has run.

    Returns False if a reader kept the log from being emptied. The next ingest then tries again.
    """
    db.execute("INSERT INTO texts_fts (texts_fts) VALUES ('optimize')")
    db.execute("VACUUM")
    set_meta(db, "residue", "log")
    return empty_write_ahead_log(db, _READER_PATIENCE_MS)


def empty_write_ahead_log(db: sqlite3.Connection, patience_ms: int) -> bool:
    db.execute(f"PRAGMA busy_timeout = {patience_ms}")
    (blocked, _, _) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
    if not blocked:
        set_meta(db, "residue", None)
    return not blocked
