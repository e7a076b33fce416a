"""The archive as the command line, the web pages, the agents' tools and users' programs see it."""

import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from hindlog.archive.filters import Choice, make_filters
from hindlog.archive.ingesting.mirror import IngestReport, Mirror, Progress
from hindlog.archive.references import find_event, find_session
from hindlog.archive.text_store import rebuild_index
from hindlog.config import load_settings
from hindlog.database import open_database, storage_errors, transaction
from hindlog.errors import InputError
from hindlog.paths import StrPath, hindlog_home
from hindlog.text.times import Moment, parse_period

if TYPE_CHECKING:
    from hindlog.archive.forgetting import Forgetting
    from hindlog.archive.health import Health
    from hindlog.archive.lost import LostReport
    from hindlog.archive.pins import Pin
    from hindlog.archive.reading import Transcript
    from hindlog.archive.recall import Caller, Recall
    from hindlog.archive.requests import Prompt, Request
    from hindlog.archive.search.hits import SearchResult
    from hindlog.archive.sessions import Session
    from hindlog.archive.sql import Rows
    from hindlog.archive.viewing.growth import Growth
    from hindlog.archive.viewing.overview import Overview
    from hindlog.archive.viewing.paging import Page
    from hindlog.archive.viewing.prompt_viewer import PromptViewer
    from hindlog.archive.viewing.relatives import Relative

FORMAT_VERSION = 1


