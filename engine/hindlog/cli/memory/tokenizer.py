from pathlib import Path

import click

from hindlog.cli.options import json_option
from hindlog.cli.output import print_json
from hindlog.memory import vocabularies
from hindlog.paths import hindlog_home
from hindlog.text.terminal import inert_line


@click.command()
@click.option("--fetch", is_flag=True, help="Download OpenAI's o200k_base vocabulary (about 4 MB).")
@click.option("--file", type=click.Path(path_type=Path), help="Use a copy of this .tiktoken file.")
@click.option("--remove", is_flag=True, help="Go back to estimates.")
@click.option("--timeout", type=click.IntRange(1, 3600), default=60, show_default=True, help="In seconds.")
@json_option
def tokenizer(fetch: bool, file: Path | None, remove: bool, timeout: int, as_json: bool) -> None:
    """Show or install the vocabulary with which tokens are counted.

    \b
    Example:
      hindlog memory tokenizer --fetch
    """
    if fetch + bool(file) + remove > 1:
        raise click.UsageError("Give only one of --fetch, --file and --remove.")
    home = hindlog_home()
    if fetch:
        vocabularies.fetch(home, timeout)
    elif file:
        vocabularies.copy_from(home, file)
    elif remove:
        vocabularies.remove(home)
    found = vocabularies.installed(home)
    if as_json:
        print_json({"tokens_estimated": not found, "vocabulary": found})
    elif found:
        click.echo(inert_line(f"Tokens are counted with {found.path} ({found.size:,} tokens)."))
    else:
        click.echo("Token counts are estimates. Install a vocabulary with --fetch or --file.")
