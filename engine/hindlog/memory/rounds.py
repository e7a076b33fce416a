"""What each round of tidying cost: the audits read and the proposals written, in estimated tokens."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sqlalchemy as sa

from hindlog.config import RoundSettings
from hindlog.errors import StorageError
from hindlog.memory.ledger import Ledger, now
from hindlog.text.token_estimate import estimate_tokens

_IDLE = 30 * 60_000


class Round(NamedTuple):
    id: int
    started: int
    active: int
    ended: int | None
    reason: str | None  # `complete`, `all-resolved` or `timeout`; None while it is open.
    audit_calls: int
    audit_tokens: int
    propose_calls: int
    propose_tokens: int
    proposals: int
    operations: int
    applied: int
    failed: int
    tokens: int


class Summary(NamedTuple):
    """Of the closed rounds."""

    rounds: int
    average_tokens: int
    last_tokens: int
    last_audit_tokens: int
    last_propose_tokens: int
    target: int


class Rounds:
    def __init__(self, ledger: Ledger, settings: RoundSettings, read_only: bool = False) -> None:
        self._ledger, self._settings, self._read_only = ledger, settings, read_only
        self._table, self._column = ledger.rounds, ledger.rounds.c

    def note_audit(self, text: str) -> None:
        """Count all that the reader was given. A read-only steward counts nothing."""
        with suppress(StorageError):  # On a full or read-only disk, the audit matters more than its cost.
            self._note(audit_calls=1, audit_tokens=estimate_tokens(text))

    def note_proposals(self, text: str, proposals: int, operations: int) -> None:
        self._note(
            propose_calls=1, propose_tokens=estimate_tokens(text), proposals=proposals, operations=operations
        )

    def note_outcomes(self, statuses: Sequence[str | None]) -> None:
        """They go to the last round that proposed anything, since a review often comes after its timeout."""
        column, queue = self._column, self._ledger.proposals
        proposing = (
            column.id == sa.select(sa.func.max(column.id)).where(column.proposals > 0).scalar_subquery()
        )
        added = {
            "applied": statuses.count("applied"),
            "failed": sum(map(statuses.count, ("failed", "stale"))),
        }
        with self._ledger.transaction() as db:
            db.execute(sa.update(self._table).where(proposing).values(self._plus(added)))
            of_this_round = (queue.c.status == "pending") & (queue.c.created >= column.started)
            self._close(db, "all-resolved", (column.proposals > 0) & ~sa.exists().where(of_this_round))

    def complete(self) -> None:
        with self._ledger.transaction() as db:
            self._close(db, "complete", sa.true())

    def list(self) -> list[Round]:
        """Newest first. Only the first can be open."""
        with self._ledger.transaction(writes=False) as db:
            rows = db.execute(sa.select(self._table).order_by(self._column.id.desc())).all()
        rounds = (Round(**row._asdict(), tokens=row.audit_tokens + row.propose_tokens) for row in rows)
        return [
            each._replace(ended=each.active, reason="timeout")
            if each.ended is None and each.active < now() - _IDLE
            else each
            for each in rounds
        ]

    def summary(self) -> Summary:
        target = self._settings.token_target
        if not (closed := [each for each in self.list() if each.reason]):
            return Summary(0, 0, 0, 0, 0, target)
        average, last = round(sum(each.tokens for each in closed) / len(closed)), closed[0]
        return Summary(len(closed), average, last.tokens, last.audit_tokens, last.propose_tokens, target)

    def _note(self, **added: int) -> None:
        if self._read_only:
            return
        with self._ledger.transaction() as db:
            self._close(db)
            current = sa.update(self._table).where(self._column.ended.is_(None))
            if not db.execute(current.values(active=now(), **self._plus(added))).rowcount:
                # The proposals that open a round were queued a moment before it.
                queued = sa.select(self._ledger.proposals.c.created).order_by(
                    self._ledger.proposals.c.id.desc()
                )
                started = min(db.scalars(queued.limit(added.get("proposals", 0))), default=now())
                db.execute(sa.insert(self._table).values(started=started, active=now(), **added))

    def _plus(self, added: dict[str, int]) -> dict[str, Any]:
        return {name: self._column[name] + amount for name, amount in added.items()}

    def _close(self, db: sa.Connection, reason: str | None = None, condition: Any = None) -> None:
        """An idle round closes as `timeout` whatever the reason given."""
        column = self._column
        current = sa.update(self._table).where(column.ended.is_(None))
        db.execute(current.where(column.active < now() - _IDLE).values(ended=column.active, reason="timeout"))
        if reason:
            db.execute(current.where(condition).values(ended=now(), reason=reason))
        closed = sa.select(column.id).where(column.ended.is_not(None)).order_by(column.id.desc())
        db.execute(sa.delete(self._table).where(column.id.in_(closed.offset(self._settings.keep))))
