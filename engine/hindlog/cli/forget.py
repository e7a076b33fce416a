import sys
from typing import TYPE_CHECKING, Any

import click

from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import checked_time, json_option, yes_option
from hindlog.cli.output import counted, note, print_json
from hindlog.memory.forgetting import forget_everywhere
from hindlog.text.terminal import inert_line

if TYPE_CHECKING:
    from hindlog.archive.forgetting import Forgetting

_LISTED = 20


@click.command()
@click.option("--session", metavar="ID", help="This session.")
@click.option(
    "--project", type=click.Path(), metavar="DIR", help="The sessions begun in or below this folder."
)
@click.option("--before", metavar="TIME", callback=checked_time, help="What is older than this day or time.")
@click.option("--text", help="This text, wherever it occurs. With -, it is read from standard input.")
@click.option("--dry-run", is_flag=True, help="Only show what would go.")
@yes_option
@json_option
def forget(dry_run: bool, yes: bool, as_json: bool, **chosen: Any) -> None:
    """Erase something from the archive for good. The agents' own logs are not touched.

    --session, --project and --before narrow each other. --text stands alone.

    \b
    Example:
      hindlog forget --project ~/work/client --before 2026-01-01
    """
    given = [name for name, value in chosen.items() if value is not None]
    if not given or ("text" in given and len(given) > 1):
        raise click.UsageError("Give --text alone, or any of --session, --project and --before.")
    if chosen["text"] == "-":
        chosen["text"] = sys.stdin.readline()
    with fresh_archive() as archive:
        result = forget_everywhere(archive, **chosen, dry_run=True)
        if not (as_json and (yes or dry_run)):
            click.echo(_describe(result), err=as_json)
        # A text that is not there yet still gets its tombstone.
        if not dry_run and (result.sessions or result.steward_records or "text" in given):
            if not yes:
                click.confirm("Erase it? This cannot be undone.", abort=True, err=True)
            result = forget_everywhere(archive, **chosen)
    if as_json:
        print_json(result)
    elif result.erased:
        click.echo("Erased. It will not be read from the logs again.")
    for path in result.memory_files:
        note(f"{path} still holds the text. Take it out there, and then forget it once more.")
    if result.residue:
        note(
            "Another program is reading the archive, so old pages remain on disk. Close it"
            " and run `hindlog ingest`."
        )


def _describe(result: "Forgetting") -> str:
    if not result.sessions and not result.steward_records:
        return "Nothing in the archive matches."
    lines = [f"This affects {counted(result.events, 'event')} in {counted(len(result.sessions), 'session')}:"]
    for each in result.sessions[:_LISTED]:
        extent = "the whole session" if each.whole else counted(each.events, "event")
        lines.append("  " + inert_line(f"{each.name}: {each.title} ({extent})"))
    if len(result.sessions) > _LISTED:
        lines.append(f"  and {len(result.sessions) - _LISTED:,} more; --dry-run --json lists all")
    if result.steward_records:
        lines.append(
            f"And {counted(result.steward_records, 'record')} of the memory steward, with their undo."
        )
    if result.shared_texts:
        lines.append(
            f"Of these texts, {result.shared_texts:,} also occur elsewhere and stay there;"
            " --text erases one everywhere."
        )
    return "\n".join(lines)
