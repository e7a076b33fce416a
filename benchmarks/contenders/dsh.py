"""The full-text engine inside DSH, timed within DSH's own process by dsh_plugin.mjs."""

import os
import socket
import subprocess
from contextlib import nullcontext
from pathlib import Path

import orjson

from benchmarks.contenders.base import HITS_WANTED, Contender
from benchmarks.log_text import DSH, find_logs
from benchmarks.measuring import BenchmarkError, folder_bytes
from benchmarks.queries import Query

_HERE = Path(__file__).parent
_NETWORK_PLUGINS = (
    "deepseek-account",
    "llm-deepseek-account",
    "plugin-package-inventory-deepseek",
    "session-log-deepseek",
    "session-telemetry-otel",
    "tool-web",
    "web-deepseek-api",
    "web-fetch-http",
    "web-search-deepseek",
)
_START_SECONDS = 60


class DshEngine(Contender):
    name = "dsh"
    requirement = "deepseek-harness-sdk==0.2.1rc2"
    reads = (DSH,)

    def __enter__(self):
        self._home = Path(os.environ["DSH_HOME"])
        with socket.create_server(("127.0.0.1", 0)) as server:
            server.settimeout(_START_SECONDS)
            self._configure(port=server.getsockname()[1])
            command = (self.venv / "bin" / "python", "-P", _HERE / "dsh_host.py")
            host = self.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
            if not host.stdout.readline():
                raise BenchmarkError("DSH did not start.")
            self._plugin = self.enter_context(self.enter_context(server.accept()[0]).makefile("rwb"))
        return self

    def ingest(self):
        """DSH has no such command: every search first brings the index up to date."""
        return self._search(Query("absent", "nothingholdsthisword"))[0]

    def store_bytes(self):
        return folder_bytes(self._home, "search.db*")

    def in_process_search(self):
        return nullcontext(self._search)

    def _search(self, query: Query) -> tuple[float, int]:
        request = {"query": query.text.strip('"'), "limit": HITS_WANTED}  # to DSH any query is a phrase
        self._plugin.write(orjson.dumps(request) + b"\n")
        self._plugin.flush()
        answer = orjson.loads(self._plugin.readline() or b'{"error": "it stopped"}')
        if "error" in answer:
            raise BenchmarkError(f"DSH could not search: {answer['error']}")
        return answer["seconds"], answer["hits"]

    def _configure(self, port: int):
        compression = "zstd" if any(log.suffix == ".zstd" for log in find_logs(self.logs)) else "none"
        stopwatch = {"id": "stopwatch", "name": str(_HERE / "dsh_plugin.mjs"), "config": {"port": port}}
        patch = [
            *({"id": plugin, "disabled": True} for plugin in _NETWORK_PLUGINS),
            {
                "id": "session-persistence-jsonl",
                "config": {"root": str(self.logs), "compression": compression},
            },
            {
                "id": "session-query-sqlite",
                "config": {"path": str(self._home / "search.db"), "openAt": "startup"},
            },
            {"insert": [stopwatch]},
        ]
        (self._home / "cordis.patch.yml").write_bytes(orjson.dumps(patch))
