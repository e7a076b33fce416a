from datasette import Response

from hindlog.vocabulary import AGENTS
from hindlog.web.rendering import Visit, page

_PAGE = 100


@page
def sessions(visit: Visit) -> Response:
    number = visit.page_number()
    chosen = {name: visit.text(name) or None for name in ("agent", "project", "since", "until")}
    by_character = chosen["agent"] == "tavern"
    found = visit.archive.sessions(**chosen, limit=_PAGE + 1, offset=(number - 1) * _PAGE)
    return visit.render(
        "sessions.html",
        sessions=found[:_PAGE],
        number=number,
        more=len(found) > _PAGE,
        agents=AGENTS,
        by_character=by_character,
    )
