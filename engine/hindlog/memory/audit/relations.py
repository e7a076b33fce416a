"""How two similar statements stand to each other."""

from difflib import SequenceMatcher
from typing import NamedTuple

from hindlog.memory.audit.coverage import (
    differing_middles,
    is_exchange,
    is_restated,
    leftover,
    nearest_clauses,
)
from hindlog.memory.audit.lexicon import NOT, OPPOSITES
from hindlog.memory.audit.wording import (
    PLACES,
    Wording,
    Words,
    canonical,
    facts_of,
    is_chinese,
    is_value,
    likeness,
)

KINDS = ("contradiction", "superseded", "duplicate", "contained", "related")
_SAME_TOPIC = 0.3
_SAME_STATEMENT = 0.5
_SAME_CLAUSE = 0.7
_LONGEST_VALUE = 3  # In words; Chinese gets twice as many characters.
_LONGEST_SUBJECT = 4
_LONGEST_COMPARED = 300
_OPPOSITES = {(canonical(a), canonical(b)) for pair in OPPOSITES for a, b in (pair, pair[::-1])}


class Relation(NamedTuple):
    kind: str
    why: str


class _Change(NamedTuple):
    at: int
    old: Words
    new: Words


def relate(older: Wording, newer: Wording) -> Relation | None:
    """None if they have little in common, or speak of different things."""
    if older.words == newer.words or (older.facts == newer.facts and _clauses(older) == _clauses(newer)):
        return Relation("duplicate", "same wording")
    if min(len(older.terms), len(newer.terms)) > 1:
        if is_restated(older, newer):
            return Relation("contained", "the second says all that the first does")
        if is_restated(newer, older):
            return Relation("contained", "the first says all that the second does")
    alike = likeness(older.terms, newer.terms)
    if alike < _SAME_TOPIC:
        return None
    changes = _changes(older.words, newer.words)
    swaps = [change for change in changes if change.old and change.new]
    is_turned = is_exchange(older.words, newer.words)
    is_opposite = any((a, b) in _OPPOSITES for swap in swaps for a in swap.old[:4] for b in swap.new[:4])
    if newer.tells_of_change and not older.tells_of_change and not _opens_differently(older, newer, swaps):
        return Relation("superseded", "the second tells of a change")
    if not is_turned and _has_other_subject(older, swaps):
        # "Tabs are used" against "Spaces are used" reads like two subjects, so a person should look.
        is_unsure = len(changes) == 1 and not _names_a_place(older, swaps[0])
        return Relation("related", "the same is said of something else") if is_unsure else None
    if _is_negated(older, newer):
        return Relation("contradiction", "one denies what the other says")
    if is_turned or (is_opposite and alike >= _SAME_STATEMENT):
        return Relation("contradiction", "opposite meanings")
    if not swaps or older.facts == newer.facts:
        first, second = not leftover(older, [newer]), not leftover(newer, [older])
        if first and second and not swaps:
            return Relation("duplicate", "reworded")
        if first != second and alike >= _SAME_STATEMENT:
            return Relation("contained", f"the {'second' if first else 'first'} adds to the other")
    if _has_other_value(older, changes, swaps, alike):
        return Relation("contradiction", "a value differs")
    return Relation("related", "similar wording") if alike >= _SAME_STATEMENT else None


def _clauses(text: Wording) -> set[Words]:
    """Clauses may be reordered only within one sentence's worth: more could pair up differently."""
    clauses = [words for _, words in text.clauses]
    return set(clauses) if len(clauses) <= 2 and min(map(len, clauses), default=0) > 2 else {text.words}


def _changes(old: Words, new: Words) -> list[_Change]:
    start, old, new = differing_middles(old, new)
    if set(old).isdisjoint(new) or max(len(old), len(new)) > _LONGEST_COMPARED:
        return [_Change(start, old, new)]
    if len(old) == len(new) and all(
        a == b or (a not in new and b not in old) for a, b in zip(old, new, strict=True)
    ):
        # Words swapped in place, which is common and needs no search.
        changes: list[_Change] = []
        for at, (a, b) in enumerate(zip(old, new, strict=True), start):
            if a != b:
                joins = changes and changes[-1].at + len(changes[-1].old) == at
                last = changes.pop() if joins else _Change(at, (), ())
                changes.append(_Change(last.at, (*last.old, a), (*last.new, b)))
        return changes
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [_Change(start + i, old[i:j], new[k:m]) for step, i, j, k, m in steps if step != "equal"]


def _names_a_place(text: Wording, swap: _Change) -> bool:
    end = swap.at + len(swap.old)
    return not PLACES.isdisjoint(text.words[max(swap.at - 1, 0) : swap.at] + text.words[end : end + 1])


def _opens_differently(older: Wording, newer: Wording, swaps: list[_Change]) -> bool:
    """Words that tell of a change also displace others, so only a swapped name counts here."""
    first = swaps[:1]
    return any(
        len(swap.old) == len(swap.new) and not Wording(" ".join(swap.new)).tells_of_change for swap in first
    ) and _has_other_subject(older, first)


def _has_other_subject(text: Wording, swaps: list[_Change]) -> bool:
    swaps = [
        swap
        for swap in swaps
        if NOT not in swap.old + swap.new and (swap.old[0], swap.new[0]) not in _OPPOSITES
    ]
    if not swaps:
        return False
    if len(swaps) > 1 and any(_names_a_place(text, swap) for swap in swaps):
        return True
    first = swaps[0]
    is_number = first.old[0][0].isdigit() or (is_value(first.old[0]) and is_chinese(first.old[0]))
    if is_number and not _names_a_place(text, first):
        return False
    if text.subject_length is None:
        return first.at == 0 or (first.at < 3 and (len(swaps) > 1 or _names_a_place(text, first)))
    # A verb that comes late is probably not the first: that one is not in the lexicon.
    return first.at < min(text.subject_length, _LONGEST_SUBJECT * (2 if is_chinese(text.words[0]) else 1))


def _is_negated(a: Wording, b: Wording) -> bool:
    if NOT not in a.facts and NOT not in b.facts:
        return False
    others = [words for _, words in b.clauses[:20]]
    for _, words in a.clauses[:20]:
        nearest, facts = nearest_clauses(words, others), facts_of(words) - {NOT}
        is_denied = nearest and all((NOT in clause) != (NOT in words) for clause in nearest)
        if is_denied and len(facts) > 1 and likeness(facts, facts_of(nearest[0]) - {NOT}) >= _SAME_CLAUSE:
            return True
    return False


def _has_other_value(text: Wording, changes: list[_Change], swaps: list[_Change], alike: float) -> bool:
    """Numbers differ, or one short stretch does in an otherwise equal sentence."""
    if not swaps:
        return False
    if all(any(map(is_value, swap.old)) and any(map(is_value, swap.new)) for swap in swaps):
        return alike >= _SAME_STATEMENT or len(changes) == len(swaps)
    _, old, new = swaps[0]
    longest = _LONGEST_VALUE * (2 if is_chinese(old[0]) else 1)
    is_short = max(len(old), len(new)) <= longest and 2 * len(old) <= len(text.words)
    return len(changes) == 1 and is_short and bool(facts_of(old) and facts_of(new))
