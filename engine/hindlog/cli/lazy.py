from importlib import import_module
from typing import Any

import click


class LazyGroup(click.Group):
    """Imports a command's module only when it is called for, to keep start-up short."""

    def __init__(self, *arguments: Any, places: dict[str, str], **options: Any) -> None:
        """`places` maps each command's name to `module:function`, below `hindlog.cli`."""
        super().__init__(*arguments, **options)
        self._places = places

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self._places)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._places:
            return None
        module, _, function = self._places[cmd_name].partition(":")
        command: click.Command = getattr(import_module(f"hindlog.cli.{module}"), function)
        return command
