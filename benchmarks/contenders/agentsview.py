"""agentsview, a Go program that indexes many agents' logs in SQLite."""

import os
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import orjson

from benchmarks.contenders.base import HITS_WANTED, Contender
from benchmarks.log_text import CLAUDE_CODEX, CLAUDE_FOLDER, CODEX_FOLDER, DSH, corpus_in
from benchmarks.measuring import count_in, folder_bytes, run, timed

_EVERY_SESSION = ("--include-children", "--include-one-shot", "--include-automated")


class Agentsview(Contender):
    name = "agentsview"
    requirement = "agentsview==0.46.1"
    notes: ClassVar = {
        CLAUDE_CODEX: "its full-text index holds messages, reasoning and commands, "
        "but no tool output and no written files. It stores both, except what was read from files. "
        "Searches go to a daemon that is already running."
    }

    def ingest(self):
        return self._timed("sync", AGENTSVIEW_NO_DAEMON="1")[0]

    def store_bytes(self):
        return folder_bytes(Path.home() / ".agentsview", "*.db*")

    def sessions_indexed(self):
        return count_in(Path.home() / ".agentsview" / "sessions.db", "SELECT count(*) FROM sessions")

    @contextmanager
    def command_search(self):
        def search(query):
            options = ("--json", "--fts", f"--limit={HITS_WANTED}", *_EVERY_SESSION)
            seconds, output = self._timed("session", "search", *options, "--", query.text)
            return seconds, len(orjson.loads(output)["matches"] or [])

        try:
            self._timed("daemon", "start")
            self._timed("sync")  # lets the daemon finish its own first pass before searches are timed
            yield search
        finally:
            self._timed("daemon", "stop")

    @cached_property
    def _binary(self) -> Path:
        """The program itself: the package's Python launcher would add its own start-up."""
        return next(self.venv.glob("lib/*/site-packages/agentsview/bin/agentsview"))

    @cached_property
    def _folders(self) -> dict[str, str]:
        if corpus_in(self.logs) == DSH:
            return {"DEEPSEEK_HARNESS_SESSIONS_DIR": str(self.logs)}
        return {
            "CLAUDE_PROJECTS_DIR": str(self.logs / CLAUDE_FOLDER),
            "CODEX_SESSIONS_DIR": str(self.logs / CODEX_FOLDER),
        }

    def _timed(self, *arguments: str, **variables: str) -> tuple[float, str]:
        settings = {
            "AGENTSVIEW_TELEMETRY_ENABLED": "0",
            "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
            "AGENTSVIEW_NO_BROWSER": "1",
            **self._folders,
        }
        return timed(run, self._binary, *arguments, env=os.environ | settings | variables)
