from typing import Any

import click

from hindlog.archive.sessions import Session
from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import COUNT, json_option, session_filters
from hindlog.cli.output import print_json, print_table
from hindlog.text.times import local_time


@click.command()
@session_filters
@click.option("--limit", type=COUNT, metavar="N", help="Only the newest N.")
@json_option
def sessions(as_json: bool, **options: Any) -> None:
    """List sessions, the most recently active first.

    \b
    Example:
      hindlog sessions --project . --since 7d
    """
    with fresh_archive() as archive:
        found = archive.sessions(**options)
    if as_json:
        print_json({"sessions": found})
    elif found:
        rows = [
            (each.name, local_time(each.updated), each.agent, _title(each), each.project) for each in found
        ]
        print_table(["session", "last active", "agent", "title", "project"], rows)
    else:
        click.echo("No sessions. `hindlog ingest FOLDER` reads logs that are kept somewhere else.")


def _title(session: Session) -> str:
    remarks = [remark for remark in (session.relation, session.log_gone and "log gone") if remark]
    return session.title + (f" ({', '.join(remarks)})" if remarks else "")
