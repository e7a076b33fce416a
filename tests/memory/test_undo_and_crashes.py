import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindlog import Steward
from hindlog.memory import journal
from tests.memory_helpers import die_at_step, op, propose, read_track, snapshot, store, write_track

BODIES = st.lists(st.sampled_from(["a", "b 乙", "c\nd", "e § f", "g\u2028h", "i  "]), min_size=1, max_size=7)
CHOICES = st.lists(st.sampled_from([None, "archive", "remove", "replace"]), min_size=7, max_size=7)


def apply_some(steward, target, choices):
    inventory = steward.inventory()
    entries = inventory.entries(file for file in inventory.files if file.target == target)
    ops = [
        op(kind, entry.id, f"merged {number}" if kind == "replace" else None, target)
        for number, (entry, kind) in enumerate(
            zip(entries, [choices[0] or "remove", *choices[1:]], strict=False)
        )
        if kind
    ]
    id_ = propose(steward, *ops)
    assert steward.approve(id_)[0].ok
    return id_


def fresh_store():
    shutil.rmtree(store(), ignore_errors=True)
    store().mkdir(parents=True)


@pytest.fixture
def steward(tmp_path):
    with Steward(project=tmp_path / "repo") as steward:
        (tmp_path / "repo").mkdir()
        yield steward


@settings(max_examples=40)
@given(
    BODIES,
    CHOICES,
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff"]),
    st.sampled_from(["", "\n", "\n\n", "\n§\n"]),
)
def test_approve_then_undo_restores_every_byte(steward, bodies, choices, newline, start, end):
    fresh_store()
    (store() / "MEMORY.md").write_bytes((start + "\n§\n".join(bodies) + end).replace("\n", newline).encode())
    before = snapshot(store())
    assert steward.undo(apply_some(steward, "memory", choices))[0].ok
    assert snapshot(store()) == before


@settings(max_examples=80)
@given(BODIES, CHOICES, st.lists(st.integers(0, 8), min_size=1, max_size=3))
def test_undo_puts_entries_back_in_place_and_keeps_later_writes(steward, bodies, choices, places):
    fresh_store()
    bodies = [body.strip() for body in bodies]
    write_track("MEMORY.md", *bodies)
    id_ = apply_some(steward, "memory", choices)
    live, later = read_track("MEMORY.md"), [f"later {number}" for number in range(len(places))]
    for place, entry in zip(places, later, strict=True):
        live.insert(place, entry)
    write_track("MEMORY.md", *live)
    write_track("MEMORY-archive.md", *read_track("MEMORY-archive.md"), "archived later")

    assert steward.undo(id_)[0].ok
    assert [entry for entry in read_track("MEMORY.md") if entry not in later] == bodies
    assert [entry for entry in read_track("MEMORY.md") if entry in later] == [
        each for each in live if each in later
    ]
    assert read_track("MEMORY-archive.md") == ["archived later"]


BLOCKS = st.lists(
    st.sampled_from(["- a\n", "- b\n  c\n", "\n# T\n", "\nprose\n\n", "\n", "1. 甲\n"]), max_size=9
)


@settings(max_examples=60)
@given(BLOCKS, CHOICES)
def test_undo_in_markdown_keeps_every_line(steward, blocks, choices):
    path, text = steward.project / "CLAUDE.md", "- first\n" + "".join(blocks)
    path.write_bytes(text.encode())
    id_ = apply_some(steward, "claude-project", choices)
    path.write_bytes(path.read_bytes() + b"\n\n## Later\n")
    assert steward.undo(id_)[0].ok
    assert path.read_bytes().decode().split() == [*text.split(), "##", "Later"]


def test_undo_keeps_an_edit_to_the_merged_entry(steward):
    write_track("MEMORY.md", "one", "two")
    steward.approve(id_ := propose(steward, op("replace", "one", "both"), op("remove", "two")))
    write_track("MEMORY.md", "both, edited")
    steward.undo(id_)
    assert read_track("MEMORY.md") == ["one", "two", "both, edited"]


