"""Runs the parts of an audit that were asked for."""

from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from hindlog.errors import InputError
from hindlog.memory.audit.clustering import find_clusters, statements_of
from hindlog.memory.audit.findings import Audit, Evidence, Listing, Row, Rows, both_ends
from hindlog.memory.audit.marks import is_receipt
from hindlog.memory.audit.prescreen import screen
from hindlog.memory.entries import ARCHIVE, LIVE, LOG, Entry
from hindlog.memory.inventory import Inventory
from hindlog.memory.status import Status
from hindlog.memory.stores import TARGETS

TRACKS = (*TARGETS, "project", "daily", "all")
_MOST_LOOK_UPS = 40


def run_audit(
    inventory: Inventory,
    status: Status,
    *,
    deep: bool,
    archive_check: bool,
    track: str | None,
    older_than_days: int | None,
    limit: int | None,
    evidence_in: tuple[Path, Path | None] | None,
) -> Audit:
    """`evidence_in` is Hindlog's home, and the only project whose sessions may be searched."""
    if track is not None and track not in TRACKS:
        raise InputError(f"There is no track {track!r}. Choose from: {', '.join(TRACKS)}.")
    if (limit is not None and limit < 1) or (older_than_days or 0) < 0:
        raise InputError("The limit must be at least 1, and the age cannot be negative.")
    rows = Rows()
    live = _oldest_first(inventory.entries(file for file in inventory.files if file.role == LIVE))
    statements = statements_of(live) if deep or archive_check else []
    clusters = receipts = screened = listings = evidence = None
    if deep:
        clusters = find_clusters(statements, rows)
        receipts = [
            rows[entry] for each in statements if is_receipt(each.wording.text) for entry in each.entries
        ]
    if archive_check:
        archived = inventory.entries(file for file in inventory.files if file.role == ARCHIVE)
        screened = list(screen(archived, statements, rows))
    if track or older_than_days is not None:
        listings = _listings(inventory, track or "all", older_than_days, limit, rows)
    unsearched = 0
    if evidence_in:
        subjects = (
            [rows[entry] for entry in live]
            if listings is None
            else [row for each in listings for row in each.entries]
        )
        evidence = _evidence(subjects[: min(limit or _MOST_LOOK_UPS, _MOST_LOOK_UPS)], *evidence_in)
        unsearched = len(subjects) - len(evidence)
    problems = list(inventory.problems.values())
    return Audit(status, problems, clusters, receipts, screened, listings, evidence, unsearched, limit)


def _oldest_first(entries: Sequence[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: _day(entry) or "")


def _day(entry: Entry) -> str | None:
    return entry.file.path.stem if entry.file.target == "daily" else entry.date


def _listings(
    inventory: Inventory, track: str, days: int | None, limit: int | None, rows: Rows
) -> list[Listing]:
    files = [
        file for file in inventory.files if file.target == track or (track == "all" and file.role != LOG)
    ]
    listings = []
    for target in dict.fromkeys(file.target for file in files):
        entries = _oldest_first(inventory.entries(file for file in files if file.target == target))
        if days is not None:
            cutoff = str(date.today() - timedelta(min(days, date.today().toordinal() - 1)))
            entries = [entry for entry in entries if (_day(entry) or cutoff) < cutoff]
        if entries or track != "all":
            shown = [rows[entry]._replace(date=_day(entry)) for entry in both_ends(entries, limit)]
            listings.append(Listing(target, len(entries), shown))
    return listings


def _evidence(subjects: Sequence[Row], home: Path, project: Path | None) -> list[Evidence]:
    from hindlog.archive.facade import Archive
    from hindlog.memory.audit.evidence import look_up

    with Archive(home, read_only=True) as archive:
        return [look_up(archive, row, project) for row in subjects]
