"""The memory steward as the command line, the web pages, the agents' tools and users' programs see it."""

import sqlite3
from collections.abc import Iterable
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

from hindlog.config import load_settings
from hindlog.database import open_database, storage_errors
from hindlog.errors import InputError
from hindlog.memory.inventory import Inventory
from hindlog.memory.nudge import nudge_line
from hindlog.memory.status import Status, read_status, read_tracks
from hindlog.memory.stores import claude_files, evolve_directory, evolve_files
from hindlog.memory.token_counts import TokenCounter
from hindlog.paths import StrPath, absolute, hindlog_home, project_folders
from hindlog.text.times import Moment, parse_period

if TYPE_CHECKING:
    from hindlog.memory.audit.findings import Audit
    from hindlog.memory.audit.scanning import Scan
    from hindlog.memory.history import HistoryEvent, Removed
    from hindlog.memory.ledger import Ledger
    from hindlog.memory.proposals import Proposal
    from hindlog.memory.queue import Outcome, Queue, Submission
    from hindlog.memory.review import Review
    from hindlog.memory.rounds import Rounds

FORMAT_VERSION = 1


class Steward:
    """Memory files and the proposals to change them, for one thread.

    `directory` is evolve's store, and `project` the folder whose own tracks count as the current ones.
    With `agent`, it shows only what that agent may see: no other project, and `[dsh-only]` only to DSH.
    SQLAlchemy and pydantic are imported on first need, so that a status check stays quick.
    """

    def __init__(
        self,
        home: StrPath | None = None,
        *,
        directory: StrPath | None = None,
        project: StrPath | None = ".",
        agent: str | None = None,
        read_only: bool = False,
    ) -> None:
        self.home = hindlog_home(home)
        self.path = self.home / "steward.db"
        self.settings = load_settings(self.home).memory
        self.directory = evolve_directory(directory or self.settings.directory)
        if directory and not self.directory.is_dir():
            raise InputError(f"{self.directory} is not a folder.")
        self.project = None if project is None else absolute(project)
        self.agent, self.read_only = agent, read_only
        self.db: sqlite3.Connection = open_database(self.path, FORMAT_VERSION)
        with storage_errors(self.path):
            self.db.execute("PRAGMA foreign_keys = ON")
            self.db.execute(f"PRAGMA query_only = {read_only:d}")
            was_killed = self.db.execute("SELECT 1 FROM backups WHERE unfinished").fetchall()
        if was_killed and not read_only:
            with self.queue.exclusive():
                pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close()

    @cached_property
    def ledger(self) -> "Ledger":
        from hindlog.memory.ledger import Ledger

        return Ledger(self.db, self.path)

    @cached_property
    def queue(self) -> "Queue":
        from hindlog.memory.queue import Queue

        return Queue(self.ledger, self.home, self.settings)

    def inventory(self, project: StrPath | None = None) -> Inventory:
        """The memory files as they are now."""
        folder = absolute(project) if project else self.project
        known = None if self.agent else self._known_folders
        files = [*evolve_files(self.directory, folder, known), *claude_files(folder, known)]
        return Inventory(files, folder, hide_dsh_only=self.agent not in (None, "dsh"))

    def _known_folders(self) -> list[str]:
        """The stores name a project by a hash or a lossy form of its folder."""
        from hindlog.archive.facade import Archive

        with Archive(self.home, read_only=True) as archive:
            return archive.projects()

    def _loaded_by_agent(self) -> Inventory:
        """The global files and the project's; with `agent`, only of the store that this agent reads."""
        evolve = evolve_files(self.directory, self.project) if self.agent in (None, "dsh") else ()
        claude = claude_files(self.project) if self.agent in (None, "claude") else ()
        return Inventory([*evolve, *claude], self.project)

    @cached_property
    def rounds(self) -> "Rounds":
        from hindlog.memory.rounds import Rounds

        return Rounds(self.ledger, self.settings.rounds, self.read_only)

    def status(self, inventory: Inventory | None = None) -> Status:
        """Pass an inventory that is already read to save reading the files again."""
        inventory, counter = inventory or self.inventory(), TokenCounter(self.home, self.read_only)
        with storage_errors(self.path):
            return read_status(self.db, inventory, self.settings, counter, every_project=not self.agent)

    def nudge(self, language: str = "en") -> str:
        """One line for the agent's system prompt. It is empty within budget, and in manual mode."""
        with storage_errors(self.path):
            tracks = read_tracks(self.db, self._loaded_by_agent(), self.settings)
        return nudge_line(tracks, self.settings, language)

    def complete(self) -> None:
        """Declare a pass complete: this restarts the timers of the files that `nudge` speaks of."""
        from hindlog.memory.passes import mark_swept

        mark_swept(self.ledger, self._loaded_by_agent())
        self.rounds.complete()

    def baseline(self, reset: bool = False) -> None:
        """Let the global tracks and the project's grow from their present size, or with `reset` no longer."""
        from hindlog.memory.passes import set_baselines

        set_baselines(self.ledger, self._loaded_by_agent(), reset)

    def audit(
        self,
        *,
        deep: bool = True,
        archive_check: bool = True,
        track: str | None = None,
        older_than_days: int | None = None,
        limit: int | None = None,
        evidence: bool = False,
        full: bool = False,
    ) -> "Audit":
        """`deep` finds clusters and receipts, `archive_check` screens the archives, `track` lists entries.

        The round is charged for the audit's compact text, or with `full` for all of it.
        """
        from hindlog.memory.audit.auditing import run_audit
        from hindlog.memory.audit.report import audit_text

        if evidence and self.agent and not self.project:
            raise InputError("An agent's evidence comes from its own project, and none was named.")
        inventory = self.inventory()
        found = run_audit(
            inventory,
            self.status(inventory),
            deep=deep,
            archive_check=archive_check,
            track=track,
            older_than_days=older_than_days,
            limit=limit,
            evidence_in=(self.home, self.project if self.agent else None) if evidence else None,
        )
        self.rounds.note_audit(audit_text(found, full=full))
        return found

    def scan(self) -> "Scan":
        """Queue the archiving of entries that are provably redundant."""
        from hindlog.memory.audit.scanning import scan

        return scan(self)

    def draft(self) -> "Submission":
        """Send the audit to the endpoint in the settings, and queue what its model proposes."""
        from hindlog.memory.drafting import draft

        return draft(self, self._loaded_by_agent())

    def test_endpoint(self) -> None:
        """Send the drafting endpoint one minimal request, and raise if that fails."""
        from hindlog.memory.endpoint import Endpoint

        Endpoint(self.settings.draft).test()

    def propose(self, proposals: Any, *, source: str = "api", session: str | None = None) -> "Submission":
        """Check and queue one proposal or a batch, given as JSON or as its Python value."""
        from hindlog.memory.inputs import parse_batch

        batch = parse_batch(proposals)
        return self.queue.submit(batch, self.inventory(None if self.agent else batch.cwd), source, session)

    def proposals(self, status: str | Iterable[str] = ()) -> list["Proposal"]:
        """Newest first."""
        return self.queue.proposals([status] if isinstance(status, str) else status)

    def proposal(self, proposal_id: str) -> "Proposal":
        return self.queue.proposal(proposal_id)

    def review(self, proposal_id: str, *, reveal: bool = False) -> "Review":
        """A proposal's diffs and what it would drop, with secrets masked unless `reveal`."""
        from hindlog.memory.review import review

        return review(self.proposal(proposal_id), reveal)

    def approve(self, *ids: str) -> list["Outcome"]:
        return self.queue.approve(ids)

    def reject(self, *ids: str) -> list["Outcome"]:
        return self.queue.reject(ids)

    def restore(self, *ids: str) -> list["Outcome"]:
        return self.queue.restore(ids)

    def undo(self, *ids: str) -> list["Outcome"]:
        return self.queue.undo(ids)

    def history(self, limit: int | None = None) -> list["HistoryEvent"]:
        from hindlog.memory import history

        with self.ledger.transaction(writes=False) as db:
            return history.events(self.ledger, db, limit)

    def removed(self, words: str = "") -> list["Removed"]:
        """Entries that proposals took out or replaced, whose text or reason holds these words."""
        from hindlog.memory import history

        with self.ledger.transaction(writes=False) as db:
            return history.removed(self.ledger, db, words)

    def trim_history(self, days: int) -> tuple[int, int]:
        from hindlog.memory import history

        with self.queue.exclusive(), self.ledger.transaction() as db:
            return history.trim(self.ledger, db, days)

    def forget(
        self,
        *,
        session: str | None = None,
        project: StrPath | None = None,
        before: Moment | None = None,
        text: str | None = None,
        dry_run: bool = False,
    ) -> int:
        """Erase from steward.db, and say how many records that touched. Memory files are left alone."""
        from hindlog.memory import history

        if not any((session, project, before, text and text.strip())):
            raise InputError("Name a text, a session, a project or a time.")
        with nullcontext() if dry_run else self.queue.exclusive():
            with self.ledger.transaction(writes=not dry_run) as db:
                if text:
                    count = history.erase_text(self.ledger, db, text.strip(), dry_run)
                else:
                    folders = project_folders(project) if project else []
                    until = None if before is None else parse_period(before)[0]
                    count = history.erase_records(self.ledger, db, session, folders, until, dry_run)
            if not dry_run:
                with storage_errors(self.path):
                    self.db.execute("VACUUM")
                    self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        return count
