"""The record of what was proposed and removed, and how long each part of it is kept."""

import json
import re
from collections.abc import Iterable
from hashlib import sha1
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy as sa

from hindlog.config import HistorySettings
from hindlog.files import TEMPORARY_FILES, write_atomically
from hindlog.memory.ledger import Ledger, now
from hindlog.memory.pending import DAY, id_of
from hindlog.memory.proposals import UNFINISHED, load, record_event
from hindlog.paths import is_within
from hindlog.sources.names import REMOVED_FOLDER
from hindlog.text.redaction import redact
from hindlog.text.scrubbing import FORGOTTEN
from hindlog.text.tokens import fold


class HistoryEvent(NamedTuple):
    time: int
    id: str | None
    status: str
    target: str | None
    op: str | None
    summary: str | None
    error: str | None
    operations: int | None


class Removed(NamedTuple):
    time: int
    id: str
    op: str
    target: str
    project: str | None
    text: str
    reason: str


def events(ledger: Ledger, db: sa.Connection, limit: int | None) -> list[HistoryEvent]:
    rows = db.execute(sa.select(ledger.events).order_by(ledger.events.c.id.desc()).limit(limit))
    return [HistoryEvent(time, number and id_of(number), *rest) for _, time, number, *rest in rows]


def removed(ledger: Ledger, db: sa.Connection, words: str = "") -> list[Removed]:
    rows = db.execute(sa.select(ledger.removed).order_by(ledger.removed.c.id.desc()))
    entries = (
        Removed(row.time, id_of(row.proposal_id), row.op, row.target, row.project, row.text, row.reason)
        for row in rows
    )
    return holding_words(entries, words)


def holding_words(entries: Iterable[Removed], words: str) -> list[Removed]:
    wanted = fold(words).split()
    return [each for each in entries if all(word in fold(f"{each.text} {each.reason}") for word in wanted)]


def retain(ledger: Ledger, db: sa.Connection, settings: HistorySettings) -> None:
    """Unfinished work is never touched, and removed text is kept apart, for good."""
    proposals = ledger.proposals
    finished = proposals.c.status.not_in(UNFINISHED)
    old = finished & (proposals.c.resolved <= now() - settings.keep_days * DAY)
    newest = (
        sa.select(proposals.c.id)
        .where(finished)
        .order_by(proposals.c.resolved.desc(), proposals.c.id.desc())
        .limit(settings.keep)
    )
    _drop(ledger, db, old & proposals.c.id.not_in(newest))
    if settings.slim:
        slimmed = sa.select(proposals.c.id).where(old & (proposals.c.slim == 0))
        db.execute(sa.delete(ledger.backups).where(ledger.backups.c.proposal_id.in_(slimmed)))
        emptied = {"before": "", "after": None, "survivors": "[]", "found": None}
        db.execute(
            sa.update(ledger.operations).where(ledger.operations.c.proposal_id.in_(slimmed)).values(emptied)
        )
        db.execute(sa.update(proposals).where(proposals.c.id.in_(slimmed)).values(slim=1))


def trim(ledger: Ledger, db: sa.Connection, days: int) -> tuple[int, int]:
    """Drop finished proposals and events older than so many days, and say how many of each."""
    cutoff, proposals = now() - days * DAY, ledger.proposals
    dropped = db.execute(
        sa.delete(proposals).where(proposals.c.status.not_in(UNFINISHED), proposals.c.resolved <= cutoff)
    ).rowcount
    cleared = db.execute(sa.delete(ledger.events).where(ledger.events.c.time <= cutoff)).rowcount
    db.execute(
        sa.insert(ledger.events).values(time=now(), status="cleared", summary=f"older than {days} days")
    )
    return dropped, cleared


def _drop(ledger: Ledger, db: sa.Connection, condition: Any) -> None:
    for proposal in load(ledger, db, condition):
        record_event(ledger, db, proposal, "pruned")
    db.execute(sa.delete(ledger.proposals).where(condition))


