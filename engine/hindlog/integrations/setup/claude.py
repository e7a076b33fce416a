"""Claude Code: a user-scope MCP server, a SessionStart hook and the skills."""

import os
from pathlib import Path

from hindlog.integrations.setup.entries import add_server, hook_file, remove_server, server_entry
from hindlog.integrations.setup.json_text import json_change
from hindlog.integrations.setup.plans import Options, SharedFile, Wiring, skill_files
from hindlog.paths import absolute, agent_home

_SERVERS = "mcpServers"
# With `resume`, logs are mirrored before Claude Code deletes them even if one session is only ever continued.
_SOURCES = "startup|resume|clear|compact"


def wiring(home: Path, options: Options) -> Wiring:
    folder = agent_home("claude")
    # By default this one file lies beside the folder, not in it.
    state = (folder if os.environ.get("CLAUDE_CONFIG_DIR") else absolute("~")) / ".claude.json"
    entry = {"type": "stdio", **server_entry(home, "claude")}
    return [
        SharedFile(
            state,
            json_change(lambda settings: add_server(settings, _SERVERS, entry)),
            json_change(lambda settings: remove_server(settings, _SERVERS)),
        ),
        hook_file(folder / "settings.json", home, "claude", _SOURCES),
        *skill_files(folder / "skills"),
    ]


def advice(options: Options) -> list[str]:
    return ["Restart Claude Code. `/mcp` then lists hindlog, and Claude Code asks before it uses a tool."]
