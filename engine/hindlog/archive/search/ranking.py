"""Scores one text in one place, from a few signals that each lie between 0 and about 1."""

import sqlite3
from bisect import bisect_left
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hindlog.archive.keys import session_range
from hindlog.archive.search.candidates import Candidates
from hindlog.archive.search.places import Place
from hindlog.archive.texts import CLASS_MASK, HIDDEN
from hindlog.text.matching import Matcher, Span
from hindlog.text.tokens import fold


class Signals(NamedTuple):
    bm25: float
    coverage: float  # The share of the query's words that the text holds, rare words counting more.
    closeness: float  # How many words that are neighbours in the query are near each other in the text.
    next_turns: float  # The coverage that the adjacent turns add.
    surroundings: float  # BM25 of the stretch of conversation around the text.
    title: float
    date: float


SIGNAL_WEIGHTS = Signals(
    bm25=1.0, coverage=0.75, closeness=0.5, next_turns=0.4, surroundings=0.75, title=0.3, date=0.75
)
KIND_WEIGHTS = {
    "prompt": 1.0,
    "reply": 1.0,
    "note": 1.0,
    "summary": 0.9,
    "reasoning": 0.8,
    "tool-call": 0.6,
    "tool-output": 0.55,
    "injected": 0.5,
    "system": 0.5,
}
_SATURATION = 1.2  # BM25's k1
_LENGTH_EFFECT = 0.4  # BM25's b
_USUAL_LENGTH = 400
_CLOSE_CHARACTERS = 30
_SURROUNDING_PARTS = 20
_DAY = 86_400_000
# People talk of a day's events on the days that follow.
_DATE_HALVES_AFTER = 4 * _DAY

_AROUND = (
    f"SELECT text_id FROM parts WHERE event_id BETWEEN ? AND ? AND text_id & {CLASS_MASK} != {HIDDEN}"
    f" ORDER BY event_id {{}} LIMIT {_SURROUNDING_PARTS}"
)


class Ranker:
    def __init__(self, db: sqlite3.Connection, matcher: Matcher, candidates: Candidates) -> None:
        self._db, self._matcher, self._candidates = db, matcher, candidates
        total = sum(candidates.weights)
        self._shares = [weight / total for weight in candidates.weights]
        self._title_coverage = cache(lambda title: self._coverage(matcher.occurrences(fold(title))))

    def score(self, place: Place, folded: str, occurrences: list[list[Span]]) -> float:
        signals = self.signals(place, folded, occurrences)
        weighted = sum(signal * weight for signal, weight in zip(signals, SIGNAL_WEIGHTS, strict=True))
        return (0.01 + weighted) * KIND_WEIGHTS[place.kind]

    def signals(self, place: Place, folded: str, occurrences: list[list[Span]]) -> Signals:
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(folded) / _USUAL_LENGTH)
        return Signals(
            self._bm25([len(spans) for spans in occurrences], damping),
            self._coverage(occurrences),
            self._closeness(occurrences),
            *self._context(place, occurrences),
            self._title_coverage(place.title) if place.title else 0.0,
            self._date(place.time, folded),
        )

    def _bm25(self, counts: list[int], damping: float) -> float:
        return sum(
            share * count / (count + damping) for share, count in zip(self._shares, counts, strict=True)
        )

    def _coverage(self, occurrences: list[list[Span]]) -> float:
        return sum(share for share, spans in zip(self._shares, occurrences, strict=True) if spans)

    def _closeness(self, occurrences: list[list[Span]]) -> float:
        closeness = 0.0
        for (first, share), (second, next_share) in pairwise(zip(occurrences, self._shares, strict=True)):
            if first and second:
                gap = min(_gap(span, second) for span in first)
                closeness += (share + next_share) / 2 / (1 + gap / _CLOSE_CHARACTERS)
        return closeness

    def _context(self, place: Place, occurrences: list[list[Span]]) -> tuple[float, float]:
        if len(self._candidates.postings) < 2:
            return 0.0, 0.0
        first, last = session_range(place.session_id)
        before = [id_ for (id_,) in self._db.execute(_AROUND.format("DESC"), (first, place.event_id - 1))]
        after = [id_ for (id_,) in self._db.execute(_AROUND.format("ASC"), (place.event_id + 1, last))]
        adjacent, around = {*before[:2], *after[:2]}, {*before, *after, place.text_id}
        postings = self._candidates.postings
        added = sum(
            share
            for share, spans, holders in zip(self._shares, occurrences, postings, strict=True)
            if not spans and not holders.isdisjoint(adjacent)
        )
        return added, self._bm25([len(around & holders) for holders in postings], _SATURATION / 2)

    def _date(self, time: int, folded: str) -> float:
        if not (date := self._matcher.query.date):
            return 0.0
        distance = max(0, 4 * (date.period[0] - time), time - date.period[1])
        return 1.0 if not distance or date.words in folded else 0.7 * 0.5 ** (distance / _DATE_HALVES_AFTER)


def _gap(span: Span, others: list[Span]) -> int:
    """The distance to the nearest of the others. The wrong order counts as further."""
    index = bisect_left(others, span)
    ahead = [max(0, others[index][0] - span[1] - 1)] if index < len(others) else []
    behind = [max(0, span[0] - others[index - 1][1]) + 10] if index else []
    return min(ahead + behind)
