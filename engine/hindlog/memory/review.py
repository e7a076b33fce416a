"""What a reviewer is shown, in a terminal or on a page. Secrets are masked here, before any comparing."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from hindlog.memory.audit.coverage import uncovered
from hindlog.memory.diffs import Span, diff
from hindlog.memory.entries import Entry, MemoryFile, limiting_tags, split_head
from hindlog.memory.history import Removed, holding_words
from hindlog.memory.pending import age_in_days
from hindlog.memory.proposals import Operation, Proposal, Survivor
from hindlog.text.placeholders import PLACEHOLDER
from hindlog.text.redaction import redact

Shown = Callable[[str], str]


class Listed(NamedTuple):
    id: str
    status: str
    summary: str
    source: str
    created: int
    age_days: int
    operations: int
    kinds: list[str]
    targets: list[str]
    error: str | None
    automatic: bool


class Staying(NamedTuple):
    entry_id: str
    target: str
    text: str


class Change(NamedTuple):
    op: str
    target: str
    file: str
    project: str | None
    entry_id: str
    before: str
    after: str | None
    diff: list[Span]
    survivors: list[Staying]
    dropped_facts: list[str]
    dropped_tags: list[str]
    new_limits: list[str]  # Tags, or a project, that would keep this entry's facts from some readers.
    found: str | None  # For a stale proposal: what the entry says now, or "" if it is gone.
    found_diff: list[Span]
    heading: str


class Review(NamedTuple):
    id: str
    status: str
    summary: str
    reason: str | None
    source: str
    created: int
    error: str | None
    slim: bool  # Its texts are no longer kept.
    ops: list[Change]


def listed(proposal: Proposal) -> Listed:
    return Listed(
        proposal.id,
        proposal.status,
        redact(proposal.summary),
        proposal.source,
        proposal.created,
        age_in_days(proposal.created),
        len(proposal.ops),
        list(dict.fromkeys(op.op for op in proposal.ops)),
        list(dict.fromkeys(op.file.target for op in proposal.ops)),
        proposal.error,
        proposal.automatic,
    )


def masked_removed(entries: Iterable[Removed], words: str) -> list[Removed]:
    """The words are looked for again after masking, or a search could spell out a secret."""
    masked = (each._replace(text=redact(each.text), reason=redact(each.reason)) for each in entries)
    return holding_words(masked, words)


def review(proposal: Proposal, reveal: bool = False) -> Review:
    shown: Shown = str if reveal else redact
    replacements = [Survivor(op.file, op.entry_id, op.after) for op in proposal.ops if op.after]
    return Review(
        proposal.id,
        proposal.status,
        shown(proposal.summary),
        proposal.reason and shown(proposal.reason),
        proposal.source,
        proposal.created,
        proposal.error,
        proposal.slim,
        [_change(op, replacements, proposal.status == "stale", shown) for op in proposal.ops],
    )


def _change(op: Operation, replacements: list[Survivor], is_stale: bool, shown: Shown) -> Change:
    before, after = shown(op.before), op.after and shown(op.after)
    found = shown(op.found) if is_stale and op.found is not None else None
    heirs = _heirs(op, [*op.survivors, *replacements])
    return Change(
        op.op,
        op.file.target,
        str(op.file.path),
        op.file.project,
        op.entry_id,
        before,
        after,
        diff(before, after or ""),
        [Staying(each.entry_id, each.file.target, shown(each.text)) for each in op.survivors],
        _dropped_facts(op, heirs, shown),
        _dropped_tags(before, [shown(each.text) for each in heirs]),
        sorted({shown(limit) for each in heirs for limit in _new_limits(op, each)}),
        found,
        diff(before, found) if found else [],
        shown(op.heading),
    )


def _body(file: MemoryFile, text: str) -> str:
    return Entry("", file, 0, text, range(0)).body


def _heirs(op: Operation, holders: list[Survivor]) -> list[Survivor]:
    """The entries that carry this one's facts on: its own replacement, then the least limited first."""
    body = _body(op.file, op.before)
    heirs = [Survivor(op.file, op.entry_id, op.after)] if op.after else []
    bodies = [_body(each.file, each.text) for each in heirs]
    missing = uncovered(body, bodies)
    for holder in sorted(holders, key=lambda each: len(_new_limits(op, each))):
        if not missing:
            break
        offered = _body(holder.file, holder.text)
        if len(rest := uncovered(body, [*bodies, offered])) < len(missing):
            heirs.append(holder)
            bodies.append(offered)
            missing = rest
    return heirs


def _dropped_facts(op: Operation, heirs: list[Survivor], shown: Shown) -> list[str]:
    def dropped(form: Shown) -> list[str]:
        bodies = [_body(each.file, form(each.text)) for each in heirs]
        return uncovered(_body(op.file, form(op.before)), bodies)

    facts = dropped(shown)
    # Two different secrets look alike once they are masked.
    secrets = [each for each in PLACEHOLDER.findall(shown(op.before)) if each not in " ".join(facts)]
    return facts + secrets if secrets and len(dropped(str)) > len(facts) else facts


def _dropped_tags(text: str, heirs: list[str]) -> list[str]:
    """A limit is lost if any heir lacks it; a summary only if all do."""
    limits = [tag for tag in limiting_tags(text) if any(tag not in heir for heir in heirs or [""])]
    summaries = [tag for tag in split_head(text)[0] if tag.startswith("[summary:")]
    return [*dict.fromkeys(limits), *(tag for tag in summaries if all(tag not in heir for heir in heirs))]


def _new_limits(op: Operation, heir: Survivor) -> list[str]:
    limits = [tag for tag in limiting_tags(heir.text) if tag not in op.before]
    if heir.file.project not in (None, op.file.project):
        limits.append(f"[project:{heir.file.project}]")
    return limits
