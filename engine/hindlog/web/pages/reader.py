from itertools import groupby

from datasette import Response

from hindlog.archive.viewing.paging import Entry
from hindlog.errors import NotFoundError
from hindlog.web.rendering import Visit, page


@page
def reader(visit: Visit) -> Response:
    return _stream(visit, "reader")


@page
def summaries(visit: Visit) -> Response:
    return _stream(visit, "summaries")


@page
def part(visit: Visit) -> Response:
    transcript, kind, nth = (
        visit.archive.show(_event(visit), around=0),
        visit.text("kind"),
        visit.number("nth") or 0,
    )
    parts = [
        (e, p) for e in transcript.events if e.seq == transcript.focus for p in e.parts if p.kind == kind
    ]
    if not 0 <= nth < len(parts):
        raise NotFoundError("That event has no such part.")
    event, chosen = parts[nth]
    return visit.render("part.html", about=transcript.about, tab="reader", event=event, part=chosen)


def _event(visit: Visit) -> str:
    if ":" not in (reference := visit.text("ref")):
        raise NotFoundError("`ref` must name an event, as in SESSION:SEQ.")
    return reference


def _stream(visit: Visit, tab: str) -> Response:
    name = visit.in_path("name")
    place = {key: visit.number(key) for key in ("at", "before", "after")}
    shown = visit.archive.page(name, **place, summaries=tab == "summaries")
    return visit.render(
        "reader.html",
        about=shown.about,
        tab=tab,
        page=shown,
        runs=[(*state, list(entries)) for state, entries in groupby(shown.entries, _state)],
        relatives=visit.archive.relatives(name),
    )


def _state(entry: Entry) -> tuple[bool, str | None, int | None]:
    event = entry.event
    return (True, event.reason, event.replaced_by) if event.surface == "shadowed" else (False, None, None)
