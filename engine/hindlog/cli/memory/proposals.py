"""Making proposals, and looking at them."""

from typing import BinaryIO

import click

from hindlog.cli.memory.deciding import print_outcomes
from hindlog.cli.memory.diffs import review_lines
from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import COUNT, json_option, reveal_option
from hindlog.cli.output import note, print_json, print_table
from hindlog.memory.facade import Steward
from hindlog.memory.proposals import STATUSES
from hindlog.memory.review import listed


@click.command()
@click.argument("file", type=click.File("rb"))
@json_option
@with_steward
def propose(steward: Steward, file: BinaryIO, as_json: bool) -> None:
    """Queue the proposals in a JSON file, or with - on standard input: all of them or none.

    \b
    A proposal, or up to 20 in {"proposals": [...]}:
      {"summary": "Drop the old port", "reason": "it moved",
       "ops": [{"op": "archive", "target": "memory", "match": "port 5433"}]}

    An op is archive, remove, replace (with "content") or purge. "match" is an entry's id,
    or text that only that entry holds.

    \b
    Example:
      hindlog memory propose tidy.json
    """
    from hindlog.memory.inputs import MAX_INPUT_BYTES

    submission = steward.propose(file.read(MAX_INPUT_BYTES + 1), source="api")
    if as_json:
        print_json(submission)
        return
    click.echo(f"Queued {', '.join(submission.ids)}.")
    print_outcomes(submission.automatic)
    if len(submission.automatic) < len(submission.ids):
        note("Decide with `hindlog memory review`.")


@click.command("list")
@click.option("--status", type=click.Choice(STATUSES), multiple=True, help="Only these. Default: all.")
@click.option("--limit", type=COUNT, help="At most this many.")
@json_option
@with_steward
def list_proposals(steward: Steward, status: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """List the proposals, newest first.

    \b
    Example:
      hindlog memory list --status pending
    """
    rows = [listed(proposal) for proposal in steward.proposals(status)[:limit]]
    if as_json:
        print_json({"proposals": rows})
    elif rows:
        print_table(
            ("id", "status", "age", "ops", "summary"),
            ((row.id, row.status, f"{row.age_days}d", row.operations, row.summary) for row in rows),
        )
    else:
        note("No proposals.")


@click.command()
@click.argument("proposal_id", metavar="ID")
@reveal_option
@json_option
@with_steward
def show(steward: Steward, proposal_id: str, reveal: bool, as_json: bool) -> None:
    """Show what a proposal changes, and each fact or tag that it would drop.

    \b
    Example:
      hindlog memory show p0007
    """
    review = steward.review(proposal_id, reveal=reveal)
    if as_json:
        print_json(review)
    else:
        click.echo("\n".join(review_lines(review)))
