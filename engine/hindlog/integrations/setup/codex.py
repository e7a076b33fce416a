"""Codex: an MCP server in config.toml, a SessionStart hook and the skills."""

import os
import re
import shlex
import sys
import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from hindlog.integrations.setup.entries import SERVER, add_server, hook_file, remove_server, server_entry
from hindlog.integrations.setup.plans import Options, SharedFile, Wiring, skill_files
from hindlog.paths import agent_home

_SERVERS = "mcp_servers"
_FOLDER_VARIABLES = {"DSH_HOME": "dsh", "CLAUDE_CONFIG_DIR": "claude", "CODEX_HOME": "codex"}
# Not `resume`: Codex sends that after every revert too, and still has the earlier text then.
_SOURCES = "startup|clear|compact"
_OUR_HEADER = re.compile(rf"""\[\s*["']?{_SERVERS}["']?\s*\.\s*["']?{SERVER}["']?\s*[.\]]""")


def wiring(home: Path, options: Options) -> Wiring:
    folder, entry = agent_home("codex"), server_entry(home, "codex")
    # Codex does not hand its own environment to a server.
    if folders := {
        name: str(agent_home(agent)) for name, agent in _FOLDER_VARIABLES.items() if os.environ.get(name)
    }:
        entry["env"] = folders
    join = powershell_join if sys.platform == "win32" else shlex.join
    return [
        SharedFile(
            folder / "config.toml",
            _toml_change(lambda config: add_server(config, _SERVERS, entry), _with_server),
            _toml_change(lambda config: remove_server(config, _SERVERS), _without_server),
        ),
        hook_file(folder / "hooks.json", home, "codex", _SOURCES, join),
        # Not ~/.agents/skills, which agents without these tools read too.
        *skill_files(folder / "skills"),
    ]


def advice(options: Options) -> list[str]:
    return [
        "Restart Codex, and trust the hook when it asks (or in `/hooks`). "
        "Until then the tools work, but your notes and the recall card do not arrive."
    ]


def powershell_join(words: list[str]) -> str:
    """On Windows, Codex runs hooks in PowerShell, where curly single quotes are quotes too."""
    quoted = (
        word
        if re.fullmatch(r"[-A-Za-z]+", word)
        else "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
        for word in words
    )
    return " ".join(["&", *quoted])


def _toml_change(
    change: Callable[[dict[str, Any]], None], spellings: Callable[[str, dict[str, Any]], Iterable[str]]
) -> Callable[[str], str]:
    """TOML has many ways to write a table, so a new text is used only if it parses as what was meant."""

    def changed(text: str) -> str:
        try:
            old, wanted = (_parsed(text) for _ in range(2))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise ValueError(f"it is not valid TOML ({error})") from error
        change(wanted)
        if wanted == old:
            return text
        for candidate in spellings(text, wanted):
            with suppress(tomllib.TOMLDecodeError):
                if {_SERVERS: {}} | _parsed(candidate) == {_SERVERS: {}} | wanted:
                    return candidate
        raise ValueError(f"its {_SERVERS} are written in a way that setup cannot change safely")

    return changed


def _parsed(text: str) -> dict[str, Any]:
    return tomllib.loads(text, parse_float=str)  # Only compared, and nan would not equal itself.


def _with_server(text: str, wanted: dict[str, Any]) -> Iterator[str]:
    import tomlkit

    entry = wanted[_SERVERS][SERVER]
    # At the very end, it parts no comment from the table below it.
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    yield text + gap + tomlkit.dumps({_SERVERS: {SERVER: entry}})
    document: Any = tomlkit.parse(text)
    present = _parsed(text)[_SERVERS].get(SERVER, {})
    document[_SERVERS].setdefault(SERVER, tomlkit.inline_table())
    for name, value in entry.items():
        if name == "env" and present.get(name) != value:
            document[_SERVERS][SERVER].setdefault(name, tomlkit.inline_table())
            document[_SERVERS][SERVER][name].update(value)
        elif present.get(name) != value:
            document[_SERVERS][SERVER][name] = value
    yield tomlkit.dumps(document)


def _without_server(text: str, wanted: dict[str, Any]) -> Iterator[str]:
    import tomlkit

    # By lines first, because tomlkit drops the comments that follow a table along with it.
    kept: list[str] = []
    is_ours = False
    for line in re.findall(r".*\n|.+", text):
        start = line.lstrip()
        if start.startswith("["):
            is_ours = bool(_OUR_HEADER.match(start))
            if is_ours and kept[-1:] == ["\n"]:
                kept.pop()
        if not is_ours or not start or start.startswith("#"):
            kept.append(line)
    yield "".join(kept)
    document: Any = tomlkit.parse(text)
    del document[_SERVERS][SERVER]
    yield tomlkit.dumps(document)
