"""The measures. Each yields figures for one contender; to add one, list it in `MEASURES`."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median, quantiles

from benchmarks.contenders.base import Contender, Searcher
from benchmarks.growing_logs import copy_growing_logs
from benchmarks.measuring import BenchmarkError, with_peak_memory
from benchmarks.queries import Query
from benchmarks.workload import Workload

REPEATS = 3
SESSIONS_INDEXED = "Sessions indexed"

OpenContender = Callable[[Path], Contender]


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str  # seconds, bytes, count or share


def corpus(open_contender: OpenContender, workload: Workload) -> Iterator[Figure]:
    with open_contender(workload.logs) as contender:
        peak, seconds = with_peak_memory(contender.ingest)
        store = contender.store_bytes()
        yield Figure("First ingest", seconds, "seconds")
        if contender.is_whole_tool:
            yield Figure("Peak memory, all processes", peak, "bytes")
        yield Figure("Store", store, "bytes")
        yield Figure("Store, of the log lines", store / workload.line_bytes, "share")
        if (sessions := contender.sessions_indexed()) is not None:
            if not sessions:
                raise BenchmarkError(f"{contender.name} indexed no session")
            yield Figure(SESSIONS_INDEXED, sessions, "count")
        if contender.is_whole_tool:
            unchanged = median(contender.ingest() for _ in range(REPEATS))
            yield Figure("Ingest, nothing changed", unchanged, "seconds")
            yield from _searches(contender, workload.queries)


def appending(open_contender: OpenContender, workload: Workload) -> Iterator[Figure]:
    if not workload.growing_logs:
        return
    root = Path.home() / "growing"
    turns = copy_growing_logs(workload.growing_logs, root)
    with open_contender(root) as contender:
        if not contender.is_whole_tool:
            return
        contender.ingest()
        seconds = defaultdict(list)
        for turn in turns:
            turn.append()
            seconds[turn.log_name].append(contender.ingest())
        _require_hits(contender, [Query("appended", turn.word) for turn in turns])
    for log_name, times in seconds.items():
        yield Figure(f"Ingest, one turn added to the {log_name} log", median(times), "seconds")


MEASURES = (corpus, appending)


def _searches(contender: Contender, queries: list[Query]) -> Iterator[Figure]:
    plain = [query for query in queries if not query.filters]
    filtered = [query for query in queries if query.filters and contender.takes_filters]
    with contender.command_search() as search:
        if search:
            by_kind = defaultdict(list)
            for query in plain + filtered:
                by_kind[query.kind].append(query)
            for kind, group in by_kind.items():
                yield Figure(f"Search command, {kind}", median(_times(search, group)), "seconds")
            yield from _answered("Search command", search, plain)
            yield from _answered("Search command, rare words", search, by_kind["rare"])
    with contender.in_process_search() as search:
        if search:
            yield from _percentiles("Search in process", _times(search, plain))
            yield from _percentiles("Search in process, filtered", _times(search, filtered))
            yield from _answered("Search in process", search, plain)


def _times(search: Searcher, queries: list[Query]) -> list[float]:
    return [search(query)[0] for _ in range(REPEATS) for query in queries]


def _percentiles(name: str, times: list[float]) -> Iterator[Figure]:
    if times:
        cuts = quantiles(times, n=100, method="inclusive")
        yield from (Figure(f"{name}, p{percent}", cuts[percent - 1], "seconds") for percent in (50, 95))


def _answered(name: str, search: Searcher, queries: list[Query]) -> Iterator[Figure]:
    """Finding nothing is quick, so a time means little without this."""
    if queries:
        answered = sum(search(query)[1] > 0 for query in queries)
        yield Figure(f"{name}, queries with a hit", answered / len(queries), "share")


def _require_hits(contender: Contender, queries: list[Query]):
    with contender.in_process_search() as in_process, contender.command_search() as command:
        search = in_process or command
        if missed := [query.text for query in queries if not search(query)[1]]:
            raise BenchmarkError(f"{contender.name} did not index the appended turns {', '.join(missed)}")
