"""The queue of proposals: submitting, deciding, undoing, and its history."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from hindlog.config import MemorySettings
from hindlog.database import BUSY_SECONDS, file_lock
from hindlog.errors import HindlogError, InputError
from hindlog.memory import applying, history, journal, proposals
from hindlog.memory.checking import Binder, check_overlaps
from hindlog.memory.inputs import Batch
from hindlog.memory.inventory import Inventory
from hindlog.memory.ledger import Ledger
from hindlog.memory.proposals import Operation, Proposal
from hindlog.memory.rounds import Rounds

_MOST_AUTOMATIC = 5


class Outcome(NamedTuple):
    id: str
    ok: bool
    status: str | None
    message: str


class Submission(NamedTuple):
    ids: list[str]
    automatic: list[Outcome]


class Queue:
    def __init__(self, ledger: Ledger, home: Path, settings: MemorySettings) -> None:
        self._ledger, self._home, self._settings = ledger, home, settings
        self._rounds = Rounds(ledger, settings.rounds)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """One process at a time changes the queue, and first clears up after any that was killed."""
        with file_lock(self._home / "steward.lock", BUSY_SECONDS):
            journal.recover(self._ledger)
            yield
            with self._ledger.transaction() as db:
                history.retain(self._ledger, db, self._settings.history)
                removed = history.removed(self._ledger, db)
            history.publish_removed(removed, self._home)

    def proposals(self, statuses: Iterable[str] = ()) -> list[Proposal]:
        conditions = [self._ledger.proposals.c.status.in_(wanted)] if (wanted := list(statuses)) else []
        with self._ledger.transaction(writes=False) as db:
            return proposals.load(self._ledger, db, *conditions)

    def proposal(self, proposal_id: str) -> Proposal:
        with self._ledger.transaction(writes=False) as db:
            return proposals.load_one(self._ledger, db, proposal_id)

    def submit(self, batch: Batch, inventory: Inventory, source: str, session: str | None) -> Submission:
        """Queue the whole batch or none of it."""
        binder, bound = Binder(inventory), {}
        for number, proposal in enumerate(batch.proposals, 1):
            try:
                bound[f"proposal {number}"] = binder.bind(proposal)
            except InputError as error:
                raise InputError(f"Nothing was queued. Proposal {number}: {error}.") from error
        columns = {
            "source": source,
            "session": session,
            "project": inventory.project and str(inventory.project),
        }
        with self.exclusive():
            self._check_overlaps(bound)
            with self._ledger.transaction() as db:
                ids = [
                    proposals.insert(
                        self._ledger, db, ops, summary=each.summary, reason=each.reason, **columns
                    )
                    for each, ops in zip(batch.proposals, bound.values(), strict=True)
                ]
            written = batch.model_dump_json(exclude_none=True)
            self._rounds.note_proposals(written, len(ids), sum(map(len, bound.values())))
        trusted = [id_ for id_, ops in zip(ids, bound.values(), strict=True) if self._is_trusted(source, ops)]
        return Submission(ids, self.approve(trusted[:_MOST_AUTOMATIC], automatic=True) if trusted else [])

    def approve(self, ids: Iterable[str], automatic: bool = False) -> list[Outcome]:
        return self._each(ids, "applied", lambda proposal: applying.apply(self._ledger, proposal, automatic))

    def undo(self, ids: Iterable[str]) -> list[Outcome]:
        return self._each(ids, "undone", lambda proposal: applying.undo(self._ledger, proposal))

    def reject(self, ids: Iterable[str]) -> list[Outcome]:
        return self._each(ids, "rejected", lambda proposal: self._set_status(proposal, "rejected"))

    def restore(self, ids: Iterable[str]) -> list[Outcome]:
        """A stale proposal stays bound to the text that it was made for."""

        def requeue(proposal: Proposal) -> None:
            proposals.require(proposal, "pending")
            self._check_overlaps({proposal.id: proposal.ops})
            self._set_status(proposal, "pending")

        return self._each(ids, "pending", requeue)

    def _each(self, ids: Iterable[str], wanted: str, act: Callable[[Proposal], None]) -> list[Outcome]:
        """One failure does not stop the rest."""
        outcomes, reached = [], []
        with self.exclusive():
            for proposal_id in dict.fromkeys(ids):
                status = None
                try:
                    journal.recover(self._ledger)
                    status = (proposal := self.proposal(proposal_id)).status
                    act(proposal)
                    done = self.proposal(proposal_id)
                    reached.append(done.status)
                    outcomes.append(
                        Outcome(done.id, done.status == wanted, done.status, done.error or done.status)
                    )
                except HindlogError as error:
                    outcomes.append(Outcome(proposal_id, False, status, str(error)))
            self._rounds.note_outcomes(reached)
        return outcomes

    def _set_status(self, proposal: Proposal, status: str) -> None:
        with self._ledger.transaction() as db:
            proposals.set_status(self._ledger, db, proposal, status)

    def _check_overlaps(self, added: dict[str, Any]) -> None:
        try:
            check_overlaps({proposal.id: proposal.ops for proposal in self.proposals(["pending"])}, added)
        except InputError as error:
            raise InputError(f"Nothing was queued: {error}.") from error

    def _is_trusted(self, source: str, ops: list[Operation]) -> bool:
        """Whether a rule that the user turned on approves this."""
        kinds, rule = {op.op for op in ops}, self._settings.auto_approve
        if self._settings.manual:
            return False
        if rule == "all":
            return "purge" not in kinds
        return rule == "deterministic" and source == "scan" and kinds == {"archive"}
