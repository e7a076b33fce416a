"""The prompt viewer: a session's requests, and each one as it was sent."""

from datasette import Response

from hindlog.archive.requests import Outline
from hindlog.archive.viewing.prompt_changes import tool_name, tool_text
from hindlog.archive.viewing.prompt_viewer import PromptViewer
from hindlog.errors import NotFoundError
from hindlog.web import links
from hindlog.web.rendering import Visit, page

_REQUESTS = 100
_MESSAGES = 50
_LISTED_CHANGES = 6


@page
def requests(visit: Visit) -> Response:
    with visit.archive.prompt_viewer(visit.in_path("name")) as viewer:
        held = visit.number("held")
        if held is not None and (sent := viewer.last_holding(held)):
            return Response.redirect(_message_link(viewer, sent, held))
        number, pages = _page_of(visit, viewer.total, _REQUESTS)
        listed = viewer.requests(_REQUESTS, (number - 1) * _REQUESTS)
        return _render(visit, viewer, "requests.html", requests=listed, number=number, pages=pages, held=held)


@page
def request(visit: Visit) -> Response:
    with visit.archive.prompt_viewer(visit.in_path("name")) as viewer:
        wanted = int(visit.in_path("number"))
        if not 1 <= wanted <= viewer.total:
            return _render(visit, viewer, "no_request.html", 404, wanted=wanted)
        sent = viewer.outline(wanted)
        number, pages = _page_of(visit, len(sent.seqs), _MESSAGES)
        return _render(
            visit,
            viewer,
            "request.html",
            sent=sent,
            request=sent.request,
            messages=viewer.messages(sent, sent.seqs[(number - 1) * _MESSAGES : number * _MESSAGES]),
            estimate=viewer.estimate(sent),
            changes=viewer.changes(sent),
            sections=viewer.sections(sent),
            number=number,
            pages=pages,
            listed=_LISTED_CHANGES,
            tool_name=tool_name,
            tool_text=tool_text,
            message_link=lambda seq: _message_link(viewer, sent, seq),
        )


@page
def tools(visit: Visit) -> Response:
    number = int(visit.in_path("number"))
    with visit.archive.prompt_viewer(visit.in_path("name")) as viewer:
        text = tool_text(viewer.tools(number)) + "\n"
    headers = {"content-disposition": f'attachment; filename="tools-{number}.json"'}
    return Response(text, headers=headers, content_type="application/json; charset=utf-8")


def _render(
    visit: Visit, viewer: PromptViewer, template: str, status: int = 200, **values: object
) -> Response:
    return visit.render(
        f"prompt/{template}", status, viewer=viewer, about=viewer.about, tab="requests", **values
    )


def _page_of(visit: Visit, items: int, size: int) -> tuple[int, int]:
    """The page that was asked for, and the number of pages."""
    number, pages = visit.page_number(), max(1, -(-items // size))
    if number > pages:
        raise NotFoundError(f"There is no page {number}; the last is {pages}.")
    return number, pages


def _message_link(viewer: PromptViewer, sent: Outline, seq: int) -> str:
    number = sent.seqs.index(seq) // _MESSAGES + 1 if seq in sent.seqs else 1
    query = f"?page={number}" if number > 1 else ""
    return f"{links.prompt(viewer.about.name, sent.request.number)}{query}#e{seq}"
