"""The queue's commands, and the interactive review through a real terminal."""

import json
import os
import re
import select
import struct
import subprocess
import time
from contextlib import suppress

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from hindlog.cli import main
from hindlog.memory.diffs import diff
from hindlog.memory.facade import Steward
from tests.helpers import HINDLOG, run, run_json
from tests.memory_helpers import op, propose, read_track, write_track

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
ENTRIES = [
    "The kiln fires on Monday.",
    "窑炉每周日凌晨三点点火，温度一千二百度。",
    "Glaze is kept in the shed.",
]


@pytest.fixture
def steward():
    with Steward() as opened:
        yield opened


@pytest.fixture
def three(steward):
    write_track("MEMORY.md", *ENTRIES)
    propose(steward, op("remove", "kiln"))
    propose(steward, op("replace", "窑炉", "窑炉每周六凌晨三点点火。"))
    propose(steward, op("archive", "Glaze"))


def typed(text, *arguments):
    return CliRunner().invoke(main, ["memory", *arguments], input=text, catch_exceptions=False)


def statuses():
    return [each["status"] for each in reversed(run_json("memory", "list")["proposals"])]


@given(st.text("ab 窑炉\n"), st.text("ab 窑炉\n"))
def test_a_diff_spells_both_texts(before, after):
    spans = diff(before, after)
    assert "".join(text for kind, text in spans if kind != "added") == before
    assert "".join(text for kind, text in spans if kind != "removed") == after


def test_a_diff_marks_whole_words_and_single_chinese_characters():
    changed = [span for span in diff("port 5433 每周日点火", "port 6543 每周六点火") if span.kind != "same"]
    assert changed == [("removed", "5433"), ("added", "6543"), ("removed", "日"), ("added", "六")]


def test_a_merge_shows_the_facts_tags_and_limits_at_stake(steward):
    write_track(
        "MEMORY.md",
        "[2026-01-01] [branch:main] The kiln fires on Monday.",
        "[2026-01-02] [dsh-only] [summary:glaze]\nGlaze is kept in the shed. Clay costs 40 euros.",
    )
    merged = "The kiln fires on Monday. Glaze is kept in the shed."
    propose(steward, op("replace", "kiln", merged), op("remove", "Clay"))
    kept, gone = run_json("memory", "show", "p1")["ops"]
    assert kept["dropped_facts"] == kept["dropped_tags"] == kept["new_limits"] == []
    assert [fact.rstrip(".") for fact in gone["dropped_facts"]] == ["Clay costs 40 euros"]
    assert gone["dropped_tags"] == ["[dsh-only]", "[summary:glaze]"]
    assert gone["new_limits"] == ["[branch:main]"]


def test_a_duplicate_drops_nothing_and_names_what_stays(steward):
    write_track("MEMORY.md", f"[2026-01-01] {ENTRIES[0]}", f"[2026-02-02] {ENTRIES[0]}")
    propose(steward, op("remove", "2026-01-01"))
    text = run("memory", "show", "p1").stdout
    assert f"= [2026-02-02] {ENTRIES[0]}" in text
    assert "Drops" not in text


def test_propose_reads_standard_input_and_refuses_too_much():
    write_track("MEMORY.md", *ENTRIES)
    given = json.dumps({"summary": "Old", "ops": [op("remove", "kiln")]})
    assert "at most 1 MB" in typed(given + " " * (1 << 20), "propose", "-").stderr
    assert json.loads(typed("\ufeff" + given, "propose", "-", "--json").stdout)["ids"] == ["p0001"]
    (listed,) = run_json("memory", "list")["proposals"]
    assert (listed["source"], listed["age_days"]) == ("api", 0)
    assert "Monday" not in str(listed)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_propose_reads_a_file_pasted_from_a_chat(tmp_path, encoding):
    write_track("MEMORY.md", *ENTRIES)
    given = json.dumps({"summary": "旧", "ops": [op("Remove", "窑炉", target="MEMORY")]}, ensure_ascii=False)
    (tmp_path / "p.json").write_bytes(f"```json\r\n{given}\r\n```\r\n".encode(encoding))
    run("memory", "propose", tmp_path / "p.json")
    assert run_json("memory", "show", "p1")["ops"][0]["before"] == ENTRIES[1]


