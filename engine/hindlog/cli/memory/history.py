import click

from hindlog.cli.memory.diffs import visible
from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import COUNT, json_option, reveal_option, yes_option
from hindlog.cli.output import bold, counted, dim, note, print_json, print_table
from hindlog.memory.facade import Steward
from hindlog.memory.history import HistoryEvent, Removed
from hindlog.memory.review import masked_removed
from hindlog.text.times import local_time


@click.command()
@click.argument("words", nargs=-1)
@click.option("--removed", is_flag=True, help="List the removed entries whose text or reason holds WORDS.")
@click.option(
    "--trim",
    type=click.IntRange(0, 100_000),
    metavar="DAYS",
    help="Delete finished proposals and events older than this.",
)
@click.option("--limit", type=COUNT, help="At most this many.")
@yes_option
@reveal_option
@json_option
@with_steward
def history(
    steward: Steward,
    words: tuple[str, ...],
    removed: bool,
    trim: int | None,
    limit: int | None,
    yes: bool,
    reveal: bool,
    as_json: bool,
) -> None:
    """Show what happened to each proposal, newest first, or search the removed entries.

    \b
    Example:
      hindlog memory history --removed staging port
    """
    if (words and not removed) or (removed and trim is not None):
        raise click.UsageError("WORDS go with --removed, and --trim stands alone.")
    if trim is not None:
        _trim(steward, trim, yes, as_json)
    elif removed:
        entries = steward.removed(wanted := " ".join(words))
        _print_removed((entries if reveal else masked_removed(entries, wanted))[:limit], as_json)
    else:
        _print_events(steward.history(limit), as_json)


def _trim(steward: Steward, days: int, yes: bool, as_json: bool) -> None:
    if not yes:
        question = (
            f"Delete the events and finished proposals older than {counted(days, 'day')}?"
            " Those can then not be undone; removed entries stay searchable."
        )
        click.confirm(question, abort=True, err=True)
    proposals, events = steward.trim_history(days)
    if as_json:
        print_json({"trimmed": {"proposals": proposals, "events": events}})
    else:
        click.echo(f"Deleted {counted(proposals, 'proposal')} and {counted(events, 'event')}.")


def _print_removed(entries: list[Removed], as_json: bool) -> None:
    if as_json:
        print_json({"removed": entries})
        return
    for each in entries:
        project = f" of {each.project}" if each.project else ""
        click.echo(bold(f"{local_time(each.time)} {each.id} {each.op} in {each.target}{project}"))
        click.echo("  " + visible(each.text).replace("\n", "\n  "))
        click.echo(dim(f"Reason: {each.reason}") + "\n")
    if not entries:
        note("No removed entry matches.")


def _print_events(events: list[HistoryEvent], as_json: bool) -> None:
    if as_json:
        print_json({"events": events})
    elif events:
        rows = (
            (
                local_time(each.time),
                each.id,
                each.status,
                " — ".join(filter(None, [each.summary, each.error])),
            )
            for each in events
        )
        print_table(("time", "id", "event", "summary"), rows)
    else:
        note("Nothing has happened yet.")
