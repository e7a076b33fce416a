import click

from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import json_option
from hindlog.cli.output import counted, print_json, print_table
from hindlog.memory.facade import Steward
from hindlog.text.times import local_time

_FIGURES = ("audit_tokens", "propose_tokens", "proposals", "applied", "failed")


@click.command()
@json_option
@with_steward
def rounds(steward: Steward, as_json: bool) -> None:
    """Show what the last rounds of tidying cost, in estimated tokens.

    \b
    Example:
      hindlog memory rounds
    """
    listed, summary = steward.rounds.list(), steward.rounds.summary()
    if as_json:
        print_json({"rounds": listed, "summary": summary, "tokens_estimated": True})
    elif not listed:
        click.echo("No rounds yet. An audit or a proposal opens one.")
    else:
        print_table(
            ("started", "state", *(name.replace("_", " ") for name in _FIGURES)),
            (
                (local_time(each.started), each.reason or "open", *(getattr(each, name) for name in _FIGURES))
                for each in listed
            ),
        )
        average = f"Average of {counted(summary.rounds, 'closed round')}: {summary.average_tokens:,}. "
        click.echo(f"Tokens are estimates. {average if summary.rounds else ''}Target: {summary.target:,}.")
