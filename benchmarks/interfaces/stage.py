"""A scratch home that holds a corpus and one very long session."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.measuring import median_seconds, run
from benchmarks.queries import draw_queries
from hindlog import Archive
from hindlog.demo.dsh_log import DshLog

HINDLOG = Path(sys.executable).with_name("hindlog")
LONG = "long-session"
_TURNS_BETWEEN_COMPACTIONS = 150

Timings = Iterator[tuple[str, float]]


@dataclass
class Stage:
    scratch: Path
    logs: Path
    seed: int
    question: str
    word: str
    sessions: dict[str, str]  # By description: a usual one, and the long one.
    project: str

    def command(self, *arguments: object, **options) -> float:
        return median_seconds(lambda: run(HINDLOG, *arguments, **options))

    def search_seconds(self) -> float:
        return median(self.command("search", query, "--json") for query in (self.word, self.question))


def set_up(scratch: Path, logs: Path, seed: int, long_events: int) -> Stage:
    _long_session(long_events).save(scratch / "long")
    run(HINDLOG, "ingest", logs, scratch / "long")
    queries = {query.kind: query.text for query in draw_queries(logs, seed)}
    with Archive() as archive:
        compacted = archive.sql(
            "SELECT session, project FROM messages WHERE kind = 'summary' GROUP BY 1"
        ).rows
    usual, project = next(row for row in compacted[len(compacted) // 2 :] + compacted if row[0] != LONG)
    sessions = {"usual session": usual, f"{long_events:,} events": LONG}
    return Stage(scratch, logs, seed, queries["question"], queries["common"], sessions, project)


def _long_session(events: int) -> DshLog:
    log = DshLog(LONG)
    for turn in range(1, events // 4 + 1):
        log.prompt(f"Step {turn}: check `handler_{turn}` in src/part_{turn % 97}.py, and keep **the limit**.")
        log.tool("read", {"file_path": f"src/part_{turn % 97}.py"}, json.dumps({"line": turn, "ok": True}))
        log.reply(f"Handler {turn} is fine.\n\n- it returns early\n- it logs the error")
        if turn % _TURNS_BETWEEN_COMPACTIONS == 0:
            log.compact(f"Checked the handlers up to {turn}.", keep=4)
    return log
