"""Binds proposals to the exact entries that they name, and refuses a batch that could lose something."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cached_property
from pathlib import Path

from hindlog.errors import InputError
from hindlog.memory.documents import SEPARATOR, key_of
from hindlog.memory.entries import LIVE, Entry, replacement_text, split_head
from hindlog.memory.inputs import OperationInput, ProposalInput
from hindlog.memory.inventory import Inventory
from hindlog.memory.proposals import Operation, Survivor
from hindlog.text.placeholders import OPENING
from hindlog.text.tokens import fold

_MOST_SURVIVORS = 10


class Binder:
    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory

    def bind(self, proposal: ProposalInput) -> list[Operation]:
        entries = [self._find(op) for op in proposal.ops]
        touched = {(entry.file.path, entry.id) for entry in entries}
        if len(touched) < len(entries):
            raise InputError("it names one entry twice")
        return [self._operation(op, entry, touched) for op, entry in zip(proposal.ops, entries, strict=True)]

    def _find(self, op: OperationInput) -> Entry:
        inventory, wanted = self._inventory, key_of(op.id or op.match or "")
        files = [file for file in inventory.files if file.target == op.target]
        own = [file for file in files if inventory.is_own(file)]
        for file in own:
            inventory.require_readable(file)
        for searched in (own, files):
            entries = inventory.entries(searched)
            found = [entry for entry in entries if entry.id == wanted]
            # Text finds an entry of another project only if there is no doubt which project is meant.
            if not found and not op.id and (searched is own or not own):
                found = [entry for entry in entries if wanted in entry.text]
                whole = {(entry.file, entry.heading): entry for entry in found[::-1] if entry.text == wanted}
                found = list(whole.values()) or found
            if len(found) > 1:
                ids = ", ".join(entry.id for entry in found[:8])
                raise InputError(f"{len(found)} entries of `{op.target}` match; name one by its id: {ids}")
            if found:
                return found[0]
        raise InputError(
            f"no entry of `{op.target}` matches {wanted[:60]!r}; an audit of that track lists the ids"
        )

    def _operation(self, op: OperationInput, entry: Entry, touched: set[tuple[Path, str]]) -> Operation:
        if op.content is None:
            if op.op == "archive" and SEPARATOR.search(f"\n{entry.text}\n"):
                raise InputError("an entry with a line that is only `§` cannot be archived")
            survivors = self._survivors(entry, touched)
            return Operation(op.op, entry.file, entry.id, entry.text, None, survivors, heading=entry.heading)
        content = key_of(op.content)
        after = replacement_text(entry, content, str(date.today()))
        if OPENING in content:
            raise InputError("the replacement holds a secret's placeholder, which would overwrite the secret")
        if SEPARATOR.search(f"\n{content}\n") or SEPARATOR.search(f"\n{after}\n"):
            raise InputError("the replacement holds a line that is only `§`, which would split the entry")
        if not split_head(content)[1] or after == entry.text or "\0" in content:
            raise InputError("the replacement is empty, unchanged or not text")
        return Operation(op.op, entry.file, entry.id, entry.text, after, heading=entry.heading)

    def _survivors(self, entry: Entry, touched: set[tuple[Path, str]]) -> tuple[Survivor, ...]:
        """Live entries that say the same. The reviewer lets this one go because they stay."""
        gist = _gist(entry)
        return tuple(
            Survivor(other.file, other.id, other.text)
            for other, others_gist in self._live
            if gist.strip()
            and gist in others_gist
            and other.file.store == entry.file.store
            and other.file.project in (None, entry.file.project)
            and (other.file.path, other.id) not in touched
        )[:_MOST_SURVIVORS]

    @cached_property
    def _live(self) -> list[tuple[Entry, str]]:
        inventory = self._inventory
        return [
            (entry, _gist(entry)) for entry in inventory.entries(f for f in inventory.files if f.role == LIVE)
        ]


def _gist(entry: Entry) -> str:
    return " " + " ".join(re.findall(r"[a-z0-9]+|\w", fold(entry.body))) + " "


def check_overlaps(queued: dict[str, Sequence[Operation]], added: dict[str, Sequence[Operation]]) -> None:
    """No two proposals may change one entry, or each take away the entry that the other counts on."""
    changed_by = {(op.file.path, op.entry_id): name for name, ops in queued.items() for op in ops}
    for name, ops in added.items():
        for op in ops:
            if (other := changed_by.setdefault((op.file.path, op.entry_id), name)) != name:
                how = (
                    "repeats"
                    if [each[:5] for each in ops] == [each[:5] for each in (queued | added)[other]]
                    else "overlaps"
                )
                raise InputError(f"{name} {how} {other}: both change the entry {op.entry_id}")
    for name, ops in (queued | added).items():
        for op in ops:
            takers = [changed_by.get((survivor.file.path, survivor.entry_id)) for survivor in op.survivors]
            if takers and all(takers) and added.keys() & {name, *takers}:
                raise InputError(
                    f"{name} drops {op.entry_id} because {op.survivors[0].entry_id} says the"
                    f" same, but {takers[0]}"
                    " changes that one too; put both in one proposal"
                )