@pytest.mark.parametrize("action", ["approve", "undo"])
def test_a_kill_at_any_step_leaves_all_or_nothing(action, monkeypatch):
    undone = [["one", "two"], ["three"], []]
    applied = [["two"], [], ["one"]]
    seen = set()
    for step in range(40):
        with TemporaryDirectory() as home:
            monkeypatch.setenv("HINDLOG_HOME", home)
            fresh_store()
            write_track("MEMORY.md", "one", "two")
            write_track("USER.md", "three")
            with Steward() as steward:
                propose(steward, op("archive", "one"), op("remove", "three", target="user"))
                if action == "undo":
                    steward.approve("p1")
            code = _run_killed(step, action)
            write_track("MEMORY.md", *read_track("MEMORY.md"), "later")
            with Steward() as steward:
                status = steward.proposal("p1").status
            memory, *others = map(read_track, ("MEMORY.md", "USER.md", "MEMORY-archive.md"))
            assert [memory[:-1], *others] == (applied if status == "applied" else undone), step
            assert (memory[-1], list(store().glob(".hindlog*"))) == ("later", [])
            seen.add(status)
            if code == 0:
                break
    assert (code, len(seen)) == (0, 2)


def _run_killed(step, action):
    """A fork server saves starting Python anew for each step."""
    context = multiprocessing.get_context("forkserver" if os.name == "posix" else "spawn")
    context.set_forkserver_preload(["hindlog.memory.facade", "hindlog.memory.queue"])
    process = context.Process(target=die_at_step, args=(step, action, dict(os.environ)))
    process.start()
    process.join()
    assert process.exitcode in (0, 9)
    return process.exitcode


def test_a_write_that_fails_between_two_files_changes_neither(steward, monkeypatch):
    write_track("MEMORY.md", "one")
    id_, write = propose(steward, op("archive", "one")), journal.write_atomically

    def full_disk(path, *arguments, **options):
        if path.name == "MEMORY.md":
            raise OSError(28, "No space left on device")
        write(path, *arguments, **options)

    monkeypatch.setattr(journal, "write_atomically", full_disk)
    before = snapshot(store())
    assert (steward.approve(id_)[0].status, snapshot(store())) == ("failed", before)


def test_two_approvers_apply_it_once(steward):
    write_track("MEMORY.md", "twin", "twin", "twin")
    id_, outcomes = propose(steward, op("archive", "twin")), []

    def approve():
        with Steward() as own:
            outcomes.extend(own.approve(id_))

    threads = [threading.Thread(target=approve) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert (sorted(each.ok for each in outcomes), read_track("MEMORY.md")) == (
        [False] * 3 + [True],
        ["twin"] * 2,
    )


# Written from evolve's protocol alone, and shares no code with Hindlog.
ADDER = """
import json, os, sys, time
path, lock = sys.argv[1], sys.argv[2]
print(flush=True)
for number in range(300):
    while True:
        try:
            with open(lock, "x") as file:
                json.dump({"pid": os.getpid(), "at": 0}, file)
            break
        except FileExistsError:
            time.sleep(0.025)
    text = open(path, encoding="utf-8").read().strip()
    with open(path + ".tmp", "w", encoding="utf-8") as file:
        file.write(f"{text}\\n§\\nadded {number}\\n")
    os.replace(path + ".tmp", path)
    os.remove(lock)
    time.sleep(0.001)
"""


def test_another_writer_under_the_lock_loses_nothing(steward):
    path = write_track("MEMORY.md", "kept", *(f"old {number}." for number in range(40)))
    ids = [propose(steward, op("archive", f"old {number}.")) for number in range(40)]
    with subprocess.Popen(
        [sys.executable, "-c", ADDER, path, store() / ".memory.lock"], stdout=subprocess.PIPE
    ) as adder:
        adder.stdout.readline()
        assert all(outcome.ok for outcome in steward.approve(*ids) + steward.undo(*ids[:10]))
    live = read_track("MEMORY.md")
    assert [entry for entry in live if "added" in entry] == [f"added {number}" for number in range(300)]
    assert (len(live), len(read_track("MEMORY-archive.md"))) == (311, 30)
