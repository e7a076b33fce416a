import click

from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import json_option
from hindlog.cli.output import print_json, print_table


@click.command()
@click.argument("sessions", nargs=-1)
@click.option("--project", type=click.Path(), default=".", metavar="DIR", help="Default: this folder.")
@click.option("--remove", is_flag=True, help="Unpin them.")
@json_option
def pin(sessions: tuple[str, ...], project: str, remove: bool, as_json: bool) -> None:
    """Let the agents in a project recall sessions from elsewhere, and list the pins.

    Pinning a Tavern playthrough pins all of its sessions.

    \b
    Example:
      hindlog pin 3f9a1c2e --project ~/work/shop
    """
    with fresh_archive() as archive:
        for session in sessions:
            archive.pin(session, project, pinned=not remove)
        pins = archive.pins()
    if as_json:
        print_json({"pins": pins})
    else:
        print_table(["project", "session", "title"], pins)
