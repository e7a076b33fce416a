"""The plugin inside the real DSH runtime."""

import json
import os
import sys
from pathlib import Path

import pytest

from hindlog import Archive
from hindlog.paths import agent_home, hindlog_home
from hindlog.templates import CARD_PREAMBLE, COMPACTION_INSTRUCTION
from tests.helpers import run, run_json
from tests.integrations.dsh_runtime import running_dsh

pytest.importorskip("deepseek_harness")

FACT = "Never deploy without the staging password hint, which is heron-7731."
CHATTER = "Here is some more to think about. " * 60
HISTORY_TOOLS = {"history_search", "history_read"}
FULL = {"text": "Noted.", "full": True}
SEARCH = {"tool": "history_search", "input": {"query": "staging hint"}}


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "project").mkdir()
    run("setup", "dsh", "--yes")
    return folder


def say(dsh, model, text, *script, session="s1"):
    model.script = list(script)
    assert dsh.run(text, session_id=session).finish_reason == "completed"


def compact(dsh, model, session="s1"):
    before = len(model.compactions)
    say(dsh, model, CHATTER, session=session)
    say(dsh, model, CHATTER, FULL, session=session)
    say(dsh, model, "Go on.", session=session)
    assert len(model.compactions) > before


def test_the_model_gets_back_what_compaction_took(project, tmp_path):
    (notes := tmp_path / "notes.md").write_text("Greet people with 🙂 {{name}}.\n", "utf-8")
    run("config", "set", "snapshot.files", notes)
    (memory := agent_home("dsh") / "memories" / "MEMORY.md").parent.mkdir()
    memory.write_text("[2026-01-01] Use tabs.\n§\n[2026-01-02] The old build server is gone.\n", "utf-8")

    with running_dsh(project) as (dsh, model):
        say(dsh, model, FACT)
        assert "Greet people with 🙂 {{name}}." in model.system()
        assert model.tools() >= {*HISTORY_TOOLS, "memory_audit", "memory_propose", "memory_sweep_status"}
        notes.write_text("Changed meanwhile.\n")
        say(dsh, model, f"Always use port 6543. {CHATTER}")
        say(dsh, model, CHATTER, FULL)
        assert model.system() == model.system(0) and not model.compactions

        say(dsh, model, "What was the hint?", SEARCH)
        assert model.instruction() == COMPACTION_INSTRUCTION["en"]
        assert CARD_PREAMBLE["en"] in model.system(3) and "heron-7731" in model.system(3)
        assert "heron-7731" not in json.dumps(model.steps[3]["messages"])
        assert model.system(4) == model.system(3)
        found, is_error = model.tool_result()
        assert "heron-7731" in found and "shadowed" in found and not is_error

        operation = {"op": "remove", "target": "memory", "match": "old build server"}
        proposal = {"proposals": [{"summary": "Obsolete", "ops": [operation]}]}
        say(dsh, model, "Tidy up.", {"tool": "memory_propose", "input": proposal})
        assert "p0001" in model.tool_result()[0] and "build server" in memory.read_text("utf-8")

        say(dsh, model, "Read on.", {"tool": "history_read", "input": {}})
        assert model.tool_result()[1] and "Mend the arguments" in model.tool_result()[0]

    run("memory", "approve", "p0001", "--yes")
    assert memory.read_text("utf-8").strip() == "[2026-01-01] Use tabs."

    run("ingest")
    with Archive() as archive, archive.prompt_viewer("s1") as viewer:
        for number, expected in ((1, "{{name}}"), (len(model.steps), "heron-7731")):
            sections = viewer.sections(viewer.outline(number))
            assert len(sections) > 2 and all(section.captured for section in sections)
            assert expected in next(section.text for section in sections if section.name == "hindlog")
    record = hindlog_home() / "assembly" / "s1.jsonl"
    assert len(record.read_text().splitlines()) == 2 and "heron" not in record.read_text()
    assert os.name == "nt" or record.stat().st_mode & 0o077 == 0

    with running_dsh(project) as (dsh, model):
        dsh.resume_session("s1").run("I am back.")
        assert "port 6543" in model.system()


def test_a_model_that_takes_prompt_changes_as_messages_gets_the_card_once(project):
    flash = {"id": "deepseek-flash", "contextWindow": 40_000, "systemPromptUpdate": "in-history"}
    with running_dsh(project, [{"id": "llm-deepseek", "config": {"models": [flash]}}]) as (dsh, model):
        say(dsh, model, FACT)
        compact(dsh, model)
        say(dsh, model, "And on.")
        assert [json.dumps(step).count("heron-7731") for step in model.steps[-2:]] == [1, 1]


