import sys
from typing import Any

import click

from hindlog.cli.options import COUNT, json_option
from hindlog.cli.output import note, print_json, print_table
from hindlog.memory.snapshot.facade import snapshot as take_snapshot

_POSITIVE = click.IntRange(1, 10**9)


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@click.option("--max-bytes", type=_POSITIVE, metavar="N", help="Of one file's text. Default: 3000.")
@click.option("--total-max-bytes", type=COUNT, metavar="N", help="Of the whole output. 0 is no cap.")
@click.option("--max-tokens", type=COUNT, metavar="N", help="Of the whole output. 0 is no cap.")
@click.option(
    "--dir-depth", "--depth", type=click.IntRange(1, 32), metavar="N", help="1 is a folder's own files."
)
@click.option("--keep", type=click.Choice(["start", "end"]), help="Which end of a file that is cut.")
@click.option(
    "--strip-front-matter/--no-strip-front-matter", default=None, help="Leave out YAML front matter."
)
@click.option("--freshness/--no-freshness", default=None, help="Give each file's time.")
@click.option(
    "--skip-missing/--no-skip-missing", default=None, help="Do not mention files that do not exist."
)
@click.option("--marker", metavar="TEXT", help="The word that begins each line of the frame.")
@click.option("--order", type=float, metavar="N", help="The block's place among DSH's prompt sections.")
@click.option("--report", is_flag=True, help="Show what became of each file, in place of the block.")
@json_option
def snapshot(paths: tuple[str, ...], report: bool, as_json: bool, **options: Any) -> None:
    """Render your Markdown notes as one block for a system prompt.

    PATHS are files, folders or globs; the default is the setting snapshot.files. Each option overrides the
    setting of the same name.

    \b
    Example:
      hindlog snapshot ~/notes/rules.md ~/notes/projects --total-max-bytes 8000
    """
    result = take_snapshot(paths, **{name: value for name, value in options.items() if value is not None})
    if as_json:
        print_json(result)
    elif report:
        rows = [(each.path, each.status, each.kept_bytes, each.bytes, each.reason) for each in result.files]
        print_table(["file", "status", "kept", "bytes", "why"], rows)
    else:
        click.echo(result.text.encode(), nl=False)  # As bytes, or Windows would add to them.
        for each in result.files:
            if each.status == "unreadable" or (each.status in ("missing", "left-out") and not result.text):
                note(f"{each.path}: {each.reason}")
    if not result.files and not as_json and sys.stderr.isatty():
        note("No files are listed. Give PATHS, or run `hindlog config set snapshot.files FILE...`.")