def test_approve_shows_the_diff_and_asks(three):
    declined = typed("n\n", "approve", "--all")
    assert declined.exit_code == 1
    assert f"- {ENTRIES[1]}" in declined.stderr
    assert read_track("MEMORY.md") == ENTRIES
    command = [*HINDLOG, "memory", "approve", "p1", "p9", "p3", "--json"]
    done = subprocess.run(command, input=b"y\n", capture_output=True, check=False)
    assert done.returncode == 1
    assert [each["ok"] for each in json.loads(done.stdout)["results"]] == [True, False, True]
    assert read_track("MEMORY.md") == [ENTRIES[1]]


def test_undo_reject_restore_and_list(three):
    run("memory", "approve", "p1", "--yes")
    assert typed("n\n", "undo", "p1").exit_code == 1
    assert typed("y\n", "undo", "p1").exit_code == 0
    assert read_track("MEMORY.md") == ENTRIES
    run("memory", "reject", "p2", "p3")
    run("memory", "restore", "nonsense", "p3", status=1)
    assert statuses() == ["undone", "rejected", "pending"]
    chosen = run_json("memory", "list", "--status", "undone", "--status", "rejected", "--limit", 1)
    assert [each["id"] for each in chosen["proposals"]] == ["p0002"]


def test_a_stale_proposal_shows_what_is_there_now(three):
    write_track("MEMORY.md", "The kiln fires on Friday.")
    run("memory", "approve", "p1", "p3", "--yes", status=1)
    assert "+ The kiln fires on Friday." in run("memory", "show", "p1").stdout
    assert "The entry is gone." in run("memory", "show", "p3").stdout


def test_history_searches_removed_entries_and_asks_before_trimming(three):
    run("memory", "approve", "--all", "--yes")
    (found,) = run_json("memory", "history", "--removed", "点火", "stale")["removed"]
    assert found["text"] == ENTRIES[1]
    assert typed("n\n", "history", "--trim", "0").exit_code == 1
    assert len(run_json("memory", "history")["events"]) == 6
    assert run_json("memory", "history", "--trim", 0, "--yes")["trimmed"] == {"proposals": 3, "events": 6}
    assert ENTRIES[0] in run("memory", "history", "--removed").stdout


def test_secrets_are_masked_and_escapes_are_inert(steward):
    write_track("MEMORY.md", f"Deploy with {KEY} \x1b]0;hidden\x07 today")
    propose(steward, op("replace", "Deploy", f"Deploy with {KEY[:-1]}9 \x1b]0;hidden\x07 today"))
    assert KEY in run("memory", "show", "p1", "--reveal").stdout
    assert "[secret:" in str(run_json("memory", "show", "p1")["ops"][0]["dropped_facts"])
    run("memory", "approve", "p1", "--yes")
    for arguments in (["show", "p1"], ["history", "--removed"]):
        text = run("memory", *arguments, color=True).stdout
        assert "a1B2" not in text
        assert "\x1b]" not in text
        assert "hidden" in text


def test_review_refuses_without_a_terminal(three):
    assert "needs a terminal" in run("memory", "review", status=1).stderr


def test_review_in_a_narrow_terminal(three):
    fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")
    ours, theirs = os.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 14, 32, 0, 0))
    environment = {**os.environ, "TERM": "xterm", "COLUMNS": "", "LINES": ""}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen([*HINDLOG, "memory", "review"], env=environment, **streams)

    def press(key):
        """The next screen, once the program waits for a key again."""
        os.write(ours, key.encode())
        shown, deadline = b"", time.monotonic() + 30
        while process.poll() is None:
            assert time.monotonic() < deadline, shown
            is_waiting = not termios.tcgetattr(theirs)[3] & termios.ICANON
            if select.select([ours], [], [], 0.02)[0]:
                shown += os.read(ours, 65536)
            elif shown and is_waiting:
                break
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", shown.decode())

    try:
        assert f"- {ENTRIES[0]}" in press("") + press("f")
        screen = press("\x1b[B")
        assert ">[ ] p0002" in screen
        assert len(screen.splitlines()) <= 14
        assert max(map(cell_len, screen.splitlines())) <= 32
        assert "温度" in press("f")
        assert "3 selected" in press("A")
        assert "2 selected" in press(" ")
        assert "1 selected" in press("i")
        assert "Reject p0002?" in press("r")
        press("n")
        assert statuses() == ["pending"] * 3
        press("r")
        assert "1 rejected" in press("y")
        press("A")
        assert "Approve p0001, p0003?" in press("a")
        press("y")
        assert process.wait(30) == 0
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        os.close(ours)
        os.close(theirs)
    assert statuses() == ["applied", "rejected", "applied"]
    assert read_track("MEMORY.md") == [ENTRIES[1]]
