"""Runs a page: a plain function, on a thread, with a read-only archive and the visitor's language."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlencode

import jinja2
from datasette import Request, Response
from datasette.app import Datasette

from hindlog.archive.facade import Archive
from hindlog.errors import HindlogError, InputError, NotFoundError
from hindlog.memory.pending import peek_pending
from hindlog.text.times import local_time
from hindlog.web import links
from hindlog.web.markdown import markdown
from hindlog.web.wording import language_of, translate


class Visit:
    def __init__(self, request: Request, archive: Archive) -> None:
        self.request, self.archive = request, archive
        self.language = language_of(request.headers.get("accept-language", ""))

    def in_path(self, name: str) -> str:
        return unquote(self.request.url_vars[name])

    def text(self, name: str) -> str:
        value: str = self.request.args.get(name, "")
        return value.strip()

    def number(self, name: str) -> int | None:
        text = self.text(name)
        if text and not (text.removeprefix("-").isdecimal() and len(text) < 10):
            raise InputError(f"`{name}` must be a whole number.")
        return int(text) if text else None

    def page_number(self) -> int:
        return max(1, self.number("page") or 1)

    def link(self, **changed: object) -> str:
        """This page's address with some parameters changed. An empty value takes one away."""
        parameters = {name: self.text(name) for name in self.request.args} | changed
        kept = {name: value for name, value in parameters.items() if value not in (None, "")}
        return f"{self.request.path}?{urlencode(kept)}"

    def pending_proposals(self) -> int:
        return len(peek_pending(self.archive.home))

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        html = _templates(self.language).get_template(template).render(visit=self, **values)
        return Response.html(html, status=status)


def page(function: Callable[[Visit], Response]) -> Callable[[Datasette, Request], Awaitable[Response]]:
    def answer(home: Path, request: Request) -> Response:
        with Archive(home, read_only=True) as archive:
            visit = Visit(request, archive)
            try:
                return function(visit)
            except HindlogError as error:
                status = {NotFoundError: 404, InputError: 400}.get(type(error), 500)
                return visit.render("error.html", status, message=str(error))

    async def view(datasette: Datasette, request: Request) -> Response:
        return await asyncio.to_thread(answer, Path(datasette.get_database("archive").path).parent, request)

    return view


@cache
def _templates(language: str) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates" / "room"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.globals.update(_=partial(translate, language), language=language, links=links)
    environment.filters.update(time=lambda time: local_time(time) if time else "", thousands="{:,}".format)
    environment.filters["markdown"] = markdown
    return environment
