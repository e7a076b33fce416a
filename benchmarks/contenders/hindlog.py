"""Hindlog, through its installed command and its Python API."""

import os
import sysconfig
from contextlib import contextmanager, nullcontext
from pathlib import Path

import orjson

from benchmarks.contenders.base import HITS_WANTED, Contender
from benchmarks.measuring import BenchmarkError, folder_bytes, run, timed

_COMMAND = Path(sysconfig.get_path("scripts"), "hindlog")


class Hindlog(Contender):
    name = "hindlog"
    takes_filters = True
    _knows_logs = False

    def ingest(self):
        roots = [] if self._knows_logs else [self.logs]
        self._knows_logs = True
        return timed(run, _COMMAND, "ingest", *roots, "--json")[0]

    def store_bytes(self):
        return folder_bytes(Path(os.environ["HINDLOG_HOME"]))

    def sessions_indexed(self):
        return len(orjson.loads(run(_COMMAND, "sessions", "--json"))["sessions"])

    def command_search(self):
        def search(query):
            filters = [f"--{name}={value}" for name, value in query.filters.items()]
            options = ("--json", f"--limit={HITS_WANTED}", *filters)
            seconds, output = timed(run, _COMMAND, "search", *options, "--", query.text)
            answer = orjson.loads(output)
            if not answer["complete"]:
                raise BenchmarkError(f"Hindlog searched an incomplete archive for {query.text}")
            return seconds, len(answer["hits"])

        return nullcontext(search)

    @contextmanager
    def in_process_search(self):
        from hindlog import Archive  # only this contender's process pays for the import

        def search(query):
            seconds, answer = timed(archive.search, query.text, limit=HITS_WANTED, **query.filters)
            return seconds, len(answer.hits)

        with Archive() as archive:
            yield search
