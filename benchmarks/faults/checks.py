"""What has to be true of a home afterwards."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from benchmarks.faults.stage import Stage
from hindlog.text.placeholders import reveal
from tests.helpers import dump

_MUST_BE_EMPTY = {
    "a text that no part uses": "SELECT 1 FROM texts WHERE id NOT IN (SELECT text_id FROM parts)",
    "a part without its text": "SELECT 1 FROM parts WHERE text_id NOT IN (SELECT id FROM texts)",
    "a part without its event": "SELECT 1 FROM parts WHERE event_id NOT IN (SELECT id FROM events)",
    "an event without its session": "SELECT 1 FROM events WHERE session_id NOT IN (SELECT id FROM sessions)",
    "a reading that was never merged": "SELECT 1 FROM sessions WHERE staged",
}


def rows(database: Path, query: str) -> list[tuple]:
    with closing(sqlite3.connect(database, isolation_level=None)) as db:
        return db.execute(query).fetchall()


def contents(home: Path) -> dict:
    """With secrets put back, because each archive salts its placeholders anew."""
    path = home / "archive.db"
    held, originals = (
        dump(SimpleNamespace(path=path)),
        dict(rows(path, "SELECT placeholder, original FROM secrets")),
    )
    for tables in held["sessions"].values():
        tables["parts"] = [(*part, reveal(text, originals)) for *part, text in tables["parts"]]
        tables["about"] = [(title and reveal(title, originals), *rest) for title, *rest in tables["about"]]
    return held


def sessions_of_agents(held: dict) -> dict:
    """Without the copies of removed memory entries, which follow steward.db."""
    return {key: tables for key, tables in held["sessions"].items() if not key[0].startswith("removed-")}


def expect_sound(stage: Stage, home: Path, settled: bool = True):
    """`settled` is for a home whose last ingest ran to its end."""
    for database in home.glob("*.db"):
        verdict = rows(database, "PRAGMA integrity_check")
        stage.expect(verdict == [("ok",)], f"{database.name} is damaged: {verdict[:3]}")
    if (archive := home / "archive.db").exists():
        rows(archive, "INSERT INTO texts_fts (texts_fts) VALUES ('integrity-check')")  # Raises on damage.
        for fault, query in _MUST_BE_EMPTY.items() if settled else ():
            stage.expect(not rows(archive, query), f"the archive holds {fault}")
    stage.done["integrity checks"] += 1


def fresh_contents(stage: Stage) -> dict:
    with TemporaryDirectory() as home:
        stage.run("ingest", home=Path(home))
        return contents(Path(home))


def expect_like_fresh(stage: Stage, fresh: dict, vanished: int = 0):
    """What a rewrite dropped stays, with seqs below zero, and so do the sessions of vanished logs."""
    expect_sound(stage, stage.home)
    held = sessions_of_agents(contents(stage.home))
    stage.expect(fresh["sessions"], "a fresh ingest found nothing")
    stage.expect(len(held.keys() - fresh["sessions"].keys()) <= vanished, "the archive has sessions too many")
    for identity, tables in fresh["sessions"].items():
        for name, wanted in tables.items():
            found = held.get(identity, {}).get(name, [])
            found = [row for row in found if name == "about" or row[0] >= 0]
            if found != wanted:
                odd = [sorted(set(a) - set(b), key=str)[:1] for a, b in ((found, wanted), (wanted, found))]
                stage.faults.append(f"{name} of {identity[:2]} differ from a fresh ingest: {odd!s:.400}")
    stage.done["comparisons with a fresh ingest"] += 1


def files_holding(home: Path, text: str) -> list[str]:
    return [path.name for path in home.rglob("*") if path.is_file() and text.encode() in path.read_bytes()]
