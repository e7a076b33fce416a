import click

from hindlog.backup import back_up
from hindlog.cli.options import json_option
from hindlog.cli.output import print_json
from hindlog.paths import absolute, hindlog_home


@click.command()
@click.argument("folder", type=click.Path())
@json_option
def backup(folder: str, as_json: bool) -> None:
    """Copy the archive, the steward's records and the settings to a new folder, even during an ingest.

    To use the copy, set HINDLOG_HOME to it. It holds the originals of masked secrets.

    \b
    Example:
      hindlog backup ~/backups/hindlog-march
    """
    files = back_up(hindlog_home(), absolute(folder))
    if as_json:
        print_json({"folder": str(absolute(folder)), "files": files})
    else:
        click.echo(f"Copied {', '.join(files)} to {absolute(folder)}.")