def publish_removed(entries: list[Removed], home: Path) -> None:
    """Write removed entries, masked, as logs that the archive reads, so `hindlog search` finds them."""
    logs: dict[Path, list[dict[str, Any]]] = {}
    for entry in reversed(entries):
        name = "removed-" + sha1(f"{entry.project}".encode()).hexdigest()[:8]
        header = {
            "type": "hindlog-notes",
            "id": name,
            "title": "Removed from memory",
            "project": entry.project,
        }
        text = redact(f"{entry.text}\n\n({entry.op} from {entry.target} by {entry.id}: {entry.reason})")
        logs.setdefault(home / REMOVED_FOLDER / f"{name}.jsonl", [header]).append(
            {"time": entry.time, "text": text}
        )
    for leftover in (home / REMOVED_FOLDER).glob(TEMPORARY_FILES):  # Of a killed process; it holds entries.
        leftover.unlink()
    for emptied in set((home / REMOVED_FOLDER).glob("*.jsonl")) - logs.keys():
        logs[emptied] = [json.loads(emptied.read_bytes().partition(b"\n")[0])]
    for path, records in logs.items():
        text = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        if not path.exists() or path.read_bytes() != text.encode():
            write_atomically(path, text)


def erase_text(ledger: Ledger, db: sa.Connection, text: str, dry_run: bool) -> int:
    """Put `[forgotten]` in a text's place in every record, and say how many held it."""
    forms = sorted({text, text.replace("\n", "\r\n"), json.dumps(text, ensure_ascii=False)[1:-1]})
    pattern, count = re.compile("|".join(map(re.escape, forms)), re.IGNORECASE), 0
    holders = {
        ledger.proposals: ("summary", "reason", "error"),
        ledger.backups: ("before", "after"),
        ledger.operations: ("before", "after", "survivors", "found", "heading"),
        ledger.removed: ("text", "reason"),
        ledger.events: ("summary", "error"),
    }
    for table, columns in holders.items():
        for row in db.execute(sa.select(table)).mappings().all():
            erased = {column: _erased(row[column], pattern) for column in columns if row[column]}
            if any(row[column] != value for column, value in erased.items()):
                count += 1
                if not dry_run:
                    db.execute(
                        sa.update(table)
                        .where(*(key == row[key.name] for key in table.primary_key))
                        .values(erased)
                    )
                    if table is ledger.operations and any(
                        row[c] != erased.get(c, row[c]) for c in ("before", "after")
                    ):
                        _retire(ledger, db, row["proposal_id"])
    return count


def _retire(ledger: Ledger, db: sa.Connection, number: int) -> None:
    """Applying or undoing it now would write `[forgotten]` into a memory file."""
    proposals = ledger.proposals
    chosen = sa.update(proposals).where(proposals.c.id == number)
    db.execute(chosen.where(proposals.c.status.in_(UNFINISHED)).values(status="rejected", resolved=now()))
    db.execute(chosen.values(slim=1))
    db.execute(sa.delete(ledger.backups).where(ledger.backups.c.proposal_id == number))


def _erased(value: str | bytes, pattern: re.Pattern[str]) -> str | bytes:
    return (
        pattern.sub(FORGOTTEN, value.decode()).encode()
        if isinstance(value, bytes)
        else pattern.sub(FORGOTTEN, value)
    )


def erase_records(
    ledger: Ledger,
    db: sa.Connection,
    session: str | None,
    folders: list[str],
    before: int | None,
    dry_run: bool,
) -> int:
    """Delete the proposals and removed entries of a session, project or time, and say how many."""
    count = 0
    for table, time in ((ledger.proposals, "created"), (ledger.removed, "time")):
        rows = db.execute(sa.select(table.c.id, table.c.session, table.c.project, table.c[time]))
        ids = [
            id_
            for id_, made_in, project, made in rows
            if session in (None, made_in)
            and (not folders or any(is_within(project or "", folder) for folder in folders))
            and (before is None or made < before)
        ]
        count += len(ids)
        if not dry_run:
            db.execute(sa.delete(table).where(table.c.id.in_(ids)))
            if table is ledger.proposals:
                db.execute(
                    sa.update(ledger.events)
                    .where(ledger.events.c.proposal_id.in_(ids))
                    .values(summary=None, error=None)
                )
    return count
