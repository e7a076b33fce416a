"""`history_search` and `history_read`."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from hindlog.archive.facade import Archive
from hindlog.archive.reading import Event
from hindlog.archive.recall import Caller
from hindlog.archive.search.hits import Hit
from hindlog.errors import InputError
from hindlog.integrations.tools.base import Tool
from hindlog.integrations.tools.quoting import MAX_RESULT_BYTES, QUOTED, first_bytes, quote
from hindlog.text.terminal import inert_line
from hindlog.text.times import local_time

_SNIPPET_BYTES = 270
_TITLE_BYTES = 48
_NEIGHBOUR_BYTES = 400
_FOOTER_BYTES = 600
_BEHIND = "Some logs are not read yet, so recent history may be missing. Try again in a moment."
_NO_PROJECT = (
    "Your project could not be told, so only the user's notes were searched. "
    "Ask the user to start `hindlog mcp` with --project, or to run `hindlog setup`."
)


class HistorySearch(Tool):
    """Search this project's past sessions and the user's notes, including what compaction took out of your
    own context. Give words or a question, in any language; "quotes" mean exact text. Each hit is labelled
    shadowed (no longer in its session's context), current or log-only (never sent), and has a reference for
    history_read."""

    name = "history_search"
    query: str = Field(min_length=1)
    session: str | None = Field(None, description="Only the session of this reference or id.")
    surface: Literal["current", "shadowed", "log-only"] | None = None
    kind: Literal["prompt", "reply", "reasoning", "tool-call", "tool-output", "summary", "note"] | None = None
    since: str | None = Field(None, description="2026-03-31, yesterday or 7d")
    until: str | None = None
    limit: int = Field(5, ge=1, le=20)
    offset: int = Field(0, ge=0, le=500)

    def run(self, home: Path, caller: Caller) -> str:
        with Archive(home) as archive:
            complete = archive.catch_up()
            with archive.recall(caller) as recall:
                result = recall.search(**self.model_dump())
                is_adrift = not caller.project and not recall.sees_everything
        lines = [QUOTED, *(_describe(hit, caller) for hit in result.hits)]
        if not result.hits:
            lines = ["No hits. Try fewer or other words, without quotes or filters."]
        else:
            more = f" More hits: offset={self.offset + len(result.hits)}." if result.more else ""
            lines.append(f"Read one in full with history_read.{more}")
        return "\n".join(lines + [_BEHIND] * (not complete) + [_NO_PROJECT] * is_adrift)


def _describe(hit: Hit, caller: Caller) -> str:
    where = (
        "this session"
        if hit.session == caller.session
        else repr(first_bytes(inert_line(hit.title), _TITLE_BYTES))
    )
    heading = f"[{hit.surface}] {inert_line(hit.ref)} {hit.kind}, {local_time(hit.time)[:10]}, {where}"
    start = max(0, hit.highlights[0][0] - 20) if hit.highlights and not hit.snippet.isascii() else 0
    passage = "…" * bool(start) + first_bytes(hit.snippet[start:], _SNIPPET_BYTES)
    return f"{heading}{', some of the words' if hit.partial else ''}\n{quote(passage)}"


class HistoryRead(Tool):
    """Read the event behind a reference from history_search or a recall card, with the events around it.
    A long event comes in pages."""

    name = "history_read"
    ref: str = Field(min_length=1, description="Such as 3f9a1c2e:41.k7qd")
    before: int = Field(1, ge=0, le=5, description="How many earlier events to show briefly.")
    after: int = Field(2, ge=0, le=5)
    offset: int = Field(0, ge=0, description="Where to go on in a long event.")

    def run(self, home: Path, caller: Caller) -> str:
        with Archive(home) as archive:
            complete = archive.catch_up()
            with archive.recall(caller) as recall:
                passage = recall.read(self.ref, *((0, 0) if self.offset else (self.before, self.after)))
        whole = _text(passage.focus)
        if self.offset and self.offset >= len(whole):
            raise InputError(f"That event has only {len(whole)} characters. Read it from offset 0.")
        before, after = ([_brief(event) for event in events] for events in (passage.before, passage.after))
        opening = [
            QUOTED,
            f"Session: {inert_line(passage.title)!r}",
            *filter(None, [passage.notice]),
            *before,
        ]
        room = MAX_RESULT_BYTES - _FOOTER_BYTES - len("\n".join(opening + after).encode())
        page = _fitting(whole[self.offset :], room)
        end = self.offset + len(page)
        rest = [f"It goes on: call again with offset={end} (of {len(whole)})."] if end < len(whole) else []
        closing = ["To go further, or to read a shortened event whole, pass its reference."]
        lines = [*opening, _heading(passage.focus), quote(page), *rest, *after, *closing]
        return "\n".join(lines + [_BEHIND] * (not complete))


def _text(event: Event) -> str:
    """An earlier result of these tools is not read back, or results would nest without end."""
    return "\n".join(
        "(a result of a history tool)" if part.text.startswith(QUOTED) else part.text for part in event.parts
    )


def _heading(event: Event) -> str:
    kinds = "+".join(dict.fromkeys(part.kind for part in event.parts))
    return f"[{event.surface}] {inert_line(event.ref)} {kinds}, {local_time(event.time)}"


def _brief(event: Event) -> str:
    whole = _text(event)
    page = _fitting(whole, _NEIGHBOUR_BYTES)
    return f"{_heading(event)}{', shortened' if page != whole else ''}\n{quote(page)}"


def _fitting(text: str, room: int) -> str:
    """The start of a text that takes at most `room` bytes once it is quoted."""
    page = first_bytes(text, room)
    while (size := len(quote(page).encode())) > room and len(page) > 1:
        page = page[: max(1, len(page) * room // size - 1)]
    return page
