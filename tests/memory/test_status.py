import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from hindlog import Steward
from hindlog.cli import main
from hindlog.doctor import run_checks
from hindlog.memory.pending import DAY
from hindlog.memory.stores import project_id
from hindlog.paths import hindlog_home
from tests.memory_helpers import op, propose, store, write_track


@pytest.fixture
def steward(tmp_path):
    with Steward(project=tmp_path / "one") as opened:
        yield opened


def fill(name, count):
    return write_track(name, *(f"[2026-01-{28 - n % 28:02}] {name} fact {n}." for n in range(count)))


def fill_key(project, count):
    return fill(f"projects/{project_id(store(), project)}/KEY.md", count)


def track(steward, target):
    return next(each for each in steward.status().tracks if each.target == target and each.own)


def hindlog(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_over_means_strictly_above(steward):
    path = fill("MEMORY.md", 20)
    memory = track(steward, "memory")
    assert (memory.entries, memory.bytes, memory.oldest) == (20, path.stat().st_size, "2026-01-09")
    assert (memory.over, steward.nudge()) == (False, "")
    fill("MEMORY.md", 21)
    write_track("USER.md", "长" * 1366)
    assert [each.target for each in steward.status().tracks if each.due] == ["memory", "user"]
    assert "memory 21/20 entries" in steward.nudge()
    assert "超出预算" in steward.nudge("zh")
    assert hindlog("memory", "status", "--nudge").count("\n") == 1
    assert "21/20" in hindlog("memory", "status")


def test_archives_are_counted_together_and_trigger_alone(steward):
    fill("MEMORY-archive.md", 15)
    fill("USER-archive.md", 15)
    assert not steward.status().due
    fill("USER-archive.md", 16)
    assert steward.status().due
    assert "archives 31/30 entries" in steward.nudge()


def test_a_forgotten_or_rejected_proposal_does_not_hold_off_a_pass(steward):
    fill("MEMORY.md", 25)
    first = propose(steward, op("archive", "fact 3."))
    assert track(steward, "memory").state == "pending"
    steward.db.execute("UPDATE proposals SET created = created - ?", (8 * DAY,))
    assert (steward.status().due, steward.status().pending[0].age_days) == (True, 8)
    steward.reject(first, propose(steward, op("archive", "fact 4.")))
    assert steward.status().due
    steward.approve(propose(steward, op("archive", "fact 5.")))
    assert track(steward, "memory").state == "recent"
    waiting = steward.nudge()
    steward.db.execute("UPDATE sweeps SET time = time - ?", (6 * DAY,))
    assert steward.nudge() == waiting
    steward.db.execute("UPDATE sweeps SET time = time - ?", (2 * DAY,))
    assert steward.status().due


def test_each_project_has_its_own_timer_and_baseline(steward, tmp_path):
    for name in ("one", "two"):
        fill_key(tmp_path / name, 31)
    with Steward(project=tmp_path / "two") as other:
        steward.complete()
        assert (steward.status().due, other.status().due) == (False, True)
        steward.baseline()
        assert (track(steward, "key").budget[:2], track(other, "key").budget[:2]) == (
            (47, 12288),
            (25, 12288),
        )
        assert steward.nudge() == ""
    steward.baseline(reset=True)
    assert track(steward, "key").over


@pytest.mark.parametrize(("lines", "width", "unloaded"), [(200, 9, 0), (203, 9, 3), (30, 997, 5)])
def test_claude_is_told_only_of_what_it_does_not_load(steward, tmp_path, lines, width, unloaded):
    name = "".join(each if each.isalnum() else "-" for each in str(steward.project))
    path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", name, "memory/MEMORY.md")
    path.parent.mkdir(parents=True)
    path.write_bytes("".join(f"- {n:0{width}}\n" for n in range(lines)).encode())
    fill("USER.md", 11)
    inventory = steward.inventory()
    entries = inventory.entries(file for file in inventory.files if file.path == path)
    assert track(steward, "claude-memory").unloaded == [entry.id for entry in entries[lines - unloaded :]]
    heard = {}
    for steward.agent in ("claude", "dsh", "codex"):
        heard[steward.agent] = ("claude-memory" in steward.nudge(), "user 11/10" in steward.nudge())
    assert heard == {"claude": (unloaded > 0, False), "dsh": (False, True), "codex": (False, False)}


def test_manual_mode_neither_nudges_nor_approves():
    fill("MEMORY.md", 21)
    hindlog("config", "set", "memory.auto_approve", "all")
    hindlog("config", "set", "memory.manual", "true")
    with Steward() as steward:
        assert (steward.nudge(), steward.status().due) == ("", True)
        assert steward.proposal(propose(steward, op("archive", "fact 3."))).status == "pending"


def test_an_unreadable_file_is_listed():
    fill("MEMORY.md", 2)
    (store() / "USER.md").write_bytes(b"caf\xe9\n")
    report = json.loads(hindlog("memory", "status", "--json"))
    assert report["tracks"][0]["entries"] == 2
    assert "USER.md is not valid UTF-8" in report["problems"][0]


def test_status_imports_nothing_heavy(steward):
    fill("MEMORY.md", 21)
    propose(steward, op("archive", "fact 3."))
    code = "import sys, hindlog; s = hindlog.Steward(); s.status(); s.nudge(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sqlalchemy", "pydantic", "tiktoken", "httpx"} & set(loaded)


