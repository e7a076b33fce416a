"""An audit as compact text, for a model or a terminal. Whatever is left out is counted."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath
from typing import Any, NamedTuple

from hindlog.memory.audit.findings import Audit, Listing, Row, Screened, both_ends
from hindlog.memory.audit.prescreen import BUCKETS
from hindlog.memory.audit.relations import KINDS
from hindlog.memory.status import Status
from hindlog.text.terminal import inert, inert_line
from hindlog.text.times import local_time


class _Room(NamedTuple):
    findings: int  # In each section.
    rows: int  # In a listing.
    characters: int  # Of an entry in a finding; listings get five times as many.


_ALL = 10**9
_ROOMS = (_Room(16, 60, 240), _Room(10, 30, 160), _Room(6, 16, 100), _Room(3, 8, 60), _Room(1, 2, 30))
_MORE = (
    "For more: `track` lists one track, `limit` sets the rows; `hindlog memory audit --full` cuts nothing."
)


def audit_text(audit: Audit, max_bytes: int | None = None, *, full: bool = False) -> str:
    """With `max_bytes`, every section shrinks until the whole fits."""
    rows = audit.limit or (25 if len(audit.listings or ()) > 1 else _ROOMS[0].rows)
    first = _ROOMS[0]._replace(findings=audit.limit or _ROOMS[0].findings, rows=rows)
    for room in (_Room(_ALL, _ALL, _ALL) if full else first, *_ROOMS[1:]):
        text = inert("\n".join([*_Writer(room).lines(audit), *([] if full else [_MORE])]))
        if max_bytes is None or len(text.encode()) <= max_bytes:
            return text
    assert max_bytes is not None
    ending = b"\n[cut to fit; ask for one track]"
    return (text.encode()[: max(max_bytes - len(ending), 0)] + ending)[:max_bytes].decode(errors="ignore")


class _Writer:
    def __init__(self, room: _Room) -> None:
        self._room = room
        self._shown: set[str] = set()

    def lines(self, audit: Audit) -> Iterator[str]:
        yield from self._budgets(audit.status)
        yield from (f"Not read: {problem}" for problem in audit.problems)
        for listing in audit.listings or ():
            yield from self._listing(listing)
        if audit.listings == []:
            yield "No entries to list."
        if audit.clusters is not None:
            yield f"Clusters: {_tally((each.kind for each in audit.clusters), KINDS)}"
            for cluster in self._fairly(audit.clusters):
                yield f"{cluster.kind} ({cluster.why}):"
                yield from self._rows(cluster.members)
            yield from self._rest(audit.clusters, "clusters")
        if audit.receipts:
            yield f"Receipts of clean-ups, not facts: {len(audit.receipts)}"
            yield from self._rows(audit.receipts)
        if audit.archive is not None:
            yield from self._archive(audit.archive)
        if audit.evidence is not None:
            yield "Last came up in a session:"
            for each in audit.evidence:
                seen = (
                    f"{local_time(each.last_seen)} {' '.join(each.refs)}"
                    if each.refs and each.last_seen
                    else "not found"
                )
                yield f"{self._row(each.entry)}\n    {seen} (searched {each.query})"
            if audit.unsearched:
                yield f"  [{audit.unsearched} more entries not looked up; narrow by track or age]"

    def _budgets(self, status: Status) -> Iterator[str]:
        tracks = [each for each in status.tracks if each.entries and (each.own or each.over)]
        yield f"Budgets ({len(status.pending)} proposals pending{', a pass is due' * status.due}):"
        for track in sorted(tracks, key=lambda each: not each.own)[: max(self._room.findings, 16)]:
            shared = " in all archives" * (track.counted_entries != track.entries)
            yield f"  {_place(track.target, track.project)} {track.usage}{shared}{' OVER' * track.over}"
        if (more := len(tracks) - max(self._room.findings, 16)) > 0:
            yield f"  [{more} more tracks not shown]"

    def _listing(self, listing: Listing) -> Iterator[str]:
        rows = both_ends(listing.entries, self._room.rows)
        yield f"Track {listing.target}, oldest first: {listing.total}"
        for number, row in enumerate(rows):
            if number == len(rows) // 2 and len(rows) < listing.total:
                yield f"  [{listing.total - len(rows)} entries between these not shown; raise the limit]"
            yield self._row(row, 5)

    def _archive(self, screened: Sequence[Screened]) -> Iterator[str]:
        yield f"Archive: {_tally((each.bucket for each in screened), BUCKETS)}"
        listed = [each for each in screened if each.match or self._room.findings == _ALL]
        for each in sorted(self._fairly(listed), key=lambda each: BUCKETS.index(each.bucket)):
            yield f"{each.bucket}:{self._row(each.entry)[1:]}"
            if each.match:
                yield f"  match:{self._row(each.match)[1:]}"
            if each.bucket == "undecided":
                left = self._cut(" ".join(each.leftover), 1)
                yield f"  leftover: {left or 'no new words, but their order, context or scope differs'}"
        yield from self._rest(listed, "archived entries with a match")

    def _fairly(self, findings: Sequence[Any]) -> list[Any]:
        """As many as there is room for, taken from each class in turn."""
        seen: Counter[str] = Counter()
        turns = []
        for number, finding in enumerate(findings):
            seen[finding[0]] += 1
            turns.append((seen[finding[0]], number))
        return [findings[number] for number in sorted(n for _, n in sorted(turns)[: self._room.findings])]

    def _rows(self, rows: Sequence[Row]) -> Iterator[str]:
        yield from map(self._row, rows[: self._room.findings])
        yield from self._rest(rows, "entries")

    def _rest(self, items: Sequence[object], noun: str) -> Iterator[str]:
        if len(items) > self._room.findings:
            yield f"  [{len(items) - self._room.findings} more {noun} not shown]"

    def _row(self, row: Row, scale: int = 1) -> str:
        day = f" {row.date}" if row.target == "daily" else ""
        text = "(above)" if row.id in self._shown else self._cut(row.text, scale)
        self._shown.add(row.id)
        return f"  {row.id} {_place(row.target, row.project)}{day}{' protected' * row.protected} {text}"

    def _cut(self, text: str, scale: int) -> str:
        """Further lines are indented, so that no entry can pose as a part of the report."""
        most = self._room.characters * scale
        if len(text) > most:
            text = f"{text[:most]}…[cut: {len(text) - most} more characters]"
        return "\n      ".join(text.splitlines())


def _place(target: str, project: str | None) -> str:
    return f"{target}@{inert_line(PurePath(project).name)}" if project else target


def _tally(names: Iterable[str], order: Sequence[str]) -> str:
    counts = Counter(names)
    return ", ".join(f"{counts[name]} {name}" for name in order if counts[name]) or "none"
