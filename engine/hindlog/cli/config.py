import sys

import click

from hindlog.cli.options import json_option
from hindlog.cli.output import bold, dim, print_json
from hindlog.config_editing import ConfigFile, as_toml
from hindlog.errors import InputError
from hindlog.paths import hindlog_home
from hindlog.text.terminal import inert


def _file() -> ConfigFile:
    return ConfigFile(hindlog_home())


def _wants_json(as_json: bool) -> bool:
    """`--json` may stand before or after the subcommand."""
    parent = click.get_current_context().parent
    return as_json or bool(parent and parent.params.get("as_json"))


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def config(context: click.Context, as_json: bool) -> None:
    """Show and change the settings.

    \b
    Example:
      hindlog config set ingest.exclude_projects ~/clients/acme
    """
    if context.invoked_subcommand is None:
        _print_all(as_json)


@config.command()
@json_option
def show(as_json: bool) -> None:
    """List every setting with its value and default.

    \b
    Example:
      hindlog config show --json
    """
    _print_all(as_json)


@config.command()
@click.argument("key")
@json_option
def get(key: str, as_json: bool) -> None:
    """Print one setting's value.

    \b
    Example:
      hindlog config get ingest.default_roots
    """
    shown = _file().get(key)
    if _wants_json(as_json):
        print_json(shown)
    else:
        click.echo(inert(shown.value if isinstance(shown.value, str) else as_toml(shown.value)))


@config.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("values", metavar="VALUE...", nargs=-1, required=True)
@json_option
def set_(key: str, values: tuple[str, ...], as_json: bool) -> None:
    """Change a setting. A list takes several values or a TOML array; `-` reads standard input.

    \b
    Example:
      hindlog config set ingest.exclude_projects ~/clients/acme ~/diary
    """
    _file().set(key, [_read_value(key)] if values == ("-",) else values)
    _print_one(key, as_json)


@config.command()
@click.argument("key", required=False)
@json_option
def reset(key: str | None, as_json: bool) -> None:
    """Put one setting, or all of them, back to the default.

    \b
    Example:
      hindlog config reset ingest.exclude_projects
    """
    _file().reset(key)
    if _wants_json(as_json):
        _print_all(as_json)
    else:
        click.echo(inert(f"Reset {key or 'every setting'}."))


@config.command()
@json_option
def path(as_json: bool) -> None:
    """Print where the settings are kept.

    \b
    Example:
      hindlog config path
    """
    if _wants_json(as_json):
        print_json({"path": str(_file().path)})
    else:
        click.echo(inert(str(_file().path)))


def _read_value(key: str) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(inert(key), hide_input=True, err=True))
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8.") from None


def _print_one(key: str, as_json: bool) -> None:
    shown = _file().get(key)
    if _wants_json(as_json):
        print_json(shown)
    else:
        click.echo(inert(f"{key} = {as_toml(shown.value)}"))


def _print_all(as_json: bool) -> None:
    file = _file()
    if _wants_json(as_json):
        print_json({"path": str(file.path), "settings": file.show()})
        return
    for key, value, default, description in file.show():
        click.echo(f"{bold(key)} = {inert(as_toml(value))}")
        click.echo(f"  {dim(f'{description} Default: {as_toml(default)}')}")
