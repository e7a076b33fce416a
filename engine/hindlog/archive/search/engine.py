"""Runs one search.

Candidates are ranked in pools of a fixed size, one pool after another, so a later page never changes
an earlier one and no filter is applied after a cut.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from hindlog.archive.filters import Filters
from hindlog.archive.search.candidates import POOL_SIZE, Candidates, stems_of
from hindlog.archive.search.hits import Hit, make_hit
from hindlog.archive.search.places import Place, count_copies, find_places, one_per_session
from hindlog.archive.search.ranking import Ranker
from hindlog.archive.texts import CALL, CLASS_MASK, readable, unpack
from hindlog.text.matching import Matcher, Span
from hindlog.text.query import Query, phrase_of
from hindlog.text.snippets import best_window, snippet, unfolded
from hindlog.text.tokens import fold

# How many texts are opened in search of punctuation that the index does not hold, as in `C++`.
_LITERAL_SCAN = 1500
_LOST_BY_CALLER = 1.6


class Text:
    def __init__(self, db: sqlite3.Connection, text_id: int, matcher: Matcher) -> None:
        (body,) = db.execute("SELECT body FROM texts WHERE id = ?", (text_id,)).fetchone()
        self.readable = readable(unpack(body), text_id & CLASS_MASK == CALL)
        self.folded = fold(self.readable)
        self.literals = matcher.literal_spans(self.folded)
        self._matcher = matcher

    @cached_property
    def occurrences(self) -> list[list[Span]]:
        return self._matcher.occurrences(self.folded)


class Found(NamedTuple):
    text: Text
    places: list[Place]
    partial: bool


class Ranked(NamedTuple):
    score: float
    place: Place
    found: Found


class Search:
    def __init__(self, db: sqlite3.Connection, query: Query, filters: Filters, by_session: bool) -> None:
        self._db, self._query, self._filters, self._by_session = db, query, filters, by_session
        self._matcher = Matcher(query, stems_of([word.text for word in query.words]))
        self._candidates = Candidates(db, query, filters)
        self._shown: set[int] = set()
        self._shown_texts: set[int] = set()
        self._own_session = filters.view and filters.view.own_session
        self.complete = True

    def ranked(self) -> Iterator[Ranked]:
        favoured = [*self._of_named_date(), *self._lost_by_caller()]
        found = self._stream(self._candidates, self._filters)
        ceiling = float("inf")
        while pool := [*favoured, *islice(found, POOL_SIZE)]:
            favoured = []
            for ranked in self._rank(pool):
                key = ranked.place.session_id if self._by_session else ranked.place.event_id
                if key not in self._shown and (
                    self._by_session or ranked.place.text_id not in self._shown_texts
                ):
                    self._shown.add(key)
                    self._shown_texts.add(ranked.place.text_id)
                    ceiling = min(ceiling, ranked.score)
                    yield ranked._replace(score=ceiling)

    def hit(self, ranked: Ranked) -> Hit:
        text, weights = ranked.found.text, self._candidates.weights
        literals = [[span] for span in text.literals]
        window = best_window(
            [*text.occurrences, *literals], [*weights, *[max(weights, default=1.0)] * len(literals)]
        )
        line = snippet(text.readable, unfolded(window, text.readable, text.folded))
        copies = count_copies(ranked.found.places)
        return make_hit(self._db, ranked.place, line, ranked.score, ranked.found.partial, copies)

    def _stream(self, candidates: Candidates, filters: Filters) -> Iterator[Found]:
        whole = self._literals_first(self._open(candidates.with_all_words(), filters, partial=False))
        return chain(whole, self._open(candidates.with_some_words(), filters, partial=True))

    def _of_named_date(self) -> list[Found]:
        """Texts from the date that the query names, or that spell it out, which rank alone could miss."""
        filters, date = self._filters, self._query.date
        if not date:
            return []
        start, end = date.period
        then = filters._replace(
            since=max(start, filters.since or start), until=min(end, filters.until or end)
        )
        spelled = self._candidates.within(filters).with_all_words(also=phrase_of(date.words))
        streams = (
            self._stream(self._candidates.within(then), then),
            self._open(spelled, filters, partial=False),
        )
        return [found for stream in streams for found in islice(stream, POOL_SIZE // 2)]

    def _lost_by_caller(self) -> list[Found]:
        filters, own = self._filters, self._own_session
        if (
            not own
            or filters.session_id not in (None, own)
            or "shadowed" not in (filters.surfaces or ["shadowed"])
        ):
            return []
        lost = filters._replace(session_id=own, surfaces=("shadowed",))
        return list(islice(self._stream(self._candidates.within(lost), lost), POOL_SIZE // 2))

    def _open(self, text_ids: Iterator[int], filters: Filters, partial: bool) -> Iterator[Found]:
        """The candidates that pass the filters and really hold what was quoted."""
        while batch := list(islice(text_ids, POOL_SIZE)):
            for text_id, places in find_places(self._db, batch, filters).items():
                if self._by_session and all(place.session_id in self._shown for place in places):
                    continue
                text = Text(self._db, text_id, self._matcher)
                if not self._matcher.holds_quotes(text.folded) or self._candidates.rejects(text.folded):
                    continue
                is_whole = not partial and self._matcher.holds_prefixes(text.folded)
                if is_whole or any(text.occurrences):
                    yield Found(text, places, not is_whole)

    def _literals_first(self, found: Iterator[Found]) -> Iterator[Found]:
        others = []
        for each in islice(found, _LITERAL_SCAN):
            if len(each.text.literals) == self._matcher.literal_count:
                yield each
            else:
                others.append(each)
        yield from others
        yield from found

    def _rank(self, pool: Iterable[Found]) -> list[Ranked]:
        ranked, ranker = [], Ranker(self._db, self._matcher, self._candidates)
        for found in pool:
            text = found.text
            for place in one_per_session(found.places) if self._by_session else found.places[:1]:
                score = ranker.score(place, text.folded, text.occurrences)
                if place.session_id == self._own_session and place.surface == "shadowed":
                    score *= _LOST_BY_CALLER
                tier = 0 if found.partial else 1 + (len(text.literals) == self._matcher.literal_count)
                ranked.append(Ranked(tier + score / (1 + score), place, found))
        return sorted(ranked, key=lambda each: (-each.score, -each.place.time))
