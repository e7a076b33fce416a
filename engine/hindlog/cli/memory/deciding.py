"""Approving, rejecting, restoring and undoing. One failure does not stop the rest."""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress

import click

from hindlog.cli.memory.diffs import review_lines
from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import json_option, reveal_option, yes_option
from hindlog.cli.output import note, print_json
from hindlog.errors import NotFoundError
from hindlog.memory.facade import Steward
from hindlog.memory.queue import Outcome
from hindlog.text.terminal import inert_line

_ids_argument = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Every pending proposal, oldest first.")
@yes_option
@reveal_option
@json_option
@with_steward
def approve(
    steward: Steward, ids: Sequence[str], everything: bool, yes: bool, reveal: bool, as_json: bool
) -> None:
    """Show the diffs, ask, and apply each proposal whole or not at all.

    \b
    Example:
      hindlog memory approve p0007 p0008
    """
    if everything == bool(ids):
        raise click.UsageError("Name the proposals, or give --all alone.")
    if everything:
        ids = [proposal.id for proposal in reversed(steward.proposals("pending"))]
        if not ids:
            note("No proposal is pending.")
    if not yes:
        _confirm(steward, ids, "pending", "Apply", reveal)
    report(steward.approve(*ids), as_json)


@click.command()
@_ids_argument
@json_option
@with_steward
def reject(steward: Steward, ids: Sequence[str], as_json: bool) -> None:
    """Turn proposals down. `restore` queues them again.

    \b
    Example:
      hindlog memory reject p0007
    """
    report(steward.reject(*ids), as_json)


@click.command()
@_ids_argument
@json_option
@with_steward
def restore(steward: Steward, ids: Sequence[str], as_json: bool) -> None:
    """Queue rejected, failed, stale or undone proposals again. No memory file changes.

    \b
    Example:
      hindlog memory restore p0007
    """
    report(steward.restore(*ids), as_json)


@click.command()
@_ids_argument
@yes_option
@reveal_option
@json_option
@with_steward
def undo(steward: Steward, ids: Sequence[str], yes: bool, reveal: bool, as_json: bool) -> None:
    """Put back the entries that an applied proposal changed, and keep what was written since.

    \b
    Example:
      hindlog memory undo p0007
    """
    if not yes:
        _confirm(steward, ids, "applied", "Undo", reveal)
    report(steward.undo(*ids), as_json)


def _confirm(steward: Steward, ids: Sequence[str], status: str, verb: str, reveal: bool) -> None:
    """Shows every proposal named, and asks if any can be acted on. The others fail with their reasons."""
    ready = []
    for proposal_id in dict.fromkeys(ids):
        with suppress(NotFoundError):
            review = steward.review(proposal_id, reveal=reveal)
            click.echo("\n".join(review_lines(review)) + "\n", err=True)
            if review.status == status:
                ready.append(review.id)
    if ready:
        click.confirm(f"{verb} {', '.join(ready)}?", abort=True, err=True)


def outcome_line(outcome: Outcome) -> str:
    line = f"{outcome.id}: {outcome.message}"
    if outcome.status == "stale" and not outcome.ok:
        line += f" `hindlog memory show {outcome.id}` has the difference."
    return inert_line(line)


def print_outcomes(outcomes: Iterable[Outcome]) -> None:
    for outcome in outcomes:
        click.echo(outcome_line(outcome), err=not outcome.ok)


def report(outcomes: list[Outcome], as_json: bool) -> None:
    if as_json:
        print_json({"results": outcomes})
    else:
        print_outcomes(outcomes)
    if not all(outcome.ok for outcome in outcomes):
        sys.exit(1)
