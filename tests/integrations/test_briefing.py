import json
import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from hindlog.archive.ingesting.mirror import Mirror
from hindlog.cli import main
from hindlog.demo.claude_log import ClaudeLog
from hindlog.paths import hindlog_home
from tests.helpers import chat, dsh_root, run, run_json
from tests.memory_helpers import write_track


@pytest.fixture
def sweeps(monkeypatch):
    started = []
    monkeypatch.setattr(Mirror, "ingest_in_background", lambda self: started.append(self))
    return started


def start(agent, raw=None, **given):
    result = CliRunner().invoke(main, ["hook", "start", "--agent", agent], input=raw or json.dumps(given))
    assert result.exit_code == 0
    if agent == "dsh" or not result.stdout:
        return result.stdout
    return json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


def compacted_session():
    log = ClaudeLog("me")
    log.clock = int(time.time() * 1000)
    log.prompt("Never touch the heron-7 snapshot.")
    log.reply("Noted.")
    log.compact("They talked.")
    log.save(Path(os.environ["CLAUDE_CONFIG_DIR"], "projects"))


def test_with_nothing_to_say_it_prints_nothing_and_starts_an_ingest(sweeps):
    assert (start("claude"), len(sweeps)) == ("", 1)


def test_a_start_really_mirrors_the_logs(archive):
    chat("one", "heron").save(dsh_root())
    start("codex")
    deadline = time.monotonic() + 30
    while not archive.search("heron").hits:
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_the_card_follows_a_compaction_in_the_users_language_and_words(sweeps):
    compacted_session()
    assert start("claude", session_id="me", source="startup") == ""
    assert "User said: Never touch the heron-7 snapshot. [me:" in start(
        "claude", session_id="me", source="compact"
    )
    run("config", "set", "language", "zh")
    assert start("claude", session_id="me", source="compact").startswith("以下内容")
    run("config", "set", "recall.card_preamble", "My own words.")
    assert start("claude", session_id="me", source="resume").startswith("My own words.\n- 用户说")


def test_notes_fit_the_hook_and_leave_out_what_the_agent_loads_or_may_not_see(sweeps, tmp_path):
    compacted_session()
    (project := tmp_path / "shop").mkdir()
    files = {"CLAUDE.md": "for claude", "AGENTS.md": "for codex", "a.md": "- open\n- [dsh-only] private\n"}
    for name, text in (files | {f"z{n}.md": f"- 第{n}条\n" * 300 for n in range(9)}).items():
        (project / name).write_text(text, "utf-8")
    run("config", "set", "snapshot.files", project)
    told = {
        agent: start(agent, session_id="me", cwd=str(project), source="resume")
        for agent in ("claude", "codex", "dsh")
    }
    phrases = ("for claude", "for codex", "- open", "private", "heron-7")
    assert {agent: [phrase for phrase in phrases if phrase in text] for agent, text in told.items()} == {
        "claude": ["for codex", "- open", "heron-7"],
        "codex": ["for claude", "- open"],
        "dsh": ["- open", "private"],
    }
    assert all(9000 < len(told[agent].encode()) < 10_000 for agent in ("claude", "codex"))


def test_the_nudge_comes_with_its_rule_and_only_for_the_agents_own_memory(sweeps):
    write_track("MEMORY.md", *(f"fact {number}" for number in range(25)))
    assert "over budget" in (text := start("dsh")) and "never a memory entry" in text
    assert (start("dsh"), start("claude")) == (text, "")


def test_it_never_fails_the_session(sweeps, tmp_path):
    (tmp_path / "a.md").write_text("a note")
    run("config", "set", "snapshot.files", tmp_path / "a.md")
    for name in ("archive.db", "steward.db"):
        (hindlog_home() / name).write_bytes(b"damaged" * 200)
    assert "a note" in start("claude", raw="not json")
    (hindlog_home() / "config.toml").write_text("[broken")
    assert start("claude") == ""


def test_doctor_fails_when_no_sweep_has_run_for_twenty_days(archive):
    chat("one", "heron").save(dsh_root())
    archive.ingest()
    with closing(sqlite3.connect(archive.path)) as db, db:
        db.execute("UPDATE meta SET value = value - 21 * 86400 WHERE key = 'swept'")
    assert [check["name"] for check in run_json("doctor", status=1)["checks"] if not check["ok"]] == ["sweep"]
    assert run_json("doctor")["ok"]
