"""The tools over MCP's stdio transport."""

import asyncio
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from hindlog.archive.facade import Archive
from hindlog.archive.recall import Caller
from hindlog.errors import HindlogError
from hindlog.integrations.tools.calling import TOOLS, Answer, call_tool
from hindlog.paths import absolute

_INSTRUCTIONS = (
    "Hindlog keeps this project's past sessions, including what compaction took out of your context. "
    "Use history_search before you guess at an earlier detail or ask the user to repeat it."
)


def serve(home: Path, agent: str | None, project: Path | None) -> None:
    async def list_tools(_context: Any, _parameters: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=list(map(_described, TOOLS)))

    def answer(parameters: types.CallToolRequestParams) -> Answer:
        caller = _caller(home, agent, project, parameters.meta or {})
        return call_tool(home, caller, parameters.name, parameters.arguments)

    async def on_call(_context: Any, parameters: types.CallToolRequestParams) -> types.CallToolResult:
        text, is_error = await asyncio.to_thread(answer, parameters)
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    server = Server(
        "hindlog",
        version=version("hindlog"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=on_call,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    asyncio.run(run())


def _described(name: str) -> types.Tool:
    definition = TOOLS[name].definition()
    hints = types.ToolAnnotations(
        read_only_hint=TOOLS[name].read_only, destructive_hint=False, open_world_hint=False
    )
    return types.Tool(
        name=name,
        description=definition["description"],
        input_schema=definition["parameters"],
        annotations=hints,
    )


def _caller(home: Path, agent: str | None, project: Path | None, meta: Mapping[str, Any]) -> Caller:
    """Claude Code says who calls in the environment, and Codex in each call. Other hosts do not say."""
    thread, claude_project = meta.get("threadId"), os.environ.get("CLAUDE_PROJECT_DIR")
    agent = agent or ("codex" if thread else "claude" if claude_project else "other")
    session = os.environ.get("CLAUDE_CODE_SESSION_ID") if agent == "claude" else thread
    caller = Caller(agent, session if isinstance(session, str) else None, project)
    if project or (agent == "claude" and claude_project):
        return caller._replace(project=project or absolute(claude_project or ""))
    try:
        with Archive(home) as archive:
            archive.catch_up()
            folder = caller.session and archive.session_folder(agent, caller.session)
            # The server's own folder counts only if sessions are known to begin exactly there.
            folder = folder or (os.getcwd() if agent != "dsh" and os.getcwd() in archive.projects() else None)
    except (HindlogError, OSError):
        return caller  # The tool meets the same fault, and reports it.
    return caller._replace(project=Path(folder) if folder else None)
