import click

from hindlog.archive.facade import Archive
from hindlog.cli.options import json_option
from hindlog.cli.output import counted, print_json


@click.command()
@json_option
def reindex(as_json: bool) -> None:
    """Build the search index anew from the stored texts. No log is needed.

    \b
    Example:
      hindlog reindex
    """
    with Archive() as archive:
        texts = archive.reindex()
    if as_json:
        print_json({"texts": texts})
    else:
        click.echo(f"Indexed {counted(texts, 'text')}.")
