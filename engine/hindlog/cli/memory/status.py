import click

from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import json_option
from hindlog.cli.output import counted, print_json
from hindlog.memory.entries import ARCHIVE
from hindlog.memory.facade import Steward
from hindlog.memory.nudge import LANGUAGES
from hindlog.memory.pending import describe_pending
from hindlog.memory.status import Status, Track
from hindlog.text.terminal import inert, inert_line
from hindlog.vocabulary import AGENTS

_MOST_IDS = 12


@click.command()
@click.option("--nudge", is_flag=True, help="Print only the line for an agent's prompt, if there is one.")
@click.option("--language", type=click.Choice(LANGUAGES), default="en", help="The nudge's language.")
@click.option("--agent", type=click.Choice(AGENTS), help="Only what this agent sees.")
@click.option("--complete", is_flag=True, help="First declare a pass complete, which restarts the timers.")
@json_option
@with_steward
def status(
    steward: Steward, nudge: bool, language: str, agent: str | None, complete: bool, as_json: bool
) -> None:
    """Show each memory file against its budget, and whether a pass is due.

    \b
    Example:
      hindlog memory status
      hindlog memory status --nudge --agent claude
    """
    steward.agent = agent
    if complete:
        steward.complete()
    if not nudge:
        (print_json if as_json else _print)(steward.status())
    elif as_json:
        print_json({"nudge": steward.nudge(language)})
    elif line := steward.nudge(language):
        click.echo(line)


@click.command()
@click.option("--reset", is_flag=True, help="Go back to the fixed budgets.")
@json_option
@with_steward
def baseline(steward: Steward, reset: bool, as_json: bool) -> None:
    """Accept the present size of evolve's global tracks and this project's, and budget from there.

    \b
    Example:
      hindlog memory baseline
    """
    steward.baseline(reset)
    (print_json if as_json else _print)(steward.status())


def _print(report: Status) -> None:
    shown = [track for track in report.tracks if track.entries or (track.own and track.role != ARCHIVE)]
    lines = _table(shown, report.tokens_estimated) if shown else ["No memory files were found."]
    lines += ["", *(report.reasons or ["No pass is due."])]
    for track in shown:
        if ids := track.unloaded:
            listed = " ".join(ids[:_MOST_IDS]) + (" ..." if len(ids) > _MOST_IDS else "")
            lines.append(f"Claude Code does not load {len(ids):,} of the entries of {track.path}: {listed}")
    if report.daily.old:
        lines.append(f"{counted(report.daily.old, 'daily log')} older than {report.daily.keep_days} days.")
    if report.pending:
        lines.append(describe_pending(report.pending))
        lines += [
            f"  {each.id}  {counted(each.age_days, 'day')}  {inert_line(each.summary)}"
            for each in report.pending
        ]
    if report.manual:
        lines.append("Manual mode is on: no nudge, no reminder and no automatic approval.")
    if shown and report.tokens_estimated:
        lines.append("~ marks an estimate. For counts, run `hindlog memory tokenizer --fetch`.")
    lines += [f"Problem: {problem}" for problem in report.problems]
    click.echo("\n".join(map(inert, lines)))


def _table(tracks: list[Track], estimated: bool) -> list[str]:
    """Laid out here, because importing rich would take a third of this command's time."""
    rows = [("track", "entries", "bytes", "tokens", "oldest", "state", "project")]
    rows += [
        (
            track.target,
            _against(track.entries, None if track.role == ARCHIVE else track.budget.entries),
            _against(track.bytes, track.budget.bytes),
            f"{'~' if estimated else ''}{track.tokens:,}",
            track.oldest or "-",
            (f"over: {track.state}" if track.over else "ok") + (" (baseline)" if track.baseline else ""),
            inert_line(track.project or ""),
        )
        for track in tracks
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _against(used: int, most: int | None) -> str:
    return f"{used:,}" if most is None else f"{used:,}/{most:,}"
