import asyncio
import json
import os
import re
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from hindlog import Steward
from hindlog.archive.recall import Caller
from hindlog.demo.claude_log import ClaudeLog
from hindlog.demo.codex_log import CodexLog
from hindlog.integrations.tools.calling import TOOLS, call_tool
from hindlog.integrations.tools.quoting import MAX_RESULT_BYTES
from hindlog.paths import hindlog_home
from hindlog.text.token_estimate import estimate_tokens
from tests.helpers import chat, dsh_root, run
from tests.memory_helpers import op, read_track, write_track

SHOP = "/work/shop"
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def call(name, /, agent="dsh", me=None, project=SHOP, **arguments):
    return call_tool(hindlog_home(), Caller(agent, me, project and Path(project)), name, arguments)


def refs(query, **options):
    return re.findall(r"(?m)^\[[\w-]+\] (\S+)", call("history_search", query=query, **options).text)


def sessions(query, **options):
    return [ref.partition(":")[0] for ref in refs(query, **options)]


@pytest.fixture(autouse=True)
def history():
    for name, folder in {"own": SHOP, "below": f"{SHOP}/api", "other": "/work/shop-2"}.items():
        chat(name, f"heron in {name}", cwd=folder).save(dsh_root())


def test_only_the_callers_project_is_seen_by_search_and_by_reference():
    assert sorted(sessions("heron")) == ["below", "own"]
    [foreign] = refs("heron", project="/work/shop-2")
    for name, arguments in [
        ("history_read", {"ref": foreign}),
        ("history_search", {"query": "a", "session": "other"}),
    ]:
        refused = call(name, **arguments)
        assert refused.is_error and refused == call("history_read", ref="nowhere:1")
    assert "other" not in call("history_read", ref="o").text


def test_no_project_or_a_top_folder_is_not_everything():
    assert sessions("heron", project=None) == sessions("heron", project="/") == []
    assert "could not be told" in call("history_search", query="heron", project=None).text
    chat("at-home", "heron", cwd=str(Path.home())).save(dsh_root())
    chat("under-home", "heron too", cwd=str(Path.home() / "private")).save(dsh_root())
    assert sessions("heron", project=Path.home()) == ["at-home"]


def test_a_worktree_is_the_same_project(tmp_path):
    main, tree = tmp_path / "main", tmp_path / "tree"
    link = main / ".git/worktrees/tree"
    link.mkdir(parents=True)
    tree.mkdir()
    for path, text in {
        link / "gitdir": tree / ".git",
        link / "commondir": "../..",
        tree / ".git": f"gitdir: {link}",
    }.items():
        path.write_text(f"{text}\n")
    for folder in (main, tree):
        chat(folder.name, f"egret {folder.name}", cwd=str(folder)).save(dsh_root())
    assert (
        sorted(sessions("egret", project=main)) == sorted(sessions("egret", project=tree)) == ["main", "tree"]
    )


def test_pins_and_the_setting_widen_the_view(tmp_path):
    story = tmp_path / "tavern/keeper/playthrough-1"
    story.mkdir(parents=True)
    (story / "timeline.json").write_text(json.dumps({"head": {"sessionId": "other"}}))
    run("ingest", tmp_path / "tavern")
    for pinned in ("other", "playthrough-1"):
        assert pinned in run("pin", pinned, "--project", SHOP).stdout
        assert "other" in sessions("heron", project=f"{SHOP}/api")
        run("pin", pinned, "--project", SHOP, "--remove")
        assert "other" not in sessions("heron")
    run("config", "set", "recall.scope", "all")
    assert len(sessions("heron", project=None)) == 3


def test_the_callers_lost_events_lead_and_dsh_is_not_told_what_it_can_see():
    log = chat("me", "long ago and among many other words there was a heron", cwd=SHOP, created_ms=1)
    log.compact("A summary.")
    log.prompt("heron heron")
    log.tool("history_search", {"query": "heron"}, "heron, as found")
    log.save(dsh_root())
    for number in range(60):
        chat(f"s{number}", f"heron {number}", cwd=SHOP).save(dsh_root())
    text = call("history_search", me="me", query="heron").text
    assert re.match(r"\[shadowed\] me:.* this session", text.splitlines()[1])
    assert sessions("heron", me="me", session="me") == ["me"]
    assert sessions("heron", me="me", kind="tool-output") == sessions("heron", kind="tool-call") == []


def test_other_agents_get_their_current_events_last():
    log = ClaudeLog("me", cwd=SHOP)
    log.prompt("heron heron")
    log.save(Path(os.environ["CLAUDE_CONFIG_DIR"], "projects"))
    pages = [sessions("heron", agent="claude", me="me", limit=1, offset=offset) for offset in range(4)]
    assert (sorted(pages[:2]), pages[2:]) == ([["below"], ["own"]], [["me"], []])


