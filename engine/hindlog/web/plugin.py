"""Datasette's hooks are global to a process, so each of these acts on Hindlog's instances only."""

from typing import Any

from datasette import Request, hookimpl
from datasette.app import Datasette
from datasette.filters import FilterArguments
from datasette.plugins import pm

from hindlog.archive.sql import MESSAGES_MATCHING
from hindlog.web.routes import ROUTES


class Site(Datasette):  # type: ignore[misc]
    """A Datasette that the hooks below apply to."""


class _Hooks:
    # Datasette gives every instance the templates and static files of the package named here: none.
    __name__ = "hindlog"

    @hookimpl  # type: ignore[untyped-decorator]
    def register_routes(self, datasette: Datasette) -> list[Any]:
        return ROUTES if isinstance(datasette, Site) else []

    # Last, because Datasette's own hook says that a view has no search box.
    @hookimpl(trylast=True)  # type: ignore[untyped-decorator]
    def filters_from_request(self, datasette: Datasette, request: Request, table: str) -> Any:
        if not isinstance(datasette, Site) or table != "messages":
            return None
        words = request.args.get("_search", "").strip()
        box = {"supports_search": True, "search": words}
        if not words:
            return FilterArguments([], extra_context=box)
        return FilterArguments([MESSAGES_MATCHING], {"search": words}, [f'text matches "{words}"'], box)


pm.register(_Hooks(), "hindlog")
