"""Asks the index for the texts that are worth a closer look, the most promising first."""

import json
import math
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from copy import copy
from itertools import chain, zip_longest

from hindlog.archive.filters import Filters, part_conditions, session_conditions
from hindlog.archive.keys import within_session
from hindlog.archive.texts import CLASS_MASK, HIDDEN, KIND_CLASSES, SAID
from hindlog.text.matching import Matcher
from hindlog.text.query import Query, match_all, parse_query, with_versions
from hindlog.vocabulary import DSH_ONLY

_CLASS_WEIGHTS = (1.0, 0.75, 0.75, 0.7)

# BM25 costs thirty times as much as listing a match, so it is run on the newest so many at a time.
_SCORED_AT_ONCE = 1500
POOL_SIZE = 40
_LONGEST_POSTINGS = 6000
_RARE_POSTINGS = 500
_SELECTING_POSTINGS = 3000
# Filters that leave at most so many events are applied inside the index's query.
_NARROW_EVENTS = 60_000


class Scope:
    """What the filters say about texts, before any is placed."""

    def __init__(self, db: sqlite3.Connection, filters: Filters) -> None:
        self._db = db
        self.classes = {KIND_CLASSES[kind] for kind in filters.kinds} or set(range(HIDDEN))
        if {"tool-call", "tool-output"} & set(filters.kinds) and not filters.view:
            self.classes.add(HIDDEN)  # Hindlog's own calls and results.
        self.allowed = _narrowed(db, filters)
        withheld = [f'"{DSH_ONLY}"'] if filters.view and not filters.view.sees_dsh_only else []
        unwanted = [query for query in map(parse_query, (*filters.without, *withheld)) if query.groups]
        # The index cannot tell `C++` from `C`, so such words are looked for in the text itself.
        self._unwanted_literals = [Matcher(query, {}) for query in unwanted if _is_literal(query)]
        matches = (match_all(query.groups) for query in unwanted if not _is_literal(query))
        self.unwanted = " OR ".join(f"({match})" for match in matches if match)

    def rejects(self, folded: str) -> bool:
        return any(len(each.literal_spans(folded)) == each.literal_count for each in self._unwanted_literals)

    def unwanted_texts(self) -> set[int]:
        return set(self.matching(self.unwanted) if self.unwanted else ())

    def matching(self, match: str, limit: int = -1) -> list[int]:
        (listed,) = self._db.execute(
            "SELECT json_group_array(rowid) FROM"
            " (SELECT rowid FROM texts_fts WHERE texts_fts MATCH ? ORDER BY rowid DESC LIMIT ?)",
            (match, limit),
        ).fetchone()
        ids: list[int] = json.loads(listed)
        return ids