def test_rounds_close_in_three_ways_and_only_the_last_are_kept(steward):
    fill("MEMORY.md", 5)
    steward.settings.rounds.keep = 3
    steward.rounds.note_audit("x" * 400)
    first, second = (propose(steward, op("archive", f"fact {n}.")) for n in (1, 2))
    steward.approve(first)
    assert steward.rounds.list()[0].reason is None
    steward.reject(second)
    steward.rounds.note_audit("x" * 40)
    steward.db.execute("UPDATE rounds SET active = active - 31 * 60000")
    steward.rounds.note_audit("x" * 80)
    steward.complete()
    listed = steward.rounds.list()
    assert [(each.reason, each.audit_tokens, each.proposals, each.applied) for each in listed] == [
        ("complete", 20, 0, 0),
        ("timeout", 10, 0, 0),
        ("all-resolved", 100, 2, 1),
    ]
    assert listed[2].propose_tokens > 20
    steward.rounds.note_audit("x" * 4)
    steward.complete()
    assert steward.rounds.summary()[:3] == (3, 10, 1)
    assert "timeout" in hindlog("memory", "rounds")


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_other_commands_mention_pending_proposals_on_a_terminal(steward):
    def terminal_stderr():
        reader, writer = os.openpty()
        command = [sys.executable, "-m", "hindlog", "config", "path"]
        subprocess.run(command, stdout=subprocess.DEVNULL, stderr=writer, check=True)
        with open(reader, "rb", 0) as screen, open(writer, "wb", 0):
            os.set_blocking(reader, False)
            return screen.read(999) or b""

    fill("MEMORY.md", 2)
    propose(steward, op("archive", "fact 1."))
    assert b"1 memory proposal is pending, the oldest for less than a day" in terminal_stderr()
    assert CliRunner().invoke(main, ["config", "path"]).stderr == ""
    hindlog("config", "set", "memory.manual", "true")
    assert terminal_stderr() == b""


def failed_checks():
    return [check.name for check in run_checks(hindlog_home()) if not check.ok and check.name != "sources"]


def test_doctor_passes_without_memory_and_creates_no_ledger(archive):
    assert failed_checks() == []
    assert not (archive.home / "steward.db").exists()


@pytest.mark.parametrize(
    ("name", "data", "failed"),
    [
        ("MEMORY.md", "one\r\nline\n§\ntwo\n".encode(), []),
        ("MEMORY.md", b"\n", []),
        ("MEMORY.md", b"caf\xe9\n", ["memory files"]),
        ("MEMORY.md", b"no final newline", ["memory form"]),
        ("MEMORY.md", "one\r\n§\r\ntwo\r\n".encode(), ["memory form"]),
        (".memory.lock", b'{"pid": 2147483000}', ["memory locks"]),
        ("../../hindlog/steward.db", b"not a database" * 99, ["steward"]),
        ("../../hindlog/vocabulary.tiktoken", b"not a vocabulary", ["tokenizer"]),
    ],
)
def test_doctor_names_what_is_wrong(archive, name, data, failed):
    fill("USER.md", 2)
    (store() / name).touch(0o600)
    (store() / name).write_bytes(data)
    assert failed_checks() == failed
    assert (store() / name).read_bytes() == data
