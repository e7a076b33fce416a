"""The `hindlog` command."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from hindlog.errors import HindlogError

# Each command's module is imported when it is called for, to keep start-up short.
COMMANDS = (
    "demo",
    "ingest",
    "search",
    "sessions",
    "show",
    "prompt",
    "lost",
    "export",
    "sql",
    "forget",
    "serve",
    "config",
    "doctor",
    "reindex",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"hindlog.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="replace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly.
        except (HindlogError, OSError) as error:
            from hindlog.text.terminal import inert

            raise click.ClickException(inert(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="hindlog")
def main() -> None:
    """Search your coding agents' history, and see what the model can no longer see.

    \b
    Example:
      hindlog search "why did we drop redis"
    """
