"""Scores one text in one place."""

import sqlite3

from hindlog.archive.search.candidates import Candidates
from hindlog.archive.search.places import Place
from hindlog.text.matching import Matcher, Span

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
_USUAL_LENGTH = 600


class Ranker:
    def __init__(self, db: sqlite3.Connection, matcher: Matcher, candidates: Candidates) -> None:
        self._db, self._matcher, self._candidates = db, matcher, candidates

    def score(self, place: Place, folded: str, occurrences: list[list[Span]]) -> float:
        weights = self._candidates.weights
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(folded) / _USUAL_LENGTH)
        score = sum(
            weight * len(spans) * (_SATURATION + 1) / (len(spans) + damping)
            for weight, spans in zip(weights, occurrences, strict=True)
        )
        return (1e-3 + score) / (sum(weights) or 1) * KIND_WEIGHTS[place.kind]
