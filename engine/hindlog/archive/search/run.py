"""From what was typed to a page of hits."""

import sqlite3
from itertools import islice

from hindlog.archive.filters import Filters
from hindlog.archive.search.engine import Search
from hindlog.archive.search.hits import SearchResult
from hindlog.errors import InputError
from hindlog.text.query import MAX_QUERY_CHARACTERS, match_all, parse_query


def run_search(
    db: sqlite3.Connection, text: str, filters: Filters, by_session: bool, limit: int, offset: int
) -> SearchResult:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise InputError(f"The query is longer than the limit of {MAX_QUERY_CHARACTERS:,} characters.")
    query = parse_query(text)
    if not match_all(query.groups):
        return SearchResult([])
    search = Search(db, query, filters, by_session)
    page = list(islice(search.ranked(), offset, offset + limit + 1))
    return SearchResult([search.hit(ranked) for ranked in page[:limit]], more=len(page) > limit)