def test_compactions_within_a_turn_and_their_instruction(project):
    run("setup", "dsh", "--remove", "--yes")
    run("setup", "dsh", "--profile", "sdk", "--yes")
    run("config", "set", "snapshot.order", 999_999)
    with running_dsh(project) as (dsh, model):
        run("config", "set", "recall.compaction_instruction", "Keep every {{bird}}.")
        say(dsh, model, FACT)
        say(dsh, model, CHATTER)
        say(dsh, model, CHATTER, SEARCH | {"full": True})
        assert model.instruction() == "Keep every {{bird}}."
        assert "heron-7731" not in model.system(-2) and "heron-7731" in model.system(-1)
        assert "\n\n" not in model.system().partition(CARD_PREAMBLE["en"])[2]  # It is the last section.
        assert "history-recall" in json.dumps(model.steps[0])

        run("config", "set", "recall.compaction_instruction", "")
        run("config", "set", "recall.card_preamble", "A new preamble.")
        model.summary, before = {"error": "No."}, model.system()
        compact(dsh, model)
        assert model.instruction().startswith("You are now acting as a compaction engine")
        assert model.system() == before  # That compaction failed.

        # DSH repeats a request that overflowed with the prompt that it has already rendered.
        model.summary = {"text": "They talked."}
        say(dsh, model, CHATTER, {"error": "This model's maximum context length is 40000 tokens."}, SEARCH)
        assert model.system(-2) == before and "A new preamble." in model.system(-1)


@pytest.mark.parametrize(
    "command",
    [
        ["/no/such/python"],
        [sys.executable, "-c", "import time; time.sleep(30)"],
        [sys.executable, "-c", "print('{{ not JSON')"],
    ],
    ids=["missing", "slow", "broken"],
)
def test_the_turn_goes_on_without_hindlog(project, command):
    config = {"command": command, "home": str(hindlog_home()), "timeoutMs": 300}
    with running_dsh(project, [{"id": "hindlog", "config": config}]) as (dsh, model):
        compact(dsh, model)
        assert "history_search" not in model.tools() and "not JSON" not in model.system()


def test_the_turn_goes_on_when_hindlog_fails_later(project, tmp_path):
    (program := tmp_path / "failing.py").write_text(
        "import sys, time, hindlog.cli\n"
        "if 'start' in sys.argv: time.sleep(30)\n"
        "sys.exit(3) if 'call' in sys.argv else hindlog.cli.main()\n"
    )
    config = {"command": [sys.executable, str(program)], "home": str(hindlog_home()), "timeoutMs": 3000}
    with running_dsh(project, [{"id": "hindlog", "config": config}]) as (dsh, model):
        say(dsh, model, "Search.", SEARCH)
        assert model.tool_result()[1] and "hindlog doctor" in model.tool_result()[0]


def test_the_roleplay_preset_beside_the_coding_setup(project, tmp_path):
    changes = run_json("setup", "dsh", "--preset", "roleplay", "--yes")["changes"]
    (bundle,) = {Path(change["path"]).parent for change in changes}
    # The SDK cannot choose a preset, so this does what DSH's web app does for a new session.
    (chooser := tmp_path / "chooser.mjs").write_text(
        "export const inject = ['agentPresets']\n"
        "export const apply = ctx => { ctx.on('agent/created', async ({ agent }) => {\n"
        "  if (agent.session.id === 'story') await ctx.agentPresets.mount(agent.ctx,"
        " 'hindlog-roleplay') }) }\n"
    )
    registry = {"name": "@deepseek-ai/dsh-agent-preset-registry", "config": {"default": "hindlog-roleplay"}}
    rows = [{"insert": [{"id": "registry", **registry}, {"id": "chooser", "name": chooser.as_uri()}]}]
    with running_dsh(project, rows, [bundle / "cordis.patch.yml"]) as (dsh, model):
        say(dsh, model, FACT, session="story")
        assert model.tools() == HISTORY_TOOLS and "长篇故事" in model.system()
        compact(dsh, model, "story")
        assert model.instruction() == (bundle / "compaction.md").read_text("utf-8").strip()
        assert model.system().count(CARD_PREAMBLE["en"]) == 1
        say(dsh, model, "What was it?", SEARCH, session="story")
        assert "heron-7731" in model.tool_result()[0]

        compact(dsh, model, "code")
        assert "memory_audit" in model.tools() and model.instruction() == COMPACTION_INSTRUCTION["en"]
