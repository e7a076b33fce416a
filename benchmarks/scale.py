"""Does Hindlog scale? python -m benchmarks.scale"""

import os
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click

from benchmarks.corpus import MEGABYTE
from benchmarks.interfaces.stage import HINDLOG
from benchmarks.isolation import scratch_environment
from benchmarks.log_text import DSH
from benchmarks.measuring import median_seconds, run, timed, with_peak_memory
from benchmarks.queries import Query, draw_queries
from benchmarks.text_supply import TextSupply
from benchmarks.workload import generated_logs
from hindlog import Archive
from hindlog.demo.dsh_log import DshLog

# Megabytes of log lines, and the number of sessions where it is not the usual one.
SHAPES = {
    "50 MB": (50, None),
    "500 MB": (500, None),
    "5 GB": (5000, None),
    "20,000 sessions": (330, 20_000),
    "one 1 GB log": (1000, 1),
}
_NEEDLE = "quokka-4471"


@contextmanager
def _scratch_home(work: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=work) as folder:
        os.environ.update(scratch_environment(Path(folder)))
        yield Path(folder)


def _median_search(archive: Archive, queries: list[Query]) -> float:
    return median(
        median_seconds(archive.search, query.text, repeats=3) for query in queries if not query.filters
    )


def _row(logs: Path, megabytes: int, queries: list[Query], scratch: Path) -> list[str]:
    memory, (seconds, _) = with_peak_memory(lambda: timed(run, HINDLOG, "ingest", logs))
    needle = DshLog("needle")
    needle.prompt(f"Roll back to {_NEEDLE} if this fails.")
    run(HINDLOG, "ingest", needle.save(scratch))
    with Archive() as archive:
        store, mix = archive.path.stat().st_size, _median_search(archive, queries)
    return [
        f"{seconds:.1f} s",
        f"{megabytes / seconds:.0f}",
        f"{memory / MEGABYTE:.0f} MB",
        f"{store / MEGABYTE:,.0f} MB",
        f"{median_seconds(run, HINDLOG, 'ingest') * 1000:.0f} ms",
        f"{median_seconds(run, HINDLOG, 'search', _NEEDLE, repeats=11) * 1000:.0f} ms",
        f"{mix * 1000:.1f} ms",
    ]


def _appends(logs: Path, queries: list[Query], count: int, seed: int, scratch: Path) -> str:
    supply, chance = TextSupply(seed), random.Random(seed)
    growing = [DshLog(f"growing-{number}") for number in range(20)]
    with Archive() as archive, Archive(scratch / "fresh") as fresh:
        archive.ingest([logs, *(log.save(scratch / "growing").parent for log in growing)])
        times = []
        for _ in range(count):
            log = chance.choice(growing)
            log.prompt(supply.prose(120))
            log.reply(supply.prose(400))
            times.append(timed(archive.ingest, log.save(scratch / "growing").parent)[0])
        fresh.ingest([logs, scratch / "growing"])
        searches = [f"{_median_search(each, queries) * 1000:.1f} ms" for each in (archive, fresh)]
        first, last = (
            f"{median(some) * 1000:.1f} ms" for some in (times[: count // 10], times[-count // 10 :])
        )
    sizes = [f"{each.path.stat().st_size / MEGABYTE:.1f} MB" for each in (archive, fresh)]
    return (
        f"After {count:,} appends to the 50 MB archive: search {searches[0]} and {sizes[0]},"
        f" against {searches[1]}"
        f" and {sizes[1]} when read afresh. An append took {first} at first and {last} at the end."
    )


@click.command()
@click.option("--work", type=click.Path(path_type=Path), required=True, help="For the corpora; needs 6 GB.")
@click.option("--only", type=click.Choice(list(SHAPES)), multiple=True)
@click.option("--appends", default=10_000, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(work: Path, only: tuple[str, ...], appends: int, seed: int) -> None:
    """Ingest and search corpora of several sizes and shapes, with the same queries on each."""
    work.mkdir(parents=True, exist_ok=True)
    corpora = {
        name: generated_logs(work, SHAPES[name][0], seed, SHAPES[name][1], DSH)
        for name in ("50 MB", *(only or SHAPES))
    }
    queries = draw_queries(corpora["50 MB"], seed)
    columns = "First ingest | MB/s | Peak memory | Archive | Nothing new | Selective search | Mix, in process"
    click.echo(f"| Logs | {columns} |\n|---{'|---:' * 7}|")
    for name in only or SHAPES:
        with _scratch_home(work) as scratch:
            click.echo(f"| {name} | {' | '.join(_row(corpora[name], SHAPES[name][0], queries, scratch))} |")
    if appends:
        with _scratch_home(work) as scratch:
            click.echo("\n" + _appends(corpora["50 MB"], queries, appends, seed, scratch))


if __name__ == "__main__":
    main()
