"""Opens the archive for a command, and shows the progress of an ingest."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from hindlog.archive.facade import Archive
from hindlog.archive.ingesting.mirror import Progress
from hindlog.cli.output import note

_BAR_AFTER_SECONDS = 0.3


@contextmanager
def progress_bar() -> Iterator[Progress | None]:
    """A bar on a terminal, which appears only if the work takes a noticeable time."""
    if not sys.stderr.isatty():
        yield None
        return
    started = time.monotonic()
    bars: list[tuple[Any, Any]] = []

    def update(done: int, total: int) -> None:
        if not bars and time.monotonic() - started > _BAR_AFTER_SECONDS:
            from rich import progress
            from rich.console import Console

            columns = (*progress.Progress.get_default_columns(), progress.DownloadColumn())
            bar = stack.enter_context(
                progress.Progress(*columns, console=Console(stderr=True), transient=True)
            )
            bars.append((bar, bar.add_task("Reading logs")))
        for bar, task in bars:
            bar.update(task, completed=done, total=total)

    with ExitStack() as stack:
        yield update


@contextmanager
def fresh_archive() -> Iterator[Archive]:
    """The archive, caught up with the logs as far as that can be done without waiting."""
    with Archive() as archive:
        with progress_bar() as progress:
            complete = archive.catch_up(progress)
        if not complete:
            note("Some logs are not read yet, so this answer may be incomplete. `hindlog doctor` lists them.")
        yield archive
