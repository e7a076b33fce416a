"""`hindlog memory`: the steward's commands."""

import click

from hindlog.cli.lazy import LazyGroup

COMMANDS: dict[str, str] = {
    # Looking
    # Proposing
    # Deciding
}


@click.group(cls=LazyGroup, places=COMMANDS)
def memory() -> None:
    """Keep the agents' memory files healthy, through proposals that you approve.

    \b
    Example:
      hindlog memory status
    """
