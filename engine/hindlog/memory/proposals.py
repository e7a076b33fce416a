"""Proposals as they are stored, and the only ways in which their status may change."""

import json
import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import sqlalchemy as sa

from hindlog.errors import InputError, NotFoundError
from hindlog.memory.entries import MemoryFile
from hindlog.memory.ledger import Ledger, file_from_json, file_to_json, now
from hindlog.memory.pending import id_of
from hindlog.text.redaction import redact

STATUSES = ("pending", "applied", "failed", "stale", "rejected", "undone")
UNFINISHED = ("pending", "failed", "stale")
_MAY_BECOME = {
    "pending": ("applied", "failed", "stale", "rejected"),
    "applied": ("undone",),
    "failed": ("pending", "rejected"),
    "stale": ("pending", "rejected"),
    "rejected": ("pending",),
    "undone": ("pending",),
}
_LOGGED_CHARACTERS = 120


class Survivor(NamedTuple):
    file: MemoryFile
    entry_id: str
    text: str


class Operation(NamedTuple):
    op: str
    file: MemoryFile
    entry_id: str
    before: str
    after: str | None = None
    survivors: tuple[Survivor, ...] = ()
    found: str | None = None  # For a stale proposal: what the entry says now, or "" if it is gone.
    heading: str = ""


class Proposal(NamedTuple):
    id: str
    status: str
    summary: str
    reason: str | None
    source: str
    created: int
    resolved: int | None
    session: str | None
    project: str | None
    error: str | None
    automatic: bool
    slim: bool
    ops: list[Operation]


def number_of(proposal_id: str) -> int:
    if not (found := re.fullmatch(r"[pP]?([0-9]{1,9})", proposal_id.strip())):
        raise NotFoundError(f"{proposal_id!r} is not a proposal's id, such as p0007.")
    return int(found[1])


def load(ledger: Ledger, db: sa.Connection, *conditions: Any) -> list[Proposal]:
    """Newest first."""
    proposals, operations = ledger.proposals, ledger.operations
    chosen = sa.select(proposals.c.id).where(*conditions)
    ops: dict[int, list[Operation]] = {}
    for row in db.execute(
        sa.select(operations).where(operations.c.proposal_id.in_(chosen)).order_by(*operations.primary_key)
    ):
        survivors = tuple(Survivor(file_from_json(file), *rest) for file, *rest in json.loads(row.survivors))
        ops.setdefault(row.proposal_id, []).append(
            Operation(
                row.op,
                file_from_json(row.file),
                row.entry_id,
                row.before,
                row.after,
                survivors,
                row.found,
                row.heading,
            )
        )
    rows = db.execute(sa.select(proposals).where(*conditions).order_by(proposals.c.id.desc())).mappings()
    return [
        Proposal(
            **{**row, "id": id_of(row["id"]), "automatic": bool(row["automatic"]), "slim": bool(row["slim"])},
            ops=ops.get(row["id"], []),
        )
        for row in rows
    ]


def load_one(ledger: Ledger, db: sa.Connection, proposal_id: str) -> Proposal:
    if not (found := load(ledger, db, ledger.proposals.c.id == number_of(proposal_id))):
        raise NotFoundError(f"There is no proposal {proposal_id}. `hindlog memory list` shows them.")
    return found[0]


def insert(ledger: Ledger, db: sa.Connection, ops: Iterable[Operation], **columns: Any) -> str:
    number = db.execute(
        sa.insert(ledger.proposals).values(created=now(), status="pending", **columns)
    ).lastrowid
    rows = [
        op._asdict()
        | {"proposal_id": number, "position": position, "file": file_to_json(op.file)}
        | {
            "survivors": json.dumps(
                [(file_to_json(file), *rest) for file, *rest in op.survivors], ensure_ascii=False
            )
        }
        for position, op in enumerate(ops)
    ]
    db.execute(sa.insert(ledger.operations), rows)
    record_event(ledger, db, load_one(ledger, db, id_of(number)), "proposed")
    return id_of(number)


def require(proposal: Proposal, status: str) -> None:
    if status not in _MAY_BECOME[proposal.status]:
        hint = " `hindlog memory restore` queues it again." if status == "applied" != proposal.status else ""
        raise InputError(f"{proposal.id} is {proposal.status}, so it cannot become {status}.{hint}")
    if proposal.slim:
        raise InputError(f"{proposal.id} cannot change: it is too old, or a part of its text was forgotten.")


def set_status(
    ledger: Ledger,
    db: sa.Connection,
    proposal: Proposal,
    status: str,
    error: str | None = None,
    **columns: Any,
) -> None:
    require(proposal, status)
    db.execute(
        sa.update(ledger.proposals)
        .where(ledger.proposals.c.id == number_of(proposal.id))
        .values(status=status, error=error, resolved=None if status == "pending" else now(), **columns)
    )
    record_event(ledger, db, proposal._replace(error=error), "restored" if status == "pending" else status)


def record_event(ledger: Ledger, db: sa.Connection, proposal: Proposal, status: str) -> None:
    """The history holds no entry's text."""
    db.execute(
        sa.insert(ledger.events).values(
            time=now(),
            proposal_id=number_of(proposal.id),
            status=status,
            target=proposal.ops[0].file.target,
            op=proposal.ops[0].op,
            summary=redact(proposal.summary)[:_LOGGED_CHARACTERS],
            error=proposal.error and proposal.error[:_LOGGED_CHARACTERS],
            operations=len(proposal.ops),
        )
    )
