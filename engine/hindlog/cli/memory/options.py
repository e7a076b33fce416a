"""How every memory command is told which store and project are meant."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from hindlog.memory.facade import Steward


def with_steward(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --dir and --project, and passes an open `Steward` as the first argument."""

    @click.option(
        "--dir", "directory", type=click.Path(), help="Evolve's store. Default: $DSH_HOME/memories."
    )
    @click.option(
        "--project", type=click.Path(), default=".", help="The project's folder. Default: this one."
    )
    @wraps(function)
    def command(directory: str | None, project: str, **options: Any) -> None:
        with Steward(directory=directory, project=project) as steward:
            function(steward, **options)

    return command
