import os
import tempfile
from pathlib import Path

import click

from benchmarks.corpus import write_corpus
from benchmarks.interfaces import agents, commands, memory, pages, snapshot
from benchmarks.interfaces.stage import set_up
from benchmarks.isolation import scratch_environment

GROUPS = {
    "commands": commands.time_commands,
    "api": commands.time_api,
    "pages": pages.time_pages,
    "snapshot": snapshot.time_snapshot,
    "memory": memory.time_memory,
    "agents": agents.time_agents,
    "rewrites": commands.time_rewrites,
}


@click.command()
@click.option("--megabytes", default=50.0, show_default=True, help="Of logs to generate.")
@click.option(
    "--logs", type=click.Path(exists=True, path_type=Path), help="A generated corpus to use instead."
)
@click.option("--long-events", default=100_000, show_default=True, help="In the one long session.")
@click.option("--seed", default=1, show_default=True)
@click.option("--only", type=click.Choice(list(GROUPS)), multiple=True)
def main(megabytes: float, logs: Path | None, long_events: int, seed: int, only: tuple[str, ...]):
    """Print the median of five runs of each, and its ratio to one `hindlog search` command."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        if not logs:
            write_corpus(logs := scratch / "logs", megabytes, seed)
        os.environ.update(scratch_environment(scratch))
        stage = set_up(scratch, logs.resolve(), seed, long_events)
        click.echo("| What | Time | Searches |\n|---|---:|---:|")
        for name, group in GROUPS.items():
            if name in (only or GROUPS):
                search = stage.search_seconds()
                for what, seconds in [("search command", search), *group(stage)]:
                    click.echo(f"| {what} | {seconds * 1000:,.1f} ms | {seconds / search:.2f} |")


main()
