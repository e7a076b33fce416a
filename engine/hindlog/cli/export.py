import sys
from pathlib import Path

import click

from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import json_option, reveal_option
from hindlog.cli.output import note, print_json
from hindlog.errors import InputError
from hindlog.files import write_atomically


@click.command()
@click.argument("session")
@click.option("--format", type=click.Choice(["markdown", "json"]), help="The default is markdown.")
@json_option
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a file that only you can read.",
)
@click.option("--force", is_flag=True, help="Replace the file if it exists.")
@reveal_option
def export(
    session: str, format: str | None, as_json: bool, output: Path | None, force: bool, reveal: bool
) -> None:
    """Write out a whole session, with each event's label.

    \b
    Example:
      hindlog export 3f9a1c2e -o session.md
    """
    if output == Path("-"):
        output = None
    if as_json and format == "markdown" and not output:
        raise click.UsageError("--json and --format markdown contradict each other.")
    if output and output.exists() and not force:
        raise InputError(f"{output} exists. Add --force to replace it.")
    with fresh_archive() as archive:
        pieces = archive.export(session, format or ("json" if as_json else "markdown"), reveal=reveal)
        try:
            if output:
                write_atomically(output, pieces, overwrite=force, private=True)
                note(f"Wrote {output}")
                if as_json:
                    print_json({"path": str(output)})
            else:
                sys.stdout.writelines(pieces)
        finally:
            pieces.close()  # Ends the read while the archive is still open.
