from contextlib import suppress

import click

from hindlog.archive.facade import Archive
from hindlog.archive.ingesting.mirror import IngestReport
from hindlog.cli.opening import progress_bar
from hindlog.cli.options import json_option
from hindlog.cli.output import counted, note, print_json


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--watch", is_flag=True, help="Keep following the logs until Ctrl-C.")
@json_option
def ingest(paths: tuple[str, ...], watch: bool, as_json: bool) -> None:
    """Read session logs into the archive.

    PATHS are remembered. With none, the remembered paths and the agents' own folders are read.
    An ingest that was stopped goes on where it left off.

    \b
    Example:
      hindlog ingest ~/backups/dsh-sessions
    """
    with Archive() as archive:
        with progress_bar() as progress:
            report = archive.ingest(paths, progress)
        _print(report, as_json)
        if watch:
            with suppress(KeyboardInterrupt):
                note("Watching for changes. Press Ctrl-C to stop.")
                for report in archive.mirror.watch():
                    _print(report, as_json)


def _print(report: IngestReport, as_json: bool) -> None:
    if as_json:
        print_json(report)
        return
    for problem in report.problems:
        note(f"{problem.path}: {problem.message}")
    changes = f"Added or changed {counted(report.events, 'event')} in {counted(report.sessions, 'session')}."
    click.echo(changes if report.sessions else "Nothing new.")
