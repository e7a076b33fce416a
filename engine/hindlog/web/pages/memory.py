"""The memory steward, read-only. Deciding happens in a terminal."""

from collections.abc import Callable, Sequence
from typing import Any

from datasette import Response

from hindlog.memory.facade import Steward
from hindlog.memory.proposals import STATUSES
from hindlog.memory.review import listed, masked_removed
from hindlog.web.rendering import Visit, page

_PAGE = 100


def _steward_page(function: Callable[[Visit, Steward], Response]) -> Callable[..., Any]:
    @page
    def answer(visit: Visit) -> Response:
        home = visit.archive.path.parent
        if not (home / "steward.db").exists():  # Opening it would create it.
            return visit.render("memory/base.html")
        with Steward(home, read_only=True) as steward:
            return function(visit, steward)

    return answer


def _paged(visit: Visit, items: Sequence[Any]) -> tuple[Sequence[Any], dict[str, Any]]:
    """This page's items, and what the pager needs."""
    number = visit.page_number()
    end = number * _PAGE
    return items[end - _PAGE : end], {"number": number, "more": len(items) > end}


@_steward_page
def queue(visit: Visit, steward: Steward) -> Response:
    found = sorted(steward.proposals(visit.text("status") or ()), key=lambda each: each.status != "pending")
    shown, pager = _paged(visit, found)
    return visit.render("memory/queue.html", proposals=list(map(listed, shown)), statuses=STATUSES, **pager)


@_steward_page
def proposal(visit: Visit, steward: Steward) -> Response:
    return visit.render("memory/proposal.html", review=steward.review(visit.in_path("id")))


@_steward_page
def budgets(visit: Visit, steward: Steward) -> Response:
    return visit.render("memory/budgets.html", report=steward.status())


@_steward_page
def history(visit: Visit, steward: Steward) -> Response:
    events, pager = _paged(visit, steward.history())
    return visit.render("memory/history.html", events=events, **pager)


@_steward_page
def removed(visit: Visit, steward: Steward) -> Response:
    entries, pager = _paged(visit, masked_removed(steward.removed(visit.text("q")), visit.text("q")))
    return visit.render("memory/removed.html", entries=entries, **pager)


@_steward_page
def costs(visit: Visit, steward: Steward) -> Response:
    return visit.render("memory/costs.html", rounds=steward.rounds.list(), summary=steward.rounds.summary())