class Candidates(Scope):
    def __init__(self, db: sqlite3.Connection, query: Query, filters: Filters) -> None:
        super().__init__(db, filters)
        self._query = query
        self._is_filtered = filters != Filters()
        (last_id,) = db.execute("SELECT coalesce(max(id), 0) FROM texts").fetchone()
        self._last_id, self._text_count = last_id, last_id // (CLASS_MASK + 1)
        self.postings: list[set[int]] = []
        self.weights = [1.0] * len(query.words)
        self._seen: set[int] = set()
        if len(query.groups) > 1:  # Otherwise only partial hits need them.
            self._load_postings()

    def within(self, filters: Filters) -> "Candidates":
        """The same query under narrower filters."""
        narrower = copy(self)
        narrower.allowed, narrower._seen = _narrowed(self._db, filters), set()
        return narrower

    def _load_postings(self) -> None:
        """Learn which texts hold each word, and so how rare it is. Of a common word, only the newest."""
        limit = -1 if self._is_filtered else _LONGEST_POSTINGS
        self.weights.clear()  # In place, because the ranker and narrower copies hold these lists.
        for word in self._query.words:
            ids = self.matching(word.match, limit)
            if len(ids) < _RARE_POSTINGS and (wider := with_versions(word)) != word.match:
                ids = self.matching(wider, limit)
            frequency: float = len(ids)
            if len(ids) == limit:
                frequency = min(self._text_count, limit * self._last_id / (self._last_id - ids[-1] + 1))
            self.postings.append(set(ids))
            self.weights.append(math.log(1 + (self._text_count - frequency + 0.5) / (frequency + 0.5)))

    def with_all_words(self, also: str = "") -> Iterator[int]:
        match = " AND ".join(filter(None, [match_all(self._query.groups), also]))
        if self.unwanted:
            match = f"({match}) NOT ({self.unwanted})"
        # Texts that all fit into one pool need no order, and BM25 would take a second pass over the index.
        if self.allowed is None and len(few := self.matching(match, POOL_SIZE + 1)) <= POOL_SIZE:
            unseen = [id_ for id_ in few if id_ & CLASS_MASK in self.classes and id_ not in self._seen]
            self._seen.update(unseen)
            yield from unseen
            return
        lanes = {SAID: self._last_id, CLASS_MASK: self._last_id}
        while lanes:
            scored = self._newest(match, self.classes, lanes[CLASS_MASK])
            if len(scored) < _SCORED_AT_ONCE:
                lanes = {}
            else:
                lanes[CLASS_MASK] = scored[-1][0] - 1
                # Tool output would crowd out what was said, so that is looked for further back.
                if SAID in lanes and {SAID} < self.classes:
                    said = self._newest(match, {SAID}, min(lanes.values()))
                    lanes[SAID] = said[-1][0] - 1 if len(said) == _SCORED_AT_ONCE else 0
                    scored += said
            scored.sort(key=lambda row: row[1])
            spoken = [text_id for text_id, _ in scored if text_id & CLASS_MASK == SAID]
            other = [text_id for text_id, _ in scored if text_id & CLASS_MASK != SAID]
            for text_id in chain.from_iterable(zip_longest(spoken, other)):  # Each gets half of a pool.
                if text_id and text_id not in self._seen:
                    self._seen.add(text_id)
                    yield text_id

    def with_some_words(self) -> Iterator[int]:
        """The rest, by the weight of the words that each holds. Rare words select first."""
        query = self._query
        one_word = len(query.words) == 1 and match_all(query.groups) == f"({with_versions(query.words[0])})"
        if one_word or all(term.is_quoted for term in query.terms):
            return
        if not self.postings:
            self._load_postings()
        allowed = self.allowed
        if quoted := match_all([group for group in self._query.groups if all(t.is_quoted for t in group)]):
            holding = set(self.matching(quoted))
            allowed = holding if allowed is None else allowed & holding
        self._seen |= self.unwanted_texts()
        waiting = sorted(self.postings, key=len, reverse=True)
        if quoted and allowed is not None:
            waiting = [allowed]
        while waiting:
            chosen = set(waiting.pop())
            while waiting and len(chosen) + len(waiting[-1]) <= _SELECTING_POSTINGS:
                chosen |= waiting.pop()
            chosen = (chosen if allowed is None else chosen & allowed) - self._seen
            self._seen |= chosen
            scores = dict.fromkeys(sorted(chosen, reverse=True), 0.0)
            for postings, weight in zip(self.postings, self.weights, strict=True):
                for text_id in chosen & postings:
                    scores[text_id] += weight
            ranked = sorted(scores, key=lambda id_: -scores[id_] * _CLASS_WEIGHTS[id_ & CLASS_MASK])
            yield from (text_id for text_id in ranked if text_id & CLASS_MASK in self.classes)

    def _newest(self, match: str, classes: set[int], below: int) -> list[tuple[int, float]]:
        narrowing = "" if self.allowed is None else "AND +rowid IN (SELECT value FROM json_each(:allowed))"
        return self._db.execute(
            "SELECT rowid, bm25(texts_fts) FROM texts_fts WHERE texts_fts MATCH :match AND rowid <= :below"
            f" AND :classes >> (rowid & {CLASS_MASK}) & 1 {narrowing} ORDER BY rowid DESC"
            f" LIMIT {_SCORED_AT_ONCE}",
            {
                "match": match,
                "below": below,
                "classes": sum(1 << text_class for text_class in classes),
                "allowed": json.dumps(list(self.allowed or ())),
            },
        ).fetchall()


def _is_literal(query: Query) -> bool:
    return all(len(group) == 1 and group[0].literal for group in query.groups)


def _narrowed(db: sqlite3.Connection, filters: Filters) -> set[int] | None:
    """The texts that pass the filters, if those leave few enough sessions to list them quickly."""
    conditions, values = session_conditions(filters)
    if not values:
        return None
    (events,) = db.execute(f"SELECT total(length) FROM sessions s WHERE {conditions}", values).fetchone()
    if events > _NARROW_EVENTS:
        return None
    conditions, values = part_conditions(filters)
    (listed,) = db.execute(
        "SELECT json_group_array(p.text_id) FROM sessions s CROSS JOIN parts p ON"
        f" {within_session('p.event_id', 's.id')}"
        f" LEFT JOIN events e ON e.id = p.event_id WHERE {conditions}",
        values,
    ).fetchone()
    return set(json.loads(listed))


def stems_of(words: list[str]) -> dict[str, str]:
    """Ask FTS5's own stemmer, so that highlighting agrees with the index."""
    words = [word for word in words if word.isascii()]
    if not words:
        return {}
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            "CREATE VIRTUAL TABLE words USING fts5 (word, content='', columnsize=0, tokenize='porter ascii')"
        )
        db.execute("CREATE VIRTUAL TABLE stems USING fts5vocab (words, instance)")
        db.execute("INSERT INTO words (rowid, word) VALUES (1, ?)", (" ".join(words),))
        return {words[offset]: stem for stem, offset in db.execute("SELECT term, offset FROM stems")}
