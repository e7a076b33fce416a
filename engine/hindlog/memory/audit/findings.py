"""What an audit reports. Texts are whole, with placeholders for secrets."""

from typing import Any, NamedTuple

from hindlog.memory.audit.marks import is_protected
from hindlog.memory.entries import Entry
from hindlog.memory.status import Status
from hindlog.text.redaction import redact


class Row(NamedTuple):
    id: str
    target: str
    project: str | None
    position: int
    date: str | None
    bytes: int
    protected: bool
    text: str


class Cluster(NamedTuple):
    kind: str
    why: str
    members: list[Row]  # Oldest first.


class Screened(NamedTuple):
    bucket: str  # `ingested`, `undecided` or `archive-only`
    entry: Row
    match: Row | None
    containment: float  # The share of the entry's terms that the match holds.
    leftover: list[str]


class Listing(NamedTuple):
    target: str
    total: int
    entries: list[Row]  # Oldest first. Under a limit, the oldest and the newest.


class Evidence(NamedTuple):
    entry: Row
    query: str
    last_seen: int | None
    refs: list[str]  # Newest first.


class Audit(NamedTuple):
    """A part that was not asked for is None."""

    status: Status
    problems: list[str]
    clusters: list[Cluster] | None
    receipts: list[Row] | None
    archive: list[Screened] | None
    listings: list[Listing] | None
    evidence: list[Evidence] | None
    unsearched: int  # Entries for which no evidence was looked up.
    limit: int | None


class Rows(dict[Entry, Row]):
    """Each entry's row, made once."""

    def __missing__(self, entry: Entry) -> Row:
        file, text = entry.file, entry.text
        row = self[entry] = Row(
            *(entry.id, file.target, file.project, entry.position, entry.date, len(text.encode())),
            protected=is_protected(text),
            text=redact(text),
        )
        return row


def both_ends(rows: list[Any], limit: int | None) -> list[Any]:
    """At most `limit` rows, without the middle ones: the newest matter as much as the oldest."""
    if limit is None or len(rows) <= limit:
        return rows
    return rows[: limit // 2] + rows[len(rows) - (limit + 1) // 2 :]
