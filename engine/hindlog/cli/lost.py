import click

from hindlog.archive.lost import LISTS, Loss
from hindlog.archive.recall_card import recall_card
from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import COUNT, json_option
from hindlog.cli.output import bold, counted, dim, print_json
from hindlog.text.terminal import inert_line

_SHOWN_ITEMS = 8
_SHOWN_CHARACTERS = 200
_CARD_BYTES = 2000


@click.command()
@click.argument("session")
@click.option("--last", type=COUNT, metavar="N", help="Only the newest N compactions.")
@click.option(
    "--limit", type=COUNT, metavar="N", help=f"Items in each list: {_SHOWN_ITEMS} by default, or all in JSON."
)
@click.option("--card", is_flag=True, help="The short form, to hand back to a model.")
@click.option(
    "--max-bytes", type=COUNT, metavar="N", help=f"The card's size at most: {_CARD_BYTES} by default."
)
@click.option("--language", type=click.Choice(["en", "zh"]), default="en", help="Of the card's labels.")
@json_option
def lost(
    session: str,
    last: int | None,
    limit: int | None,
    card: bool,
    max_bytes: int | None,
    language: str,
    as_json: bool,
) -> None:
    """List what each compaction took from the model, and no summary kept.

    \b
    Example:
      hindlog lost 3f9a1c2e --last 1
    """
    if max_bytes is not None and not card:
        raise click.UsageError("--max-bytes needs --card.")
    if limit is None and not as_json and not card:
        limit = _SHOWN_ITEMS
    with fresh_archive() as archive:
        report = archive.lost(session, last=last, limit=limit)
    if card:
        cap = _CARD_BYTES if max_bytes is None else max_bytes
        if as_json:
            print_json({"session": report.session, "card": recall_card(report, cap, language)})
        elif text := recall_card(report, cap - 1, language):  # The final line break counts.
            click.echo(text.encode())
    elif as_json:
        print_json(report)
    elif report.compactions:
        click.echo("\n\n".join(map(_described, report.compactions)))
    elif report.total_compactions:
        click.echo("No compaction was chosen.")
    else:
        click.echo(f"Nothing was lost: {inert_line(report.name)} was never compacted or pruned.")


def _described(loss: Loss) -> str:
    title = (
        f"Compaction at event {loss.seq}" if loss.reason == "compacted" else f"Pruning from event {loss.seq}"
    )
    remark = f"{counted(loss.events, 'event')} left the context"
    if loss.reason == "compacted":
        remark += f" · summary {loss.summary_ref or 'not logged'}"
    lines = [f"{bold(title)}  {dim(remark)}"]
    for name in LISTS:
        items, total = getattr(loss, name), loss.totals[name]
        if total:
            lines.append(f"  {bold(name.capitalize())}")
        for item in items:
            text = inert_line(item.text)
            lines.append(
                f"    {dim(item.ref)}  {text[:_SHOWN_CHARACTERS]}{'…' * (len(text) > _SHOWN_CHARACTERS)}"
            )
        if total > len(items):
            lines.append(f"    {dim(f'and {total - len(items):,} more; --limit shows them')}")
    if len(lines) == 1:
        lines.append("  No prompt, file, command, error or identifier was lost.")
    return "\n".join(lines)
