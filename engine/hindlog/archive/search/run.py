"""From what was typed to a page of hits, or to the reason why there are none."""

import re
import sqlite3
from collections.abc import Iterator
from datetime import date
from functools import partial
from itertools import islice
from typing import Any, NamedTuple, Protocol

from hindlog.archive.filters import Filters
from hindlog.archive.search.engine import Search
from hindlog.archive.search.hits import Hit, SearchResult
from hindlog.errors import InputError
from hindlog.text.query import MAX_QUERY_CHARACTERS, match_all, parse_query

_OPTION_NAMES = {
    "surfaces": "--surface",
    "kinds": "--kind",
    "agents": "--agent",
    "session_id": "--session",
    "folders": "--project",
    "since": "--since",
    "until": "--until",
    "without": "--not",
}


class Asked(NamedTuple):
    text: str
    filters: Filters
    regex: bool = False
    by_session: bool = False
    explains: bool = True  # Whether to find out why there are no hits.


class _Finder(Protocol):
    complete: bool

    def ranked(self) -> Iterator[Any]: ...

    def hit(self, ranked: Any, /) -> Hit: ...


def run_search(db: sqlite3.Connection, asked: Asked, limit: int, offset: int) -> SearchResult:
    if len(asked.text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"The query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters.")
    finder = _finder(db, asked)
    if not finder:
        return SearchResult([], note="The query is empty.")
    page = list(islice(finder.ranked(), offset, offset + limit + 1))
    note = None
    if not finder.complete:
        note = (
            "The scan reached its time limit before the end. Narrow it with --session, --project or --since."
        )
    elif asked.explains and not page and not offset:
        note = _why_nothing(db, asked, is_scan=not isinstance(finder, Search))
    return SearchResult(
        [finder.hit(ranked) for ranked in page[:limit]], finder.complete, len(page) > limit, note
    )


def _finder(db: sqlite3.Connection, asked: Asked) -> _Finder | None:
    pattern = asked.text
    if not asked.regex:
        query = parse_query(asked.text, partial(_last_active_day, db))
        if match_all(query.groups):
            return Search(db, query, asked.filters, asked.by_session)
        typed = (term.literal or term.words[0].text for term in query.terms)
        pattern = "|".join(re.escape(text) for text in sorted({*typed, query.text.strip()}) if text)
    if not pattern:
        return None
    from hindlog.archive.search.scan import Scan

    return Scan(db, pattern, asked.filters, asked.by_session)


def _last_active_day(db: sqlite3.Connection) -> date:
    (time,) = db.execute("SELECT max(updated) FROM sessions").fetchone()
    return date.fromtimestamp(time / 1000) if time else date.today()


def _why_nothing(db: sqlite3.Connection, asked: Asked, is_scan: bool) -> str | None:
    def finds(filters: Filters) -> bool:
        finder = _finder(db, asked._replace(filters=filters))
        return bool(finder and next(finder.ranked(), None))

    if not db.execute("SELECT 1 FROM texts").fetchone():
        return "The archive is empty. `hindlog ingest FOLDER` reads logs that are kept somewhere else."
    used = {
        option: {field: Filters._field_defaults[field]}
        for field, option in _OPTION_NAMES.items()
        if getattr(asked.filters, field) != Filters._field_defaults[field]
    }
    cleared = {field: default for reset in used.values() for field, default in reset.items()}
    if used and finds(asked.filters._replace(**cleared)):
        blamed = [
            option
            for option, reset in used.items()
            if len(used) == 1 or finds(asked.filters._replace(**reset))
        ]
        return f"There are hits without {' or '.join(blamed) if blamed else ' and '.join(used)}."
    if (
        not is_scan
        and not asked.filters.kinds
        and finds(asked.filters._replace(kinds=("injected", "system")))
    ):
        return "It occurs in text that is searched only when asked for: add --kind injected --kind system."
    return None
