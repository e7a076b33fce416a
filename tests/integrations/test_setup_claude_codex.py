import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from click.testing import CliRunner

from hindlog.cli import main
from hindlog.errors import StorageError
from hindlog.integrations.setup import plans
from hindlog.integrations.setup.agents import wiring_checks
from hindlog.integrations.setup.codex import powershell_join
from hindlog.paths import agent_home, hindlog_home

SETTINGS = """{
\t"note": "记忆 caf\\u00e9",
\t"hooks": {
\t\t"SessionStart": [
\t\t\t{"hooks": [{"type": "command", "command": "echo a, b"}]}
\t\t]
\t},
\t"allow": ["b", "a"], "ratio": 1.50
}"""
CONFIG = """# 我的设置
model = "small"  # cheap

[mcp_servers.docs]
command = "docs"

# About the screen
[tui]
theme = 'dark'
"""
FILES = {
    "claude": {".claude.json": '{\n    "z": 1,\n    "mcpServers": {}\n}\n', "settings.json": SETTINGS},
    "codex": {"config.toml": CONFIG, "hooks.json": SETTINGS},
}
both = pytest.mark.parametrize("agent", FILES)
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs symlinks, modes or a POSIX shell")


def setup(agent, *flags, answer=None, code=0):
    result = CliRunner().invoke(main, ["setup", agent, *flags, *([] if answer else ["--yes"])], input=answer)
    assert result.exit_code == code, (result.output, result.exception)
    return result.output


def refusal(agent):
    result = CliRunner().invoke(main, ["setup", agent, "--yes"])
    assert result.exit_code and isinstance(result.exception, SystemExit), result.exception
    return result.output


def given(agent, change=lambda text: text, **texts):
    agent_home(agent).mkdir(exist_ok=True)
    for name, text in (texts or FILES[agent]).items():
        (agent_home(agent) / name).write_bytes(change(text).encode())
    return tree(agent)


def tree(agent):
    return {path: path.is_file() and path.read_bytes() for path in agent_home(agent).rglob("*")}


def paths(agent):
    return [agent_home(agent) / name for name in FILES[agent]]


def server(agent):
    text = paths(agent)[0].read_text("utf-8-sig")
    return (json.loads(text)["mcpServers"] if agent == "claude" else tomllib.loads(text)["mcp_servers"])[
        "hindlog"
    ]


def groups(agent):
    return json.loads(paths(agent)[1].read_text("utf-8-sig"))["hooks"]["SessionStart"]


def checks():
    return [check.ok for check in wiring_checks(hindlog_home())]


@both
def test_a_new_user_gets_server_hook_and_skills_and_removal_leaves_nothing(agent):
    assert "Restart" in setup(agent)
    assert server(agent)["command"] == sys.executable
    assert server(agent)["args"][3:] == ["mcp", "--agent", agent, "--home", str(hindlog_home())]
    [group] = groups(agent)
    assert {"startup", "clear", "compact"} <= set(group["matcher"].split("|"))
    assert group["hooks"][0]["timeout"] == 15
    assert len(list(agent_home(agent).glob("skills/*/SKILL.md"))) == 2
    assert checks() == [True]
    setup(agent, "--remove")
    assert (agent_home(agent).exists(), checks()) == (False, [])


def test_claude_keeps_servers_beside_its_default_folder(monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "")
    setup("claude")
    assert "hindlog" in json.loads((Path.home() / ".claude.json").read_bytes())["mcpServers"]
    assert {path.name for path in (Path.home() / ".claude").iterdir()} == {"settings.json", "skills"}


