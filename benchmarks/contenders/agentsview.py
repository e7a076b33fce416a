"""agentsview, a Go program that indexes many agents' logs in SQLite."""

import os
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

import orjson

from benchmarks.contenders.base import HITS_WANTED, Contender
from benchmarks.measuring import folder_bytes, run, timed

_EVERY_SESSION = ("--include-children", "--include-one-shot", "--include-automated")


class Agentsview(Contender):
    name = "agentsview"
    requirement = "agentsview==0.46.1"

    def ingest(self):
        return self._timed("sync", AGENTSVIEW_NO_DAEMON="1")[0]

    def store_bytes(self):
        return folder_bytes(Path.home() / ".agentsview", "*.db*")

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

    def _timed(self, *arguments: str, **variables: str) -> tuple[float, str]:
        settings = {
            "AGENTSVIEW_TELEMETRY_ENABLED": "0",
            "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
            "AGENTSVIEW_NO_BROWSER": "1",
            "DEEPSEEK_HARNESS_SESSIONS_DIR": str(self.logs),
        }
        return timed(run, self._binary, *arguments, env=os.environ | settings | variables)
