"""`hindlog memory audit` and `scan`."""

import click

from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import COUNT, json_option
from hindlog.cli.output import counted, note, print_json
from hindlog.memory.audit.report import audit_text
from hindlog.memory.facade import Steward


@click.command()
@click.option("--track", metavar="NAME", help="List this track's entries, or `all`.")
@click.option("--older-than", type=COUNT, metavar="DAYS", help="List only entries older than this.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="Rows for each track or section.")
@click.option("--evidence", is_flag=True, help="Say when each entry's subject last came up in a session.")
@click.option("--deep", is_flag=True, help="Add clusters, receipts and the pre-screen to a listing.")
@click.option("--full", is_flag=True, help="Show every finding, and cut no entry.")
@json_option
@with_steward
def audit(
    steward: Steward,
    track: str | None,
    older_than: int | None,
    limit: int | None,
    evidence: bool,
    deep: bool,
    full: bool,
    as_json: bool,
) -> None:
    """Find duplicates, contradictions and leftovers. Changes no memory file.

    \b
    Example:
      hindlog memory audit
      hindlog memory audit --track memory --older-than 90 --evidence
    """
    deep = deep or (track is None and older_than is None)
    found = steward.audit(
        deep=deep,
        archive_check=deep,
        track=track,
        older_than_days=older_than,
        limit=limit,
        evidence=evidence,
        full=full or as_json,
    )
    if as_json:
        print_json(found)
    else:
        click.echo(audit_text(found, full=full))


@click.command()
@json_option
@with_steward
def scan(steward: Steward, as_json: bool) -> None:
    """Propose archiving the entries that another one repeats word for word.

    \b
    Example:
      hindlog memory scan
    """
    found = steward.scan()
    if as_json:
        print_json(found)
        return
    for problem in found.problems:
        note(problem)
    queued = f"Queued {counted(len(found.ids), 'proposal')}: {' '.join(found.ids)}"
    click.echo(queued if found.ids else "Nothing new is provably redundant.")
    if applied := [outcome.id for outcome in found.automatic if outcome.ok]:
        click.echo(f"Applied automatically: {' '.join(applied)}")
    if found.skipped:
        click.echo(f"Skipped {found.skipped}: queued already, declined before, or waiting for the queue.")
