"""Work that falls due when the release, the settings or an unfinished erasure call for it."""

import json
import sqlite3

from hindlog.archive.text_store import get_meta, rebuild_index, set_meta
from hindlog.config import Settings
from hindlog.database import transaction
from hindlog.text.placeholders import RULES_VERSION
from hindlog.text.tokens import INDEX_VERSION


def _wanted(settings: Settings) -> dict[str, object]:
    return {
        "index_version": INDEX_VERSION,
        "masking_version": RULES_VERSION,
        "excluded": json.dumps(settings.ingest.exclude_projects),
        "residue": None,
    }


def upkeep_due(db: sqlite3.Connection, settings: Settings) -> set[str]:
    stored = dict(db.execute("SELECT key, value FROM meta"))
    return {key for key, value in _wanted(settings).items() if stored.get(key) != value}


def keep_up(db: sqlite3.Connection, settings: Settings) -> None:
    if not (due := upkeep_due(db, settings)):
        return
    from hindlog.archive import erasing
    from hindlog.archive.ingesting.policy import load_policy

    with transaction(db):
        if "index_version" in due:
            rebuild_index(db)
        if "masking_version" in due:
            erasing.scrub_again(db, load_policy(db, settings))
        if "excluded" in due:  # Logs that were passed over may now be wanted.
            db.execute("UPDATE logs SET signature = NULL WHERE session_id IS NULL")
        for key in due - {"residue"}:
            set_meta(db, key, _wanted(settings)[key])
    if get_meta(db, "residue") == "pages":
        erasing.clear_residue(db)
    elif get_meta(db, "residue"):
        erasing.empty_write_ahead_log(db, 0)
