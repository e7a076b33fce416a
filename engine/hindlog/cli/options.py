"""Options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from hindlog.errors import InputError
from hindlog.text.times import parse_period
from hindlog.vocabulary import AGENTS

Function = TypeVar("Function", bound=Callable[..., Any])

COUNT = click.IntRange(0, 10**9)

json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
home_option = click.option("--home", type=click.Path(), help="Hindlog's folder, in place of HINDLOG_HOME.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
reveal_option = click.option(
    "--reveal", is_flag=True, help="Put the secrets back in place of their placeholders."
)


def checked_time(_context: click.Context, _parameter: click.Parameter, value: str | None) -> str | None:
    try:
        if value is not None:
            parse_period(value)
    except InputError as error:
        raise click.BadParameter(str(error)) from error
    return value


def session_filters(function: Function) -> Function:
    for option in (
        click.option(
            "--until", metavar="TIME", callback=checked_time, help="Up to the end of this day or time."
        ),
        click.option(
            "--since", metavar="TIME", callback=checked_time, help="From 2026-03-31, yesterday, 7d, ..."
        ),
        click.option("--agent", type=click.Choice(AGENTS), multiple=True, help="Only this agent's sessions."),
        click.option(
            "--project", type=click.Path(), metavar="DIR", help="Only sessions begun in or below this folder."
        ),
    ):
        function = option(function)
    return function
