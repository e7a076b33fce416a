from datasette import Response

from hindlog.web.chart import lay_out
from hindlog.web.rendering import Visit, page

_LISTED = 12


@page
def context(visit: Visit) -> Response:
    """The chart does not wait for the losses, since each means reading all that left the context."""
    growth = visit.archive.growth(visit.in_path("name"))
    newest = [each.seq for each in growth.shrinkings if each.reason == "compacted"][-1:]
    newest = newest or [each.seq for each in growth.shrinkings[-1:]]
    return visit.render(
        "context.html",
        about=growth.about,
        tab="context",
        growth=growth,
        chart=lay_out(growth),
        newest=newest,
    )


@page
def lost(visit: Visit) -> Response:
    name, seq = visit.in_path("name"), int(visit.in_path("seq"))
    report = visit.archive.lost(name, at=[seq], limit=None if visit.text("all") else _LISTED)
    return visit.render(
        "lost.html", about=visit.archive.session(name), tab="context", loss=report.compactions[0]
    )
