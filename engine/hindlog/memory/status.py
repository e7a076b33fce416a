"""Each memory file against its budget, and whether a pass is due. Plain SQL keeps this quick to import."""

import json
import sqlite3
from collections import Counter
from datetime import date, timedelta
from typing import NamedTuple

from hindlog.config import MemorySettings
from hindlog.memory.budgets import Budget, budget_of, unloaded_entries
from hindlog.memory.entries import ARCHIVE, LIVE, LOG, MemoryFile
from hindlog.memory.inventory import Inventory
from hindlog.memory.pending import DAY, Pending, id_of, now, pending_proposals
from hindlog.memory.token_counts import TokenCounter

WITHIN, DUE, PENDING, RECENT, REMARK = "within", "due", "pending", "recent", "remark"
_EXPLANATIONS = {
    DUE: "a pass is due",
    PENDING: "proposals await review",
    RECENT: "it had a pass recently",
    REMARK: "a log never makes a pass due",
}


class Track(NamedTuple):
    target: str
    store: str
    role: str
    project: str | None
    own: bool  # Global, or the current project's.
    path: str
    entries: int
    bytes: int
    lines: int
    tokens: int
    budget: Budget  # An archive's is shared with the other archives that its agent sees.
    counted_entries: int  # What is held against the budget: for an archive, that shared total.
    baseline: bool
    over: bool
    state: str
    oldest: str | None
    oldest_id: str | None
    swept: int | None
    unloaded: list[str]  # The entries that lie past Claude Code's cut.

    @property
    def due(self) -> bool:
        return self.state == DUE

    @property
    def usage(self) -> str:
        figures = zip(
            (self.counted_entries, self.bytes, self.lines), self.budget, Budget._fields, strict=True
        )
        return ", ".join(f"{used}/{most} {unit}" for used, most, unit in figures if most is not None)

    @property
    def why(self) -> str:
        shared = " in all archives" if self.role == ARCHIVE else ""
        return f"{self.target} is over budget ({self.usage}{shared}): {_EXPLANATIONS[self.state]}."


class DailyLogs(NamedTuple):
    files: int
    old: int
    keep_days: int


class Status(NamedTuple):
    """`over`, `due` and `reasons` speak of the current project's tracks and the global ones."""

    over: bool
    due: bool
    reasons: list[str]
    tracks: list[Track]
    pending: list[Pending]  # Oldest first.
    daily: DailyLogs
    tokens_estimated: bool
    manual: bool
    problems: list[str]


def read_status(
    db: sqlite3.Connection,
    inventory: Inventory,
    settings: MemorySettings,
    counter: TokenCounter,
    every_project: bool,
) -> Status:
    tracks = read_tracks(db, inventory, settings, counter)
    over = [track for track in tracks if track.own and track.over]
    days = [file.path.stem for file in inventory.files if file.target == "daily"]
    keep = settings.budgets.daily_keep_days
    cutoff = str(date.today() - timedelta(days=keep))
    pending = pending_proposals(db)
    if not every_project:
        paths = {track.path for track in tracks}
        foreign = {id_of(number) for number, _, path in _pending_files(db) if path not in paths}
        pending = [each for each in pending if each.id not in foreign]
    return Status(
        over=any(track.role != LOG for track in over),
        due=any(track.due for track in over),
        reasons=[track.why for track in over],
        tracks=tracks,
        pending=pending,
        daily=DailyLogs(len(days), sum(day < cutoff for day in days), keep),
        tokens_estimated=counter.estimated,
        manual=settings.manual,
        problems=[*inventory.problems.values(), *filter(None, [counter.problem])],
    )


def read_tracks(
    db: sqlite3.Connection,
    inventory: Inventory,
    settings: MemorySettings,
    counter: TokenCounter | None = None,
) -> list[Track]:
    """Without a counter, tokens are left at 0."""
    files = [file for file in inventory.files if file.target != "daily"]
    entries = {file: inventory.entries([file]) for file in files}
    texts = [inventory.data(file).decode("utf-8-sig", "replace") for file in files]
    baselines = {row[0]: row[1:] for row in db.execute("SELECT path, entries, bytes FROM baselines")}
    sweeps = _sweeps(db, files)
    lately = now() - settings.sweep_interval_days * DAY
    # Even with no interval, a proposal holds a pass off for a day, or it would be asked for again at once.
    awaited = {path for _, created, path in _pending_files(db) if created > min(lately, now() - DAY)}
    archived: Counter[tuple[str, str | None]] = Counter()
    for file in files:
        archived[file.store, file.project] += len(entries[file]) if file.role == ARCHIVE else 0

    def track(file: MemoryFile, text: str, tokens: int) -> Track:
        path, data, counted = str(file.path), inventory.data(file), len(entries[file])
        lines = text.rstrip().count("\n") + bool(text.strip())
        if file.role == ARCHIVE:
            budget = Budget(settings.budgets.archive_entries)
            project = file.project or str(inventory.project)
            counted = archived[file.store, None] + archived[file.store, project]
        else:
            budget = budget_of(file, settings, baselines.get(path))
        over = bool(entries[file]) and budget.is_exceeded(counted, len(data), lines)
        states = {
            WITHIN: not over,
            REMARK: file.role == LOG,
            PENDING: path in awaited,
            RECENT: sweeps.get(path, 0) > lately,
        }
        dated = ((day, entry.position, entry.id) for entry in entries[file] if (day := entry.date))
        oldest, _, oldest_id = min(dated, default=(None, 0, None))
        return Track(
            target=file.target,
            store=file.store,
            role=file.role,
            project=file.project,
            own=inventory.is_own(file),
            path=path,
            entries=len(entries[file]),
            bytes=len(data),
            lines=lines,
            tokens=tokens,
            budget=budget,
            counted_entries=counted,
            baseline=path in baselines,
            over=over,
            state=next((state for state, holds in states.items() if holds), DUE),
            oldest=oldest,
            oldest_id=oldest_id,
            swept=sweeps.get(path),
            unloaded=unloaded_entries(file, data) if over and file.is_markdown else [],
        )

    return list(map(track, files, texts, counter.count_all(texts) if counter else [0] * len(files)))


def _sweeps(db: sqlite3.Connection, files: list[MemoryFile]) -> dict[str, int]:
    """A pass over a live file fills its archive, so it counts for both."""
    sweeps: dict[str, int] = dict(db.execute("SELECT path, time FROM sweeps"))
    for file in files:
        if file.role == LIVE and str(file.path) in sweeps:
            sweeps[str(file.archive)] = max(sweeps[str(file.path)], sweeps.get(str(file.archive), 0))
    return sweeps


def _pending_files(db: sqlite3.Connection) -> list[tuple[int, int, str]]:
    rows = db.execute(
        "SELECT DISTINCT id, created, file FROM proposals JOIN operations ON proposal_id = id"
        " WHERE status = 'pending'"
    )
    return [(number, created, json.loads(file)["path"]) for number, created, file in rows]
