"""What an agent waits for: a search through the DSH plugin or MCP, and the session-start hook."""

import asyncio
import json
import os
import subprocess
import time
from collections.abc import Iterator
from importlib.util import find_spec
from statistics import median

from benchmarks.interfaces.snapshot import FILES, list_notes
from benchmarks.interfaces.stage import HINDLOG, Stage, Timings
from benchmarks.measuring import BenchmarkError, median_seconds, run
from hindlog.demo.dsh_log import DshLog
from hindlog.paths import agent_home
from hindlog.text.token_estimate import estimate_tokens

_REPEATS = 5
_MODEL_SECONDS = 1.0  # A real model takes at least this long to ask for a tool.


def time_agents(stage: Stage) -> Timings:
    """Each search is of the whole archive, like the search command that it is compared with."""
    run(HINDLOG, "config", "set", "recall.scope", "all")
    queries = [stage.word, stage.question] * _REPEATS
    seconds, texts = zip(*asyncio.run(_search_over_mcp(stage, queries)), strict=True)
    yield f"search over MCP (a result is up to {max(map(estimate_tokens, texts))} tokens)", median(seconds)
    if find_spec("deepseek_harness"):
        yield from _time_plugin(stage, queries)
    run(HINDLOG, "config", "reset", "recall.scope")
    list_notes(stage)
    yield f"hook at start-up, {FILES} notes", median_seconds(_start, stage, "new", "startup")
    yield f"hook after a compaction, {FILES} notes", median(_after_compactions(stage))
    for description, session in stage.sessions.items():
        yield f"hook on resuming, {description}", median_seconds(_start, stage, session, "resume")
    run(HINDLOG, "config", "reset", "snapshot.files")


async def _search_over_mcp(stage: Stage, queries: list[str]) -> list[tuple[float, str]]:
    from mcp import ClientSession, StdioServerParameters, stdio_client

    arguments = ["mcp", "--project", str(stage.scratch)]
    server = StdioServerParameters(command=str(HINDLOG), args=arguments, env=dict(os.environ))
    results = []
    async with stdio_client(server) as streams, ClientSession(*streams) as client:
        await client.initialize()
        for query in queries:
            started = time.perf_counter()
            result = await client.call_tool("history_search", {"query": query})
            results.append((time.perf_counter() - started, _with_hits(result.content[0].text)))
    return results


def _time_plugin(stage: Stage, queries: list[str]) -> Timings:
    """From the model's asking for the tool to its getting the result, so DSH's own work is included."""
    from tests.integrations.dsh_runtime import running_dsh

    run(HINDLOG, "setup", "dsh", "--yes")
    with running_dsh(stage.scratch) as (dsh, model):
        dsh.run("Hello.", session_id="timed")
        for manner, pause in (("a second apart", _MODEL_SECONDS), ("back to back", 0)):
            seconds = []
            for query in queries:
                time.sleep(pause)
                model.script = [{"tool": "history_search", "input": {"query": query}}]
                dsh.run("Look it up.", session_id="timed")
                _with_hits(model.tool_result()[0])
                seconds.append(model.times[-1] - model.times[-2])
            yield f"search through the DSH plugin, {manner}", median(seconds)
    run(HINDLOG, "setup", "dsh", "--remove", "--yes")


def _after_compactions(stage: Stage) -> Iterator[float]:
    """Each time, the hook has to read a compaction that the archive has not seen."""
    log = DshLog("compacting")
    for _ in range(_REPEATS):
        log.clock = int(time.time() * 1000)
        for turn in range(100):
            log.prompt(f"Never let handler_{turn} in src/part_{turn}.py exceed the limit.")
            log.reply(f"Handler {turn} is fine.")
        log.compact("Checked the handlers.", keep=4)
        log.save(agent_home("dsh") / "sessions")
        yield median_seconds(_start, stage, "compacting", "compact", repeats=1)


def _start(stage: Stage, session: str, source: str) -> None:
    request = json.dumps({"session_id": session, "cwd": stage.project, "source": source}).encode()
    command = [HINDLOG, "hook", "start", "--agent", "dsh"]
    printed = subprocess.run(command, input=request, capture_output=True, check=True).stdout
    if b"MEMORY-SNAPSHOT" not in printed or (source == "compact" and b"history_read" not in printed):
        raise BenchmarkError(f"The hook left out a part of its text at `{source}`.")


def _with_hits(text: str) -> str:
    if "history_read" not in text:
        raise BenchmarkError(f"The search found nothing: {text[:200]}")
    return text
