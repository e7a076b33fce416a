"""agrep, a Rust and Python program that indexes many agents' logs in SQLite."""

import os
import shutil
from contextlib import nullcontext
from pathlib import Path
from typing import ClassVar

import orjson

from benchmarks.contenders.base import HITS_WANTED, Contender
from benchmarks.log_text import CLAUDE_CODEX, CLAUDE_FOLDER, CODEX_FOLDER
from benchmarks.measuring import count_in, folder_bytes, run, timed

# With these it starts nothing in the background, so all its work falls within the timed command.
_FOREGROUND_ONLY = ("AGREP_NO_FETCH", "AGREP_NO_DAEMON", "AGREP_NO_SEM_WORKER", "AGREP_NO_RESIDENT")
_FOUND_OR_NOT = (0, 1)


class Agrep(Contender):
    name = "agrep"
    requirement = "agrep==0.4.6"
    reads = (CLAUDE_CODEX,)
    notes: ClassVar = {
        CLAUDE_CODEX: "indexes the first 800 characters of each command and tool output, and 64,000 of a "
        "reply; no reasoning, written files, attachments or injected text. Its index is of trigrams, which "
        "costs more and finds parts of words. Semantic search and its daemons are off: indexing ends "
        "within the timed command, and each search starts cold."
    }

    def __enter__(self):
        """It takes no folder as an argument, so the logs are copied into its scratch home."""
        claude, codex = Path.home() / ".claude", Path.home() / ".codex"
        for home, folder in ((claude, CLAUDE_FOLDER), (codex, CODEX_FOLDER)):
            if (self.logs / folder).is_dir():
                shutil.copytree(self.logs / folder, home / folder)
        os.sync()  # or writing the copies out would slow its ingest
        homes = {"AGREP_HOME": str(Path.home()), "CLAUDE_CONFIG_DIR": str(claude), "CODEX_HOME": str(codex)}
        self._environment = os.environ | homes | dict.fromkeys(_FOREGROUND_ONLY, "1")
        self._store = Path.home() / ".local" / "share" / "agrep"
        return self

    def ingest(self):
        return self._timed("index")[0]

    def store_bytes(self):
        return folder_bytes(self._store)

    def sessions_indexed(self):
        return count_in(self._store / "corpus.db", "SELECT count(DISTINCT session) FROM msgs")

    def command_search(self):
        def search(query):
            options = ("--lexical", "--json", f"--max={HITS_WANTED}")
            text = query.text.strip('"')  # it would look for the quotation marks
            seconds, output = self._timed("search", *options, "--", text, fine=_FOUND_OR_NOT)
            return seconds, orjson.loads(output.partition("\n")[0])["completeness"]["shown"]

        return nullcontext(search)

    def _timed(self, *arguments: str, **options) -> tuple[float, str]:
        return timed(run, self.venv / "bin" / "agrep", *arguments, env=self._environment, **options)
