"""The `hindlog` command."""

import io
import sys
from contextlib import suppress
from typing import Any

import click

from hindlog.cli.lazy import LazyGroup
from hindlog.errors import HindlogError

COMMANDS = (
    *("demo", "ingest", "search", "sessions", "show", "prompt", "lost", "export", "sql", "forget", "serve"),
    *("memory", "snapshot", "setup", "pin", "mcp", "hook", "config", "doctor", "backup", "reindex"),
)


class _Commands(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            result = super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly.
        except (HindlogError, OSError) as error:
            from hindlog.text.terminal import inert

            raise click.ClickException(inert(str(error))) from error
        if sys.stderr.isatty() and ctx.invoked_subcommand != "memory":  # Those commands show the queue.
            _mention_pending_proposals()
        return result


def _mention_pending_proposals() -> None:
    from hindlog.paths import hindlog_home

    with suppress(HindlogError, OSError):
        if (hindlog_home() / "steward.db").exists():
            from hindlog.memory.pending import reminder

            if line := reminder(hindlog_home()):
                click.echo(line, err=True)


@click.group(
    cls=_Commands,
    places={name: f"{name}:{name}" for name in COMMANDS},
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="hindlog")
def main() -> None:
    """Search your coding agents' history, and see what the model can no longer see.

    \b
    Example:
      hindlog search "why did we drop redis"
    """