def test_codex_is_given_the_folders_that_are_set_and_no_trust(monkeypatch):
    monkeypatch.setenv("DSH_HOME", "")
    assert "trust" in setup("codex")
    assert server("codex")["env"] == {name: os.environ[name] for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME")}
    assert list(tomllib.loads(paths("codex")[0].read_text("utf-8"))) == ["mcp_servers"]


@both
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n"), lambda text: ""])
def test_a_second_run_changes_nothing_and_removal_gives_back_the_bytes(agent, saved):
    before = given(agent, saved)
    setup(agent)
    after = tree(agent)
    for path in paths(agent):
        assert after[path][:4] == before[path][:4] or not before[path]
        assert after[path].count(b"\r\n") == (after[path].count(b"\n") if b"\r" in before[path] else 0)
    assert "Nothing to change" in setup(agent)
    assert tree(agent) == after
    setup(agent, "--remove")
    assert tree(agent) == before
    backups = [path.read_bytes() for path in hindlog_home().glob("backups/*/*")]
    assert all(before[path] in backups and after[path] in backups for path in paths(agent))


def test_the_users_layout_stays_and_later_edits_outlive_removal():
    given("codex")
    setup("codex")
    config, hooks = paths("codex")
    text = hooks.read_text("utf-8")
    assert text.startswith(SETTINGS[: SETTINGS.index("\n\t\t]")] + ',\n\t\t\t{\n\t\t\t\t"matcher"')
    assert text.endswith(SETTINGS[SETTINGS.index("\n\t\t]") :])
    assert config.read_text("utf-8").startswith(CONFIG)
    later = '\n# Mine\n[projects."/shop"]\ntrust_level = "trusted"\n'
    config.write_bytes(config.read_bytes() + later.encode())
    hooks.write_bytes(hooks.read_bytes().replace(b"1.50", b"2.50"))
    assert checks() == [True]
    setup("codex", "--remove")
    assert config.read_text("utf-8") == CONFIG + later
    assert hooks.read_text("utf-8") == SETTINGS.replace("1.50", "2.50")


def test_claude_may_rewrite_its_own_file():
    setup("claude")
    path = paths("claude")[0]
    state = json.loads(path.read_bytes()) | {"starts": 7}
    state["mcpServers"]["hindlog"]["env"] = {}
    state["mcpServers"]["docs"] = {"command": "docs"}
    path.write_text(json.dumps(state, sort_keys=True))
    assert checks() == [True]
    assert "Nothing to change" in setup("claude")
    setup("claude", "--remove")
    assert json.loads(path.read_bytes()) == {"mcpServers": {"docs": {"command": "docs"}}, "starts": 7}


@pytest.mark.parametrize(
    "text",
    [CONFIG, 'mcp_servers = {docs = {command = "d"}}\n', 'mcp_servers.docs.command = "d"', "[mcp_servers]\n"],
)
@both
def test_a_moved_python_is_an_update(agent, text, monkeypatch):
    given(agent)
    given("codex", **{"config.toml": text})
    before = tree(agent)
    setup(agent)
    monkeypatch.setattr(sys, "executable", "/new place/python")
    assert checks() == [False]
    setup(agent)
    assert (server(agent)["command"], checks()) == ("/new place/python", [True])
    assert ["new place" in group["hooks"][0]["command"] for group in groups(agent)] == [False, True]
    (hindlog_home() / "setup" / f"{agent}.json").rename(hindlog_home() / "receipt")
    assert str(paths(agent)[0]) in setup(agent, "--remove", "--dry-run")
    (hindlog_home() / "receipt").rename(hindlog_home() / "setup" / f"{agent}.json")
    setup(agent, "--remove")
    assert tree(agent) == before


@pytest.mark.parametrize(
    ("agent", "name", "text", "cause"),
    [
        ("claude", "settings.json", '{"a": 1,}', "not valid JSON"),
        ("claude", "settings.json", "[]", "not a JSON object"),
        ("claude", "settings.json", '{"a": 1, "a": 2}', "twice"),
        ("claude", "settings.json", '{"hooks": {"SessionStart": 3}}', "SessionStart is not a list"),
        ("claude", ".claude.json", '{"mcpServers": {"hindlog": {"command": "x"}}}', "did not write"),
        ("codex", "config.toml", "model = ", "not valid TOML"),
        ("codex", "config.toml", "mcp_servers = 3", "mcp_servers is not"),
    ],
)
def test_an_invalid_file_is_refused_and_left_alone(agent, name, text, cause):
    before = given(agent, **{name: text})
    message = refusal(agent)
    assert name in message and cause in message
    assert tree(agent) == before


@both
def test_nothing_is_written_in_a_dry_run_or_after_a_no(agent):
    before = given(agent)
    assert "hook start" in setup(agent, "--dry-run")
    assert "Change 4 files?" in setup(agent, answer="n\n", code=1)
    assert (tree(agent), hindlog_home().exists()) == (before, False)


@both
@pytest.mark.parametrize("fault", ["Disk full", "did not read back"])
def test_a_fault_midway_is_rolled_back(agent, fault, monkeypatch):
    before, write = given(agent), plans.write_atomically

    def faulty(path, text):
        if path == paths(agent)[1] and fault == "Disk full":
            raise StorageError(fault)
        write(path, text[:-9] if path == paths(agent)[1] and "hook start" in text else text)

    monkeypatch.setattr(plans, "write_atomically", faulty)
    assert fault in refusal(agent)
    assert (tree(agent), checks()) == (before, [])


@both
def test_an_edited_skill_is_kept(agent):
    setup(agent)
    skill = agent_home(agent) / "skills/history-recall/SKILL.md"
    skill.write_text("Mine.")
    assert "has your edits" in setup(agent)
    assert checks() == [True]
    setup(agent, "--remove")
    assert [content for content in tree(agent).values() if content] == [b"Mine."]


@posix
@both
def test_symlinks_and_modes_stay(agent, tmp_path):
    given(agent)
    (dangling, link), target = paths(agent), tmp_path / "dotfile"
    link.rename(target).chmod(0o644)
    link.symlink_to(target)
    dangling.unlink()
    dangling.symlink_to(tmp_path / "absent")
    setup(agent)
    assert b"hook start" in target.read_bytes()
    setup(agent, "--remove")
    assert link.is_symlink() and dangling.is_symlink() and not dangling.exists()
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == (SETTINGS.encode(), 0o644)


@pytest.mark.parametrize(
    ("name", "text"),
    [("claude/settings.json", "{}"), ("claude/settings.json", "{"), ("hindlog/setup/claude.json", "[]")],
)
def test_doctor_notices_broken_wiring(name, text, tmp_path):
    setup("claude")
    (tmp_path / name).write_text(text)
    assert checks() == [False]


@posix
@both
def test_the_hook_runs_as_written_whatever_the_path(agent, tmp_path, monkeypatch):
    home, notes = tmp_path / 'it\'s "my" $HOME `记忆`; x', tmp_path / "notes.md"
    home.mkdir()
    notes.write_text("The heron is blue.")
    (home / "config.toml").write_text(f"[snapshot]\nfiles = ['{notes}']\n")
    (tmp_path / "hindlog.py").write_text("raise SystemExit('the project was imported')")
    with monkeypatch.context() as patch:
        patch.setenv("HINDLOG_HOME", str(home))
        setup(agent)
    assert server(agent)["args"][-1] == str(home)
    request = json.dumps({"session_id": "s", "cwd": str(tmp_path), "source": "startup"}).encode()
    command = groups(agent)[0]["hooks"][0]["command"]
    output = subprocess.check_output(["/bin/sh", "-c", command], input=request, cwd=tmp_path)
    assert "The heron is blue." in json.loads(output)["hookSpecificOutput"]["additionalContext"]


def test_powershell_is_given_a_call_with_literal_paths():
    assert powershell_join([r"C:\O'Neil $x\python.exe", "-m"]) == r"& 'C:\O''Neil $x\python.exe' -m"