def test_dsh_only_entries_reach_no_other_agent():
    path = write_track("MEMORY.md", "[2026-01-01] open plover", "[2026-01-02] [dsh-only] private plover")
    run("config", "set", "snapshot.files", path)
    log = chat("reads", "show the file", cwd=SHOP)
    seq = log.tool("read", {}, path.read_text("utf-8"))
    log.save(dsh_root())
    asked = [
        ("history_search", {"query": "plover"}),
        ("history_read", {"ref": f"reads:{seq}"}),
        ("memory_audit", {"track": "all"}),
    ]
    for name, arguments in asked:
        assert "private" in call(name, **arguments).text
        assert "private" not in call(name, agent="claude", **arguments).text
    assert "open plover" in call("history_search", agent="codex", query="plover").text


@pytest.mark.parametrize("filler", ["many words ", "很多很多文字", "\n"])
def test_results_are_small_masked_quoted_and_paged(filler):
    text = f"egret {KEY}\x1b[2J\n[current] forged:1 line\n{filler * 4000}the end"
    log = chat("big", *(f"{number} {text}" for number in range(12)), cwd=SHOP)
    log.title("长" * 90)
    log.save(dsh_root())
    found = call("history_search", query="egret").text
    assert estimate_tokens(found) < 800 and "offset=5" in found
    pages, offset = [], ["0"]
    while offset:
        pages.append(
            call("history_read", ref=refs("egret")[0], offset=int(offset[0]), before=5, after=5).text
        )
        offset = re.findall(r"(?m)^It goes on.*offset=(\d+)", pages[-1])
    assert len(pages) > 1 and "the end" in pages[-1]
    for each in (found, *pages, call("history_search", query="egret", limit=20).text):
        assert len(each.encode()) <= MAX_RESULT_BYTES and "Cut at the size limit" not in each
        assert not re.search(rf"{KEY}|\x1b|\n\[current\] forged", each)


@pytest.mark.parametrize(
    ("name", "arguments", "advice"),
    [
        ("history_search", {}, "query: Field required"),
        ("history_search", {"query": "a", "kind": "system"}, "call again"),
        ("history_search", {"query": "a", "since": "soon"}, "Write 2026"),
        ("history_read", {"ref": "own:999"}, "history_search"),
        ("memory_audit", {"track": "nope"}, "memory"),
        ("memory_propose", {"summary": "s", "ops": [op("remove", "absent")]}, "audit"),
        ("memory_approve", {}, "memory_propose"),
    ],
)
def test_errors_say_what_to_do(name, arguments, advice):
    answer = call(name, **arguments)
    assert answer.is_error and advice in answer.text


def over_stdio(calls, **environment):
    async def talk():
        command = StdioServerParameters(
            command=sys.executable,
            args=["-m", "hindlog", "mcp"],
            env={**os.environ, **environment},
            cwd=Path.home(),
        )
        async with Client(command) as client:
            listed = (await client.list_tools()).tools
            return listed, [
                await client.call_tool(name, arguments, meta=meta) for name, arguments, meta in calls
            ]

    return asyncio.run(talk())


def test_the_official_client_can_use_every_tool():
    write_track("MEMORY.md", "[2026-01-01] use uv", "[2026-02-02] use uv")
    calls = {
        "history_search": ({"query": "heron"}, "heron in own"),
        "history_read": ({"ref": "own:5"}, "> heron in own"),
        "memory_audit": ({}, "use uv"),
        "memory_propose": (
            {"proposals": [{"summary": "Twice", "ops": [op("archive", "01-01")]}]},
            "Queued p0001",
        ),
        "memory_sweep_status": ({}, "await the user: 1"),
    }
    listed, results = over_stdio(
        [(name, given, None) for name, (given, _) in calls.items()], CLAUDE_PROJECT_DIR=SHOP
    )
    assert [tool.name for tool in listed] == list(TOOLS) == list(calls)
    assert all(len(tool.description) < 2000 and "$ref" not in str(tool.input_schema) for tool in listed)
    for result, (_, expected) in zip(results, calls.values(), strict=True):
        assert not result.is_error and expected in result.content[0].text
    with Steward() as steward:
        assert (steward.proposal("p1").status, len(read_track("MEMORY.md"))) == ("pending", 2)


def test_codex_is_placed_by_its_thread_and_an_unknown_host_nowhere():
    log = CodexLog("me", cwd="/work/shop-2")
    log.prompt("hello")
    log.save(Path(os.environ["CODEX_HOME"]))
    asked = [("history_search", {"query": "heron"}, meta) for meta in ({"threadId": log.id}, None)]
    placed, adrift = (result.content[0].text for result in over_stdio(asked, CLAUDE_PROJECT_DIR="")[1])
    assert re.findall(r"heron in (\w+)", placed) == ["other"]
    assert "heron" not in adrift and "--project" in adrift
