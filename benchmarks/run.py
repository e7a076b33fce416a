"""Times Hindlog beside its peers in one run: python -m benchmarks.run --megabytes 500"""

import os
import platform
import sqlite3
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import orjson
from platformdirs import user_cache_path

from benchmarks.contenders import CONTENDERS
from benchmarks.corpus import corpus_option, sessions_option
from benchmarks.log_text import DSH, find_logs
from benchmarks.measures import MEASURES
from benchmarks.measuring import BenchmarkError, median_seconds, run
from benchmarks.report import BASELINE, Report
from benchmarks.trial import run_trial
from benchmarks.workload import Workload, copied_logs, describe, generated_growing_logs, generated_logs

PEERS = [name for name in CONTENDERS if name != BASELINE]


def _parse_peers(context, parameter, value: str | None) -> list[str] | None:
    if value is None:
        return None
    names = [name.strip() for name in value.split(",") if name.strip()]
    return [click.Choice(PEERS).convert(name, parameter, context) for name in dict.fromkeys(names)]


@click.command(context_settings={"show_default": True})
@corpus_option
@sessions_option
@click.option("--megabytes", type=click.FloatRange(0, min_open=True), default=50, help="Of logs to generate.")
@click.option(
    "--logs",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    multiple=True,
    help="Time a copy of these logs instead: a DSH sessions folder, or folders that hold "
    "Claude Code's projects/ or Codex's sessions/. May be repeated.",
)
@click.option(
    "--peers", callback=_parse_peers, help="Separated by commas. Default: all that read the corpus."
)
@click.option(
    "--append-megabytes",
    type=click.FloatRange(0),
    default=100,
    help="Size of the large log that turns are appended to; 0 skips that measure. DSH only.",
)
@click.option("--seed", default=1)
@click.option(
    "--work",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=user_cache_path("hindlog-benchmarks"),
    help="Where generated logs and the peers' virtual environments are kept.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object instead of a table.")
def main(corpus, sessions, megabytes, logs, peers, append_megabytes, seed, work, as_json):
    """Time Hindlog and its peers on the same logs, one after another.

    \b
    Example:
      python -m benchmarks.run --corpus claude-codex --megabytes 300
    """
    for folder in logs:
        if not find_logs(folder, corpus):
            raise click.UsageError(f"{folder} holds no {corpus} logs. See --corpus and --logs in --help.")
        if work.is_relative_to(folder.resolve()):
            raise click.UsageError("--work must lie outside --logs, which is never written to.")
    able = [name for name in PEERS if corpus in CONTENDERS[name].reads]
    peers = able if peers is None else peers
    if unable := [name for name in peers if name not in able]:
        raise click.UsageError(f"{corpus} logs cannot be read by {', '.join(unable)}.")
    append_megabytes = append_megabytes if corpus == DSH else 0
    work.mkdir(parents=True, exist_ok=True)
    click.echo("Preparing the logs", err=True)
    with TemporaryDirectory(dir=work) as scratch:
        root = (
            copied_logs(logs, corpus, Path(scratch))
            if logs
            else generated_logs(work, megabytes, seed, sessions, corpus)
        )
        growing = generated_growing_logs(work, append_megabytes, seed) if append_megabytes else None
        workload = describe(root, seed, growing)
        python_start = median_seconds(run, sys.executable, "-c", "import click, sqlite3")
        report = Report(_machine(), workload.sessions, workload.line_bytes, append_megabytes, python_start)
        for name in (BASELINE, *peers):
            _measure(name, workload, work, report)
            if note := CONTENDERS[name].notes.get(corpus):
                report.notes[name] = note
    click.echo(orjson.dumps(report) if as_json else report.markdown())
    sys.exit(1 if report.failures else 0)


def _measure(name: str, workload: Workload, work: Path, report: Report):
    """A contender that fails is reported, and the others still run."""
    report.figures[name] = []
    for measure in MEASURES:
        click.echo(f"Timing {name}: {measure.__name__}", err=True)
        try:
            report.figures[name] += run_trial(measure, CONTENDERS[name], workload, work)
        except BenchmarkError as error:
            report.failures.append(f"{name}, {measure.__name__}: {error}")


def _machine() -> str:
    hardware = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    return f"{hardware}, Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"


if __name__ == "__main__":
    main()
