"""The archive as one agent may see it: its own project, what is pinned to that, and the user's notes."""

import sqlite3
from pathlib import Path
from typing import NamedTuple

from hindlog.archive.filters import Choice, Filters, View, make_filters, session_conditions
from hindlog.archive.pins import list_pins
from hindlog.archive.reading import Event, EventReader, Part
from hindlog.archive.references import Reference, find_event
from hindlog.archive.search.hits import SearchResult
from hindlog.archive.search.run import Asked, run_search
from hindlog.errors import NotFoundError
from hindlog.paths import is_within, project_folders
from hindlog.text.times import Moment
from hindlog.vocabulary import DSH_ONLY


class Caller(NamedTuple):
    agent: str
    session: str | None = None
    project: Path | None = None


class Passage(NamedTuple):
    title: str
    before: list[Event]
    focus: Event
    after: list[Event]
    notice: str | None


class Recall:
    def __init__(self, db: sqlite3.Connection, caller: Caller, everything: bool) -> None:
        self._db, self._caller, self.sees_everything = db, caller, everything
        own = db.execute(
            "SELECT id FROM sessions WHERE session = ? AND agent = ? AND NOT staged ORDER BY created DESC",
            (caller.session, caller.agent),
        ).fetchone()
        folders = project_folders(caller.project) if caller.project else []
        pinned = [
            pin.session for pin in list_pins(db) if any(is_within(folder, pin.project) for folder in folders)
        ]
        self._view = View(
            everything=everything,
            folders=tuple(folders),
            # A session begun in the home folder or above it has not made all the others its project.
            subfolders=not any(
                is_within(str(Path.home()), each) or each == Path(each).anchor for each in folders
            ),
            pinned=tuple(pinned),
            own_session=own and own[0],
            sees_dsh_only=caller.agent == "dsh",
        )

    def search(
        self,
        query: str,
        *,
        session: str | None,
        surface: Choice,
        kind: Choice,
        since: Moment | None,
        until: Moment | None,
        limit: int,
        offset: int,
    ) -> SearchResult:
        """What the caller can still see comes last, and not at all on DSH, whose labels are certain."""
        filters = make_filters(self._db, surface=surface, kind=kind, since=since, until=until)._replace(
            session_id=self._find(session).session_id if session else None, view=self._view
        )
        result = run_search(self._db, Asked(query, filters, explains=False), offset + limit, 0)
        own = self._view.own_session
        fits = filters.session_id in (None, own) and "current" in (filters.surfaces or ["current"])
        if own and fits and not result.more and self._caller.agent != "dsh":
            rest = filters._replace(
                session_id=own, surfaces=("current",), view=self._view._replace(own_current=True)
            )
            last = run_search(
                self._db, Asked(query, rest, explains=False), offset + limit - len(result.hits), 0
            )
            result = last._replace(hits=result.hits + last.hits)
        return result._replace(hits=result.hits[offset:])

    def read(self, reference: str, before: int, after: int) -> Passage:
        target = self._find(reference)
        reader = EventReader(self._db, target.session_id)
        events = [self._censored(event) for event in reader.around(target.seq or 0, before, after + 1)]
        later = [event for event in events if event.seq >= (target.seq or 0)]
        if not later:
            raise NotFoundError(
                "That session has no such event. Use a reference exactly as history_search gave it."
            )
        return Passage(reader.about.title, events[: -len(later)], later[0], later[1:], target.notice)

    def _find(self, reference: str) -> Reference:
        """What lies outside the view is answered exactly like what does not exist."""
        try:
            target = find_event(self._db, reference)
            conditions, values = session_conditions(Filters(session_id=target.session_id, view=self._view))
            if self._db.execute(f"SELECT 1 FROM sessions s WHERE {conditions}", values).fetchone():
                return target
        except NotFoundError:
            pass
        raise NotFoundError(
            "This project's history has nothing by that reference. Get a fresh one from history_search."
        )

    def _censored(self, event: Event) -> Event:
        if self._view.sees_dsh_only:
            return event
        parts = [
            Part(part.kind, "(withheld: for DSH only)") if DSH_ONLY in part.text else part
            for part in event.parts
        ]
        return event._replace(parts=parts)
