"""The MCP server and the SessionStart hook, which Claude Code and Codex describe alike."""

import shlex
from collections.abc import Callable
from pathlib import Path
from typing import Any

from hindlog.integrations.setup.json_text import json_change
from hindlog.integrations.setup.plans import SharedFile, hindlog_command

SERVER = "hindlog"
_HOOK_TIMEOUT_SECONDS = 15


def server_entry(home: Path, agent: str) -> dict[str, Any]:
    command, *arguments = hindlog_command("mcp", "--agent", agent, "--home", str(home))
    return {"command": command, "args": arguments}


def add_server(settings: dict[str, Any], key: str, entry: dict[str, Any]) -> None:
    """What the user or the agent added to an earlier entry, such as a timeout, stays."""
    servers = _part(settings, key, {})
    if SERVER in servers and not _is_our_server(servers[SERVER]):
        raise ValueError(f"it has an MCP server named {SERVER} that setup did not write")
    server = servers.setdefault(SERVER, {})
    for name, value in entry.items():
        if isinstance(value, dict):
            _part(server, name, {}).update(value)
        else:
            server[name] = value


def remove_server(settings: dict[str, Any], key: str) -> None:
    servers = settings.get(key)
    if isinstance(servers, dict) and _is_our_server(servers.get(SERVER)):
        del servers[SERVER]
        if not servers:
            del settings[key]


def hook_file(
    path: Path, home: Path, agent: str, sources: str, join: Callable[[list[str]], str] = shlex.join
) -> SharedFile:
    """`join` quotes a command for the shell in which the agent runs its hooks."""
    command = join(hindlog_command("hook", "start", "--agent", agent, "--home", str(home)))
    mark = " ".join(["", *hindlog_command("hook", "start", "--agent", agent)[1:], ""])

    def ours(settings: dict[str, Any]) -> list[tuple[dict[str, Any], dict[str, Any]]]:
        events = settings.get("hooks")
        return [
            (group, hook)
            for group in _objects(events, "SessionStart")
            for hook in _objects(group, "hooks")
            if mark in str(hook.get("command"))
        ]

    def install(settings: dict[str, Any]) -> None:
        groups = _part(_part(settings, "hooks", {}), "SessionStart", [])
        if not ours(settings):
            new = {"type": "command", "command": command, "timeout": _HOOK_TIMEOUT_SECONDS}
            groups.append({"matcher": sources, "hooks": [new]})
        for _, hook in ours(settings):
            hook["command"] = command

    def uninstall(settings: dict[str, Any]) -> None:
        for group, hook in ours(settings):
            group["hooks"].remove(hook)
            if not group["hooks"]:
                settings["hooks"]["SessionStart"].remove(group)
            if not settings["hooks"]["SessionStart"]:
                del settings["hooks"]["SessionStart"]
            if not settings["hooks"]:
                del settings["hooks"]

    return SharedFile(path, json_change(install), json_change(uninstall))


def _is_our_server(entry: Any) -> bool:
    """Told by its arguments, because the path of Python changes when Hindlog is installed anew."""
    start = hindlog_command("mcp")[1:]
    arguments = entry.get("args") if isinstance(entry, dict) else None
    return isinstance(arguments, list) and arguments[: len(start)] == start


def _part(parent: dict[str, Any], key: str, empty: Any) -> Any:
    if not isinstance(parent.setdefault(key, empty), type(empty)):
        raise ValueError(f"{key} is not {'a list' if empty == [] else 'a set of named entries'}")
    return parent[key]


def _objects(parent: Any, key: str) -> list[dict[str, Any]]:
    items = parent.get(key) if isinstance(parent, dict) else None
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []
