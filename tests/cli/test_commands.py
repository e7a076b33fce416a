import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from hindlog.demo.dsh_log import SYSTEM_PROMPT, TOOLS
from tests.helpers import chat, dsh_root, run, run_json, write_log


@pytest.fixture(autouse=True)
def history(scratch_homes):
    shop = chat("session-shop", "the wombat code", "连接数据库失败", cwd="/work/shop")
    shop.title("Shop")
    shop.compact("a summary", keep=2)
    shop.save(dsh_root())
    blog = chat("blog", "hello", cwd="/work/blog", created_ms=1_780_000_000_000)
    blog.tool("bash", {"command": "ls"}, "wombat.txt")
    blog.save(dsh_root())


def test_ingest_reports_what_changed(tmp_path):
    assert run_json("ingest")["sessions"] == 2
    assert run_json("ingest") == {"sessions": 0, "events": 0, "problems": []}
    assert "does not exist" in run("ingest", tmp_path / "absent", status=1).stderr
    assert "holds no logs" in run("ingest", tmp_path / "user").stderr


@pytest.mark.parametrize(
    ("options", "sessions"),
    [
        ([], {"session-shop", "blog"}),
        (["--surface", "shadowed"], {"session-shop"}),
        (["--kind", "tool-output"], {"blog"}),
        (["--session", "sh"], {"session-shop"}),
        (["--project", "/work/blog"], {"blog"}),
        (["--since", "2026-03-01"], {"blog"}),
        (["--until", "2026-03-01"], {"session-shop"}),
        (["--agent", "dsh", "--surface", "log-only"], set()),
    ],
)
def test_search_filters(options, sessions):
    assert {hit["session"] for hit in run_json("search", "wombat", *options)["hits"]} == sessions


def test_a_hit_has_a_label_and_a_reference_that_show_accepts():
    (hit,) = run_json("search", "数据库")["hits"]
    assert (hit["surface"], hit["title"]) == ("current", "Shop")
    (event,) = run_json("show", hit["ref"], "--around", 0)["events"]
    assert [(part["kind"], part["text"]) for part in event["parts"]] == [("prompt", "连接数据库失败")]
    printed = run("search", "wombat", "--session", "shop").stdout
    assert "[shadowed] shop:" in printed and "compacted, replaced by shop:" in printed


def test_sessions():
    listed = [(s["id"], s["agent"], s["title"], s["project"]) for s in run_json("sessions")["sessions"]]
    assert listed == [("blog", "dsh", "blog", "/work/blog"), ("session-shop", "dsh", "Shop", "/work/shop")]
    assert len(run("sessions", "--limit", 1).stdout.splitlines()) == 2


def test_show():
    assert "the wombat code" in run("show", "shop").stdout
    (summary,) = run_json("show", "shop", "--summaries")["events"]
    assert [part["text"] for part in summary["parts"] if part["kind"] == "summary"] == ["a summary"]
    assert "has no event 9999" in run("show", "shop:9999", status=1).stderr
    assert "No session matches" in run("show", "absent", status=1).stderr


def test_prompt():
    listed = [(request["number"], request["purpose"]) for request in run_json("prompt", "shop")["requests"]]
    assert listed == [(1, "step"), (2, "step"), (3, "compaction")]
    sent = run_json("prompt", "shop", 2)
    assert (sent["system"], sent["tools"]) == (SYSTEM_PROMPT, list(TOOLS))
    assert [message["role"] for message in sent["messages"]] == ["user", "assistant", "user"]
    assert SYSTEM_PROMPT in run("prompt", "shop", 2).stdout
    assert "no request 4" in run("prompt", "shop", 4, status=1).stderr


def test_sql():
    query = "SELECT text FROM messages WHERE kind = 'tool-output'"
    assert run_json("sql", query) == {"columns": ["text"], "rows": [["wombat.txt"]]}
    assert run("sql", query).stdout == "text\nwombat.txt\n"
    assert run_json("sql", "PRAGMA table_info(sources)")["rows"][0][1] == "path"
    assert run_json("sql", f"EXPLAIN QUERY PLAN {query}")["rows"]


def test_json_holds_no_infinity():
    assert run_json("sql", "SELECT 1e999, -1e999, x'00ff'")["rows"] == [[None, None, "00ff"]]


def test_doctor_lists_each_log_that_is_not_fully_indexed():
    assert run_json("doctor")["ok"]
    path = write_log(dsh_root() / "empty", b"")
    (failed,) = [check for check in run_json("doctor", status=1)["checks"] if not check["ok"]]
    assert failed["items"] == [f"{path}: the file is empty"] and failed["remedy"]
    assert "FAIL logs" in run("doctor", status=1).stdout


def test_the_demo_finds_a_shadowed_fact_and_leaves_the_archive_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    shown = run_json("demo")
    assert shown["ingest"]["problems"] == []
    assert shown["searches"]["quokka-4471"]["hits"][0]["surface"] == "shadowed"
    assert "[shadowed]" in run("demo").stdout
    assert not Path(os.environ["HINDLOG_HOME"]).exists()


def test_search_imports_nothing_heavy():
    run("ingest")
    chat("new", "wombat").save(dsh_root())
    script = (
        "import sys; from hindlog.cli import main;"
        "main(['search', 'wombat'], standalone_mode=False); print(*sys.modules, file=sys.stderr)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert "new:" in done.stdout
    assert not {"pydantic", "rich", "sqlite_utils", "sqlalchemy", "datasette"} & set(done.stderr.split())
