from datasette import Response

from hindlog.web.rendering import Visit, page

_RECENT = 12


@page
def home(visit: Visit) -> Response:
    return visit.render(
        "home.html", overview=visit.archive.overview(), recent=visit.archive.sessions(limit=_RECENT)
    )
