"""Keeps the archive up with the logs: on request, before a command reads, or for as long as it is let."""

import json
import os
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hindlog.archive.ingesting import backlog
from hindlog.archive.ingesting.backlog import Backlog
from hindlog.archive.ingesting.upkeep import keep_up, upkeep_due
from hindlog.archive.text_store import get_meta
from hindlog.config import load_settings
from hindlog.database import file_lock, storage_errors, transaction
from hindlog.errors import BusyError, InputError, StorageError
from hindlog.paths import StrPath, absolute, is_within
from hindlog.sources.names import LOOKED_FOR, NOTE

if TYPE_CHECKING:
    from threading import Event

Progress = Callable[[int, int], None]

# A command that nobody watches reads this much itself; more is left to a process of its own.
_INLINE_BYTES = 4 << 20
_PATIENCE_SECONDS = 2.0


class Problem(NamedTuple):
    path: str
    message: str


class IngestReport(NamedTuple):
    sessions: int
    events: int
    problems: list[Problem]


class Mirror:
    def __init__(self, db: sqlite3.Connection, path: Path) -> None:
        self._db, self._path, self._home = db, path, path.parent

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[None]:
        """Hold the one writer's lock, with any upkeep done."""
        with ExitStack() as held:
            while True:
                try:
                    held.enter_context(file_lock(self._home / "writer.lock", 0.25 if wait else 0))
                    break
                except BusyError:  # Short waits, so that Ctrl-C is heard.
                    if not wait:
                        raise
            with storage_errors(self._path):
                self._db.execute("PRAGMA synchronous = NORMAL")
                keep_up(self._db, load_settings(self._home))
                yield

    def roots(self) -> list[str]:
        return backlog.all_roots(self._db, self._home, load_settings(self._home))

    def ingest(
        self, paths: Iterable[StrPath], progress: Progress | None = None, wait: bool = True
    ) -> IngestReport:
        given = [os.path.realpath(absolute(path)) for path in paths]
        if missing := [path for path in given if not os.path.exists(path)]:
            raise InputError(f"{missing[0]} does not exist.")
        with self.writing(wait):
            self._db.executemany("INSERT OR IGNORE INTO sources VALUES (?)", [(path,) for path in given])
            roots = given or self.roots()
            work = backlog.sweep(self._db, roots)
            counts = self._apply(work, progress, full_sweep=set(roots) >= self._existing_roots())
            problems = [*self.problems(roots), *map(Problem._make, work.findings.unreadable.items())]
            read = self._db.execute("SELECT path FROM logs WHERE session_id OR names_others") if given else ()
            explained = [*(path for (path,) in read), *(problem.path for problem in problems)]
            problems += [
                Problem(path, f"holds no logs to read; looked for {LOOKED_FOR}")
                for path in given
                if not any(is_within(each, path) for each in explained)
            ]
        return IngestReport(*counts, problems)

    def remember_notes(self, paths: Iterable[str]) -> None:
        """The next catch-up reads these files as notes, and later ones keep them fresh."""
        with storage_errors(self._path):
            known = {path for (path,) in self._db.execute("SELECT path FROM sources")}
            if new := {NOTE + path for path in paths} - known:
                with transaction(self._db):
                    self._db.executemany(
                        "INSERT OR IGNORE INTO sources VALUES (?)", [(path,) for path in new]
                    )

    def problems(self, roots: list[str] | None = None) -> list[Problem]:
        rows = self._db.execute("SELECT path, problems FROM logs WHERE problems IS NOT NULL ORDER BY path")
        return [
            Problem(path, message)
            for path, messages in rows
            if roots is None or any(is_within(path, root) for root in roots)
            for message in json.loads(messages)
        ]

    def catch_up(self, progress: Progress | None = None) -> bool:
        """Read what is new, and say whether the archive is now complete. Never waits for another writer.

        Without `progress`, a large backlog goes to a background process after a short wait.
        """
        settings = load_settings(self._home)
        roots = backlog.all_roots(self._db, self._home, settings)
        full_sweep = backlog.sweep_is_due(self._db) or bool(upkeep_due(self._db, settings))
        places = set() if full_sweep else backlog.recently_changed(self._db, roots)
        if not full_sweep and not places:
            return True
        full_sweep, work = full_sweep or backlog.any_gone(places), None
        try:
            with self.writing(wait=False):
                work = (
                    backlog.sweep(self._db, roots) if full_sweep else backlog.rescan(self._db, places, roots)
                )
                if progress or work.unread_bytes <= _INLINE_BYTES:
                    self._apply(work, progress, full_sweep)
                    return True
        except StorageError:  # Busy, full or read-only: what is stored can still be read.
            return not (work or backlog.sweep(self._db, roots)).changed
        return self.ingest_in_background(_PATIENCE_SECONDS)

    def last_sweep(self) -> float | None:
        """When all logs were last checked, in epoch seconds."""
        with storage_errors(self._path):
            swept: float | None = get_meta(self._db, "swept")
        return swept

    def sweep_in_background_if_due(self) -> None:
        with storage_errors(self._path):
            if backlog.sweep_is_due(self._db):
                self.ingest_in_background()

    def ingest_in_background(self, patience: float = 0) -> bool:
        """Start a sweep that outlives this process, and say whether it ended within `patience` seconds."""
        import subprocess

        process = subprocess.Popen(
            self._background_command(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            return process.wait(patience) == 0
        except subprocess.TimeoutExpired:
            return False

    @contextmanager
    def watched_in_background(self) -> Iterator[None]:
        import subprocess

        with subprocess.Popen([*self._background_command(), "--watch"], stdin=subprocess.PIPE):
            yield

    def _background_command(self) -> list[str]:
        return [sys.executable, "-P", "-m", "hindlog.archive.ingesting.background", str(self._home)]

    def watch(self, stop: "Event | None" = None) -> Iterator[IngestReport]:
        """Follow the logs as they change, yielding a report for each change that brought something."""
        from watchfiles import watch

        while not (stop and stop.is_set()):
            roots, swept = sorted(self._existing_roots()), False
            # The first turn comes by time-out, and covers what changed before the watch was set up.
            for changes in watch(
                *roots or [str(self._home)],
                watch_filter=None if roots else lambda *_: False,
                step=200,
                stop_event=stop,
                rust_timeout=1000,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            ):
                if changes or not swept:
                    changed = {path for _, path in changes}
                    report = self._follow(changed if swept and not self._lost_logs(changed) else None)
                    swept = True
                    if report.sessions or report.problems:
                        yield report
                elif sorted(self._existing_roots()) != roots:
                    break

    def _follow(self, places: set[str] | None) -> IngestReport:
        with self.writing():
            before = set(self.problems())
            work = (
                backlog.sweep(self._db, self.roots())
                if places is None
                else backlog.rescan(self._db, places, self.roots())
            )
            counts = self._apply(work, None, full_sweep=places is None)
            return IngestReport(*counts, [problem for problem in self.problems() if problem not in before])

    def _lost_logs(self, changed: set[str]) -> bool:
        """Agents delete temporary files all the time, and those call for no sweep."""
        return backlog.any_gone(path for path in changed if backlog.holds_logs(self._db, path))

    def _existing_roots(self) -> set[str]:
        return set(filter(os.path.exists, self.roots()))

    def _apply(self, work: Backlog, progress: Progress | None, full_sweep: bool) -> tuple[int, int]:
        counts = (0, 0)
        if work.changed or work.vanished or self._has_staged():
            from hindlog.archive.ingesting.ingest import read_backlog

            counts = read_backlog(self._db, load_settings(self._home), work, progress)
        with transaction(self._db):
            backlog.note_folders(self._db, work, self.roots(), full_sweep)
        return counts

    def _has_staged(self) -> bool:
        return self._db.execute("SELECT 1 FROM sessions WHERE staged").fetchone() is not None
