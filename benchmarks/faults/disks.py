"""A full disk and a read-only home: real mounts in a namespace of our own, or else limits and modes."""

import json
import os
import subprocess
from contextlib import contextmanager

from benchmarks.faults.checks import expect_like_fresh, expect_sound, files_holding, fresh_contents
from benchmarks.faults.kills import SECRET
from benchmarks.faults.logs import Logs, write_chats
from benchmarks.faults.memory import Store
from benchmarks.faults.stage import Stage
from benchmarks.measuring import run

_READERS = (
    ("sql", "select count(*) from messages"),
    ("memory", "list"),
    ("sessions",),
    ("show", "dsh-stored"),
    ("export", "dsh-stored"),
    ("memory", "status"),
    ("memory", "show", "p0001"),
    ("memory", "history"),
    ("memory", "audit"),
    ("forget", "--text", SECRET, "--dry-run"),
)
_APPROVE = ("memory", "approve", "p0001", "--yes")
_FORGET = ("forget", "--text", SECRET, "--yes")
_WRITERS = (("ingest",), _APPROVE, _FORGET, ("reindex",), ("pin", "dsh-stored"))


def _set_up(stage: Stage) -> Store:
    write_chats(stage, "stored", "The walrus is stored.", f"The word is {SECRET}.")
    stage.run("ingest")
    return Store(stage, 1)


def _expect_answer(stage: Stage, stored: int, logged: int):
    """Hits are counted. A catch-up that fails at its very end may call a whole answer incomplete."""
    if output := stage.run("search", "walrus", "--json", "--limit", 1000).stdout:
        answer = json.loads(output)
        stage.expect(len(answer["hits"]) >= stored, f"a search gave {len(answer['hits'])} of {stored} hits")
        stage.expect(len(answer["hits"]) == logged or not answer["complete"], "`complete` though behind")
        stage.expect(answer["complete"] or stored < logged, "not `complete` though nothing is new")


@contextmanager
def _full(stage: Stage, mounts: bool, free: int):
    filler = stage.scratch / "filler"
    if mounts:
        disk = os.statvfs(stage.scratch)
        with filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, disk.f_bavail * disk.f_frsize - free)
    else:
        stage.file_limit = free
    try:
        yield
    finally:
        stage.file_limit = None
        filler.unlink(missing_ok=True)


def fill_the_disk(stage: Stage, mounts: bool, rounds: int):
    """The first round has no byte free, and the others little enough to run out somewhere on the way."""
    store = _set_up(stage)
    for number in range(rounds):
        write_chats(stage, f"new-{number}", "The walrus is new.")
        free = number and stage.chance.randrange(20, 400) * 1024
        with _full(stage, mounts, free):
            _expect_answer(stage, 3 * (number + 1), 3 * (number + 2))
            for command in _READERS[: 2 if rounds == 1 or number else None]:
                stage.run(*command)
            for command in (("ingest",), _APPROVE):
                stage.done["refusals"] += stage.run(*command, may_refuse=True).returncode
        store.expect_none_lost()
        store.expect_whole_proposals()
        for verb, *options in (("undo", "--yes"), ("restore",)):
            if ids := store.having("applied") if options else store.having("undone", "failed"):
                stage.run("memory", verb, *ids, *options)
        stage.run("ingest")
    if rounds > 1:
        Logs(stage, 6)
        for _ in range(3):
            with _full(stage, mounts, stage.chance.randrange(100, 1500) * 1024):
                stage.done["refusals"] += stage.run("ingest", may_refuse=True).returncode
                stage.run("search", "walrus")
                stage.expect_no_orphans()
        stage.run("ingest")
    expect_like_fresh(stage, fresh_contents(stage))
    for number in range(rounds):
        with _full(stage, mounts, number and stage.chance.randrange(20, 3000) * 1024):
            stage.done["refusals"] += stage.run(*_FORGET, may_refuse=True).returncode
    stage.expect(stage.done["refusals"], "the disk was never full")
    stage.run(*_FORGET)
    stage.expect(not files_holding(stage.home, SECRET), "forgotten text is still in a file")
    expect_sound(stage, stage.home)


@contextmanager
def _read_only(stage: Stage, mounts: bool):
    if mounts:
        run("mount", "--bind", "-o", "ro", stage.home, stage.home)
    else:
        run("chmod", "-R", "a-w", stage.home)
    try:
        yield
    finally:
        run(*(("umount",) if mounts else ("chmod", "-R", "u+w")), stage.home)


def protect_the_home(stage: Stage, mounts: bool, thorough: bool):
    if not mounts and os.geteuid() == 0:
        stage.done["skipped, since modes do not stop root"] += 1
        return
    store = _set_up(stage)
    with _read_only(stage, mounts):
        _expect_answer(stage, 3, 3)
        write_chats(stage, "new", "The walrus is new.")
        _expect_answer(stage, 3, 6)
        for command in _READERS[: None if thorough else 2]:
            stage.run(*command)
        for command in _WRITERS[: None if thorough else 2]:
            stage.expect(stage.run(*command, may_refuse=True).returncode, f"`{command}` claimed to write")
            stage.done["refusals"] += 1
    if thorough:  # A killed writer leaves its last commits in the write-ahead log alone.
        watcher = stage.start("ingest", "--watch")
        watcher.stdout.readline()
        watcher.kill()
        stage.finish(watcher)
        with _read_only(stage, mounts):
            _expect_answer(stage, 6, 6)
    store.expect_whole_proposals()
    stage.run("ingest")
    expect_like_fresh(stage, fresh_contents(stage))


NAMESPACE = ("unshare", "--map-root-user", "--mount")


def can_mount(folder: str) -> bool:
    try:
        trial = subprocess.run([*NAMESPACE, "mount", "-t", "tmpfs", "tmpfs", folder], capture_output=True)
    except OSError:
        return False
    return trial.returncode == 0
