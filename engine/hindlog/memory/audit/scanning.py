"""Queues the archiving of redundant entries."""

from typing import TYPE_CHECKING, Any, NamedTuple

from hindlog.errors import InputError
from hindlog.memory.audit.redundancy import redundant
from hindlog.memory.entries import Entry
from hindlog.memory.inputs import MAX_PROPOSALS
from hindlog.memory.queue import Outcome, Submission

if TYPE_CHECKING:
    from hindlog.memory.facade import Steward

_MOST_PENDING = 200


class Scan(NamedTuple):
    ids: list[str]
    automatic: list[Outcome]
    skipped: int  # Redundant, but queued already, declined before, or waiting for other proposals.
    problems: list[str]


def scan(steward: "Steward") -> Scan:
    inventory, proposals = steward.inventory(), steward.proposals()
    pairs = list(redundant(inventory))
    pending = [each for each in proposals if each.status == "pending"]
    changing = {op.entry_id for each in pending for op in each.ops}
    declined = {op.entry_id for each in proposals if each.status != "applied" for op in each.ops}
    # The event log outlives the proposals themselves.
    refused = {event.summary for event in steward.history() if event.status in ("rejected", "undone")}
    wanted = [
        _proposal(entry, survivor)
        for entry, survivor in pairs
        if entry.id not in declined and survivor.id not in changing and _summary(entry) not in refused
    ][: max(_MOST_PENDING - len(pending), 0)]
    done = [
        submission
        for start in range(0, len(wanted), MAX_PROPOSALS)
        for submission in _submit(steward, wanted[start : start + MAX_PROPOSALS])
    ]
    ids = [id_ for each in done for id_ in each.ids]
    automatic = [outcome for each in done for outcome in each.automatic]
    return Scan(ids, automatic, len(pairs) - len(ids), list(inventory.problems.values()))


def _summary(entry: Entry) -> str:
    return f"Archive the duplicate {entry.id}"


def _proposal(entry: Entry, survivor: Entry) -> dict[str, Any]:
    return {
        "summary": _summary(entry),
        "reason": f"Entry {survivor.id} says the same and stays.",
        "ops": [{"op": "archive", "target": entry.file.target, "id": entry.id}],
    }


def _submit(steward: "Steward", batch: list[dict[str, Any]]) -> list[Submission]:
    """A batch is refused whole, so one that clashes with the queue is offered again one by one."""
    try:
        return [steward.propose(batch, source="scan")]
    except InputError:
        return [done for each in batch for done in _submit(steward, [each])] if len(batch) > 1 else []
