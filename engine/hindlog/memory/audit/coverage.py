"""Whether what one text says is also said by others."""

from collections.abc import Sequence

from hindlog.memory.audit.lexicon import NOT
from hindlog.memory.audit.wording import Wording, Words, facts_of, is_chinese, is_value
from hindlog.memory.entries import split_head


def uncovered(text: str, by: Sequence[str]) -> list[str]:
    """The clauses of `text`, as written, that hold a fact found in none of `by`. Head tags are no facts."""
    return leftover(Wording(split_head(text)[1]), [Wording(split_head(each)[1]) for each in by])


def leftover(text: Wording, by: Sequence[Wording]) -> list[str]:
    known = frozenset[str]().union(*(each.facts | each.terms for each in by))
    clauses = [words for each in by for _, words in each.clauses]
    return [
        written
        for written, words in text.clauses
        if not _is_list_number(written)
        and facts_of(words)
        and (_has_new_word(words, known) or not _agrees(words, clauses))
    ]


def is_restated(text: Wording, by: Wording) -> bool:
    """Whether `by` holds every clause word for word and in order, with nothing that turns one round."""
    if not text.words or not text.facts <= by.facts:
        return False
    if text.words == by.words and NOT not in text.facts:
        return True
    if by.tells_of_change and not text.tells_of_change:
        return False
    place = _joined(by.words)
    negated = [NOT in words for _, words in by.clauses for _ in words]
    if len(negated) != len(by.words):
        return False
    at = 0
    for _, words in text.clauses:
        if (found := place.find(_joined(words), at)) < 0:
            return False
        start = place.count(" ", 0, found)
        # "On staging, use 1. On live, use 2" does not say "On staging, use 2".
        is_parallel = at and facts_of(words) & set(place[at:found].split()) - {NOT}
        if is_parallel or any(negated[start : start + len(words)]) != (NOT in words):
            return False
        at = found + len(_joined(words)) - 1
    return True


def differing_middles(a: Words, b: Words) -> tuple[int, Words, Words]:
    """Where the two part, and what each says until they agree for good."""
    start, tail, shorter = 0, 0, min(len(a), len(b))
    while start < shorter and a[start] == b[start]:
        start += 1
    while tail < shorter - start and a[-1 - tail] == b[-1 - tail]:
        tail += 1
    return start, a[start : len(a) - tail], b[start : len(b) - tail]


def is_exchange(a: Words, b: Words) -> bool:
    """The same words changed places, as in "tabs over spaces". One phrase that only moved is no exchange."""
    if (facts := facts_of(a)) != facts_of(b):
        return False
    if len(a) != len(b):
        a, b = (tuple(word for word in each if word in facts) for each in (a, b))
    _, a, b = differing_middles(a, b)
    if not a or sorted(a) != sorted(b):
        return False
    return len(a) == 2 or sum(map(is_value, a)) > 1 or _joined(b) not in _joined(a + a)


def nearest_clauses(words: Words, clauses: Sequence[Words]) -> list[Words]:
    wanted = facts_of(words) - {NOT}
    shared = [len(wanted.intersection(clause)) for clause in clauses]
    most = max(shared, default=0)
    return [clause for clause, count in zip(clauses, shared, strict=True) if count == most]


def _joined(words: Words) -> str:
    return f" {' '.join(words)} "


def _is_list_number(written: str) -> bool:
    return len(written) < 4 and written.endswith(".") and written[:-1].isdigit()


def _has_new_word(words: Words, known: frozenset[str]) -> bool:
    """A Chinese character is known only beside one of its neighbours: alone it is in many words."""
    facts = facts_of(words)
    if not facts <= known:
        return True
    words = tuple(word for word in words if word != NOT)
    for index, word in enumerate(words):
        if word in facts and len(word) == 1 and is_chinese(word):
            pairs = [words[start : start + 2] for start in (index - 1, index) if 0 <= start < len(words) - 1]
            chinese = ["".join(pair) for pair in pairs if all(map(is_chinese, pair))]
            if chinese and known.isdisjoint(chinese):
                return True
    return False


def _agrees(words: Words, clauses: Sequence[Words]) -> bool:
    """The words are all known, but may belong to other statements there."""
    values = set(filter(is_value, words))
    nearest = nearest_clauses(tuple(word for word in words if word not in values) or words, clauses)
    for clause in nearest:
        others = set(filter(is_value, clause))
        is_swapped = (values - others and others - values) or is_exchange(words, clause)
        if (NOT in clause) == (NOT in words) and not is_swapped:
            return True
    return False
