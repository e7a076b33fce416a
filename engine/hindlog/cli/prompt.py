import json

import click

from hindlog.archive.requests import Prompt
from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import json_option, reveal_option
from hindlog.cli.output import bold, counted, dim, print_json, print_table
from hindlog.cli.show import event_text
from hindlog.text.terminal import inert


@click.command()
@click.argument("session")
@click.argument("number", metavar="[N]", type=int, required=False)
@reveal_option
@json_option
def prompt(session: str, number: int | None, reveal: bool, as_json: bool) -> None:
    """List a session's requests to the model, or print request N in full.

    \b
    Example:
      hindlog prompt 3f9a1c2e 12
    """
    with fresh_archive() as archive:
        if number is not None:
            (print_json if as_json else _print)(archive.prompt(session, number, reveal=reveal))
        elif as_json:
            print_json({"requests": archive.requests(session)})
        else:
            rows = [
                (r.number, r.purpose, r.model, r.input_tokens, r.output_tokens)
                for r in archive.requests(session)
            ]
            print_table(["request", "purpose", "model", "tokens in", "tokens out"], rows)


def _print(sent: Prompt) -> None:
    request = sent.request
    click.echo(bold(f"Request {request.number}: {request.purpose}, {request.model or 'model not logged'}"))
    if request.note:
        click.echo(dim(request.note))
    click.echo(f"\n{bold('System prompt')}\n{inert(sent.system)}\n\n{bold(counted(len(sent.tools), 'tool'))}")
    for tool in sent.tools:
        click.echo(inert(json.dumps(tool, ensure_ascii=False)))
    click.echo(f"\n{bold(counted(len(sent.messages), 'message'))}")
    for message in sent.messages:
        click.echo(f"\n{bold(f'{message.seq} {message.role}')}\n{event_text(message, full=True)}")
