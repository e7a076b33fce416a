"""What agents' hooks and plugins call. Each reads one JSON object on stdin."""

import json
import sys
from typing import Any, TextIO

import click

from hindlog.cli.options import home_option
from hindlog.cli.output import note, print_json
from hindlog.errors import HindlogError
from hindlog.paths import absolute, hindlog_home
from hindlog.vocabulary import WIRED_AGENTS

agent_option = click.option("--agent", type=click.Choice(WIRED_AGENTS), required=True)


@click.group()
def hook() -> None:
    """Commands that `hindlog setup` has the agents call.

    \b
    Example:
      echo '{"cwd": "."}' | hindlog hook start --agent claude
    """


@hook.command()
@agent_option
@home_option
@click.option("--nudge/--no-nudge", default=True, help="Include the memory steward's line.")
def start(agent: str, home: str | None, nudge: bool) -> None:
    """Print the snapshot, the steward's nudge and the recall card, and begin an ingest. It never fails.

    Reads session_id, cwd and source, as a SessionStart hook is given them.

    \b
    Example:
      echo '{"cwd": ".", "source": "startup"}' | hindlog hook start --agent claude
    """
    from hindlog.integrations.briefing import Briefing

    given = read_request()
    try:
        cwd = _text(given, "cwd")
        briefing = Briefing(
            hindlog_home(home), agent, _text(given, "session_id"), absolute(cwd) if cwd else None
        )
        text, faults = briefing.text(_text(given, "source") or "startup", nudge), briefing.faults
    except HindlogError as error:
        text, faults = "", [str(error)]
    for fault in faults:
        note(f"hindlog: {fault}")
    if text and agent == "dsh":
        click.echo(text.encode())
    elif text:
        print_json({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}})


@hook.command()
def tools() -> None:
    """Print the definitions of the tools.

    \b
    Example:
      hindlog hook tools
    """
    from hindlog.integrations.tools.calling import TOOLS

    print_json({"tools": [tool.definition() for tool in TOOLS.values()]})


@hook.command()
@home_option
@click.option("--instruction", type=click.File(encoding="utf-8-sig"), help="Use this compaction instruction.")
def settings(home: str | None, instruction: TextIO | None) -> None:
    """Print the settings that DSH's plugin needs.

    \b
    Example:
      hindlog hook settings
    """
    from hindlog.config import load_settings
    from hindlog.templates import COMPACTION_INSTRUCTION, in_language

    loaded = load_settings(hindlog_home(home))
    configured = in_language(loaded.recall.compaction_instruction, COMPACTION_INSTRUCTION, loaded.language)
    text = instruction.read() if instruction else configured
    print_json({"order": loaded.snapshot.order, "compaction_instruction": text.strip()})


@hook.command()
@agent_option
@home_option
def call(agent: str, home: str | None) -> None:
    """Run tools. For each line with name, arguments, session_id and cwd, prints one with text and is_error.

    \b
    Example:
      echo '{"name": "history_search", "arguments": {"query": "redis"}, "cwd": "."}' |
        hindlog hook call --agent dsh
    """
    from hindlog.archive.recall import Caller
    from hindlog.integrations.tools.calling import call_tool

    for given in filter(None, map(_parsed, sys.stdin.buffer)):
        cwd = _text(given, "cwd")
        caller = Caller(agent, _text(given, "session_id"), absolute(cwd) if cwd else None)
        print_json(call_tool(hindlog_home(home), caller, _text(given, "name") or "", given.get("arguments")))


def read_request() -> dict[str, Any]:
    return {} if sys.stdin.isatty() else _parsed(sys.stdin.buffer.read())


def _parsed(request: bytes) -> dict[str, Any]:
    try:
        given = json.loads(request)
    except (ValueError, RecursionError):
        return {}
    return given if isinstance(given, dict) else {}


def _text(given: dict[str, Any], key: str) -> str | None:
    value = given.get(key)
    return value.encode(errors="replace").decode() if isinstance(value, str) and "\0" not in value else None
