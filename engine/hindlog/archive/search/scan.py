"""Searches the stored texts themselves, for regular expressions and for punctuation, which has no index."""

import json
import math
import re
import sqlite3
import time
from collections.abc import Iterator

import regex

from hindlog.archive.filters import Filters
from hindlog.archive.search.candidates import Scope
from hindlog.archive.search.hits import Hit, make_hit
from hindlog.archive.search.places import Place, count_copies, find_places, one_per_session
from hindlog.archive.texts import CALL, CLASS_MASK, SAID, bulk_unpacker, readable
from hindlog.errors import InputError
from hindlog.text.snippets import Snippet, snippet
from hindlog.text.tokens import fold

TIME_LIMIT_SECONDS = 5.0
_MOST_REPEATS = 100_000

Match = tuple[Place, Snippet, int]


class Scan:
    """What was said comes first, then tool calls and output; within each, the newest."""

    def __init__(self, db: sqlite3.Connection, pattern: str, filters: Filters, by_session: bool) -> None:
        self._db, self._filters, self._by_session = db, filters, by_session
        self._pattern = _compile(pattern)
        self._scope = Scope(db, filters)
        self.complete = True

    def ranked(self) -> Iterator[Match]:
        deadline = time.monotonic() + TIME_LIMIT_SECONDS
        shown: set[int] = set()
        unpack = bulk_unpacker()
        for text_id, body in self._texts():
            text = readable(unpack(body), text_id & CLASS_MASK == CALL)
            try:
                if (remaining := deadline - time.monotonic()) <= 0:
                    raise TimeoutError
                found = self._pattern.search(text, timeout=remaining)
            except TimeoutError:
                self.complete = False
                return
            if not found or self._scope.rejects(fold(text)):
                continue
            places = find_places(self._db, [text_id], self._filters).get(text_id, [])
            for place in one_per_session(places) if self._by_session else places[:1]:
                key = place.session_id if self._by_session else place.event_id
                if key not in shown:
                    shown.add(key)
                    yield place, snippet(text, [found.span()]), count_copies(places)

    def hit(self, match: Match) -> Hit:
        place, line, copies = match
        return make_hit(self._db, place, line, 1.0, False, copies)

    def _texts(self) -> Iterator[tuple[int, str | bytes]]:
        scope = self._scope
        unwanted = scope.unwanted_texts()
        narrowing = "" if scope.allowed is None else "AND id IN (SELECT value FROM json_each(:allowed))"
        for classes in filter(None, (scope.classes & {SAID}, scope.classes - {SAID})):
            rows = self._db.execute(
                f"SELECT id, body FROM texts WHERE :classes >> (id & {CLASS_MASK}) & 1"
                f" {narrowing} ORDER BY id DESC",
                {
                    "classes": sum(1 << each for each in classes),
                    "allowed": json.dumps(list(scope.allowed or ())),
                },
            )
            yield from (row for row in rows if row[0] not in unwanted)


def _compile(pattern: str) -> "regex.Pattern[str]":
    # Compiling unrolls counted repeats, and has no time limit.
    counts = [max(1, int(count[:9])) for count in re.findall(r"\{(\d+)", pattern)]
    if (math.prod(counts) if re.search(r"\}[^(]*\)[?+*]?\{", pattern) else sum(counts)) > _MOST_REPEATS:
        raise InputError(f"The regular expression repeats more than the limit of {_MOST_REPEATS:,} times.")
    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise InputError(f"That is not a valid regular expression: {error}.") from error