class Archive:
    """One connection to an archive, for one thread. It ingests only when asked to.

    Each method imports what it needs, because a command's run time is mostly imports.
    """

    def __init__(self, home: StrPath | None = None, *, read_only: bool = False) -> None:
        self.home = hindlog_home(home)
        self.path = self.home / "archive.db"
        self._db = open_database(self.path, FORMAT_VERSION)
        self._db.execute(f"PRAGMA query_only = {read_only:d}")
        self.mirror = Mirror(self._db, self.path)
        self._complete = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, whatever an ingest commits meanwhile."""
        with storage_errors(self.path):
            self._db.execute("SAVEPOINT reading")
            try:
                yield self._db
            finally:
                if self._db.in_transaction:
                    self._db.execute("RELEASE reading")

    def ingest(
        self, paths: StrPath | Iterable[StrPath] = (), progress: Progress | None = None
    ) -> IngestReport:
        """Read these files and folders and remember them; with none, sweep all that are known."""
        return self.mirror.ingest(
            paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths], progress
        )

    def catch_up(self, progress: Progress | None = None) -> bool:
        """Read what is new if that can be done at once, and say whether the archive is now complete."""
        with storage_errors(self.path):
            self._complete = self.mirror.catch_up(progress)
        return self._complete

    def search(
        self,
        query: str,
        *,
        surface: Choice = None,
        kind: Choice = None,
        session: str | None = None,
        project: StrPath | None = None,
        agent: Choice = None,
        since: Moment | None = None,
        until: Moment | None = None,
        without: Choice = None,
        regex: bool = False,
        by_session: bool = False,
        limit: int = 10,
        offset: int = 0,
    ) -> "SearchResult":
        from hindlog.archive.search.run import Asked, run_search

        if limit < 0 or offset < 0:
            raise InputError("The limit and the offset cannot be negative.")
        with self.reading() as db:
            filters = make_filters(
                db,
                surface=surface,
                kind=kind,
                agent=agent,
                session=session,
                project=project,
                since=since,
                until=until,
                without=without,
            )
            result = run_search(db, Asked(query, filters, regex, by_session), limit, offset)
        return result._replace(complete=result.complete and self._complete)

    def sessions(
        self,
        *,
        project: StrPath | None = None,
        agent: Choice = None,
        since: Moment | None = None,
        until: Moment | None = None,
        limit: int | None = None,
        offset: int = 0,
    ) -> list["Session"]:
        """Sessions, the most recently active first."""
        from hindlog.archive.sessions import list_sessions

        with self.reading() as db:
            return list_sessions(
                db, make_filters(db, agent=agent, project=project, since=since, until=until), limit, offset
            )

    def projects(self) -> list[str]:
        """The folders in which sessions began."""
        with self.reading() as db:
            return [
                folder
                for (folder,) in db.execute("SELECT DISTINCT project FROM sessions WHERE project != ''")
            ]

    def show(
        self, reference: str, *, around: int = 3, summaries: bool = False, reveal: bool = False
    ) -> "Transcript":
        """A whole session, or for `SESSION:SEQ` that event with `around` others on each side."""
        from hindlog.archive.reading import read_transcript

        with self.reading() as db:
            return read_transcript(db, find_event(db, reference), around, summaries, reveal)

    def session(self, session: str) -> "Session":
        from hindlog.archive.sessions import describe_session

        with self.reading() as db:
            return describe_session(db, find_session(db, session))

    def page(
        self,
        session: str,
        *,
        at: int | None = None,
        before: int | None = None,
        after: int | None = None,
        summaries: bool = False,
    ) -> "Page":
        """A page of a session: the first, or the one around, before or after a seq."""
        from hindlog.archive.viewing.paging import Pager

        with self.reading() as db:
            return Pager(db, find_session(db, session), summaries).page(at, before, after)

    def relatives(self, session: str) -> dict[str, list["Relative"]]:
        from hindlog.archive.viewing.relatives import find_relatives

        with self.reading() as db:
            return find_relatives(db, find_session(db, session))

    def growth(self, session: str) -> "Growth":
        from hindlog.archive.viewing.growth import measure_growth

        with self.reading() as db:
            return measure_growth(db, find_session(db, session))

    def requests(self, session: str) -> list["Request"]:
        from hindlog.archive.requests import list_requests

        with self.reading() as db:
            return list_requests(db, find_session(db, session))

    def prompt(self, session: str, number: int, *, reveal: bool = False) -> "Prompt":
        """Request `number`, counted from 1, as it was sent."""
        from hindlog.archive.requests import build_prompt

        with self.reading() as db:
            return build_prompt(db, find_session(db, session), number, reveal)

    @contextmanager
    def prompt_viewer(self, session: str) -> Iterator["PromptViewer"]:
        """A session's requests a page at a time, always masked."""
        from hindlog.archive.viewing.prompt_viewer import PromptViewer

        with self.reading() as db:
            yield PromptViewer(db, self.home, session)

    def forget(
        self,
        *,
        session: str | None = None,
        project: StrPath | None = None,
        before: Moment | None = None,
        text: str | None = None,
        dry_run: bool = False,
    ) -> "Forgetting":
        """Erase a text everywhere, or what the other arguments select together. It cannot be undone."""
        from hindlog.archive import forgetting

        chosen = [value for value in (session, project, before) if value is not None]
        if bool(chosen) == (text is not None) or "" in chosen:
            raise InputError("Name a text alone, or any of a session, a project and a time.")
        with self.reading() if dry_run else self.mirror.writing():
            filters = make_filters(self._db, session=session, project=project)
            selection = forgetting.Selection(
                filters, None if before is None else parse_period(before)[0], text
            )
            if dry_run:
                return forgetting.plan(self._db, selection)
            return forgetting.forget(self._db, self.home, selection)

    def reindex(self) -> int:
        """Build the index anew from the stored texts, and return their number."""
        with self.mirror.writing(), transaction(self._db):
            return rebuild_index(self._db)

    def lost(
        self,
        session: str,
        *,
        last: int | None = None,
        at: Iterable[int] | None = None,
        limit: int | None = None,
    ) -> "LostReport":
        """What each compaction lost, or only the `last` few or those `at` these seqs. `limit` cuts lists."""
        from hindlog.archive.lost import find_lost

        with self.reading() as db:
            return find_lost(db, find_session(db, session), last, at, limit)

    def export(
        self, session: str, format: str = "markdown", *, reveal: bool = False
    ) -> Generator[str, None, None]:
        """A whole session as `markdown` or `json`, piece by piece."""
        from hindlog.archive.export import export_session

        with self.reading() as db:
            yield from export_session(db, find_session(db, session), format, reveal)

    @contextmanager
    def recall(self, caller: "Caller") -> Iterator["Recall"]:
        """What an agent's tools may search and read."""
        from hindlog.archive.recall import Recall

        with self.reading() as db:
            yield Recall(db, caller, everything=load_settings(self.home).recall.scope == "all")

    def session_folder(self, agent: str, session: str) -> str | None:
        from hindlog.archive.sessions import session_folder

        with self.reading() as db:
            return session_folder(db, agent, session)

    def last_compaction(self, agent: str, session: str) -> int | None:
        """The time of a session's newest compaction."""
        from hindlog.archive.sessions import last_compaction

        with self.reading() as db:
            return last_compaction(db, agent, session)

    def pin(self, session: str, project: StrPath, pinned: bool = True) -> None:
        """Let the agents that work in a project recall this session, or this playthrough's."""
        from hindlog.archive.pins import set_pin

        with storage_errors(self.path):
            set_pin(self._db, session, project, pinned)

    def pins(self) -> list["Pin"]:
        from hindlog.archive.pins import list_pins

        with self.reading() as db:
            return list_pins(db)

    def sql(self, query: str) -> "Rows":
        """Run one read-only statement."""
        from hindlog.archive.sql import run_sql

        return run_sql(self.path, query)

    def overview(self) -> "Overview":
        from hindlog.archive.viewing.overview import overview

        with self.reading() as db:
            return overview(db, self.mirror)

    def health(self, thorough: bool = True) -> "Health":
        from hindlog.archive.health import examine

        return examine(self._db, self.mirror, thorough)
