import click

from hindlog.cli.memory.options import with_steward
from hindlog.cli.options import json_option
from hindlog.cli.output import counted, print_json
from hindlog.memory.facade import Steward
from hindlog.text.terminal import inert_line


@click.command()
@click.option("--test", is_flag=True, help="Only send one minimal request, which holds no memory.")
@json_option
@with_steward
def draft(steward: Steward, test: bool, as_json: bool) -> None:
    """Have your own model turn the audit into proposals.

    This sends the global memory and this project's to memory.draft.endpoint, with secrets masked and
    without [dsh-only] entries.

    \b
    Example:
      hindlog config set memory.draft.endpoint http://localhost:11434/v1
      hindlog config set memory.draft.model qwen3
      hindlog memory draft --test
    """
    if test:
        steward.test_endpoint()
        print_json({"ok": True}) if as_json else click.echo("The endpoint answers.")
        return
    queued = steward.draft()
    if as_json:
        print_json(queued)
    elif not queued.ids:
        click.echo("There is nothing to propose.")
    else:
        click.echo(f"Queued {counted(len(queued.ids), 'proposal')}: {' '.join(queued.ids)}.")
        for outcome in queued.automatic:
            click.echo(inert_line(f"{outcome.id}, approved automatically: {outcome.message}"))
        if len(queued.automatic) < len(queued.ids):
            click.echo("Run `hindlog memory review`.")
