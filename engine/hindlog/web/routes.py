"""Hindlog's own pages. They take precedence over Datasette's."""

from urllib.parse import urlencode

from datasette import Request, Response


async def search(request: Request) -> Response:
    return Response.redirect("/archive/messages?" + urlencode({"_search": request.args.get("q", "")}))


ROUTES = [(r"^/search$", search)]
