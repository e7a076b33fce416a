from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from datasette import Response

from hindlog.archive.search.hits import Hit, SearchResult
from hindlog.errors import HindlogError
from hindlog.text.times import local_time
from hindlog.vocabulary import AGENTS, KINDS, SURFACES
from hindlog.web.rendering import Visit, page

FILTERS = ("surface", "kind", "project", "agent", "session", "since", "until")
_PAGE = 20
_COUNTED = 100  # Facets count the best hits only, because counting means ranking.
_LISTED = 8


class Choice(NamedTuple):
    value: str
    hits: int
    link: str
    chosen: bool


@page
def search(visit: Visit) -> Response:
    query, number = visit.text("q"), visit.page_number()
    options: dict[str, Any] = {name: visit.text(name) or None for name in FILTERS}
    options |= {name: bool(visit.text(name)) for name in ("regex", "by_session")}
    start, status = (number - 1) * _PAGE, 200
    try:
        result = visit.archive.search(query, **options, limit=max(_COUNTED, start + _PAGE))
    except HindlogError as error:  # The form stays, so that the query can be mended.
        result, status = SearchResult([], note=str(error)), 400
    return visit.render(
        "search.html",
        status,
        query=query,
        result=result,
        hits=result.hits[start : start + _PAGE],
        number=number,
        more=result.more or len(result.hits) > start + _PAGE,
        counted=min(_COUNTED, len(result.hits)),
        facets=_facets(visit, result.hits[:_COUNTED]),
        filters={name: options[name] for name in FILTERS if options[name]},
        passages=_passages,
    )


def _facets(visit: Visit, hits: list[Hit]) -> dict[str, list[Choice]]:
    def choices(
        names: tuple[str, ...], values: Iterable[str | None], always: tuple[str, ...] = ()
    ) -> list[Choice]:
        counts = Counter(filter(None, values))
        listed = []
        for value in always or sorted(value for value, _ in counts.most_common(_LISTED)):
            chosen = all(visit.text(name) == value for name in names)
            link = visit.link(**dict.fromkeys(names, None if chosen else value), page=None)
            listed.append(Choice(value, counts[value], link, chosen))
        return listed

    return {
        "Label": choices(("surface",), (hit.surface for hit in hits), SURFACES),
        "Kind": choices(("kind",), (hit.kind for hit in hits), KINDS),
        "Agent": choices(("agent",), (hit.agent for hit in hits), AGENTS),
        "Project": choices(("project",), (hit.project for hit in hits)),
        "Month": choices(("since", "until"), (local_time(hit.time)[:7] for hit in hits if hit.time))[::-1],
    }


def _passages(hit: Hit) -> Iterator[tuple[str, bool]]:
    at = 0
    for start, end in hit.highlights:
        yield from ((hit.snippet[at:start], False), (hit.snippet[start:end], True))
        at = end
    yield hit.snippet[at:], False
