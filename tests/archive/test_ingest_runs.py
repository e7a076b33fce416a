"""Workers, interruptions, locks, catching up and watching."""

import os
import random
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from hindlog import Archive
from hindlog.archive.ingesting import mirror, pool
from hindlog.errors import StorageError
from tests.helpers import HINDLOG, chat, dsh_root, dump, dump_of, found, run, run_json

# Commits after every small stretch, and signals itself part of the way through a log.
INTERRUPTED = """
import os, sys
from hindlog.archive.ingesting import ingest, writer
from hindlog.cli import main
from hindlog.sources import line_log, lines
ingest._COMMIT_SECONDS, line_log.STRETCH_BYTES, lines._READ_BYTES = -1, 1, 4096
write, written = writer.Writer.write, []
def write_then_signal(self, piece):
    write(self, piece)
    written.append(piece)
    if len(written) == 5:
        os.kill(os.getpid(), int(sys.argv[1]))
writer.Writer.write = write_then_signal
main(["ingest"])
"""

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def write_history(sessions, turns):
    words = random.Random(1)
    for number in range(sessions):
        log = chat(f"s{number}", *(words.randbytes(500).hex(" ", 4) for _ in range(turns)))
        log.compact("a summary", keep=2)
        log.save(dsh_root(), compressed=False)


def test_workers_give_the_same_archive(monkeypatch):
    write_history(4, 5)
    inline = dump_of(dsh_root())
    monkeypatch.setattr(pool, "WORKER_BYTES", 0)
    monkeypatch.setattr(os, "cpu_count", lambda: 3)
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or popen(*a, **k))
    assert dump_of(dsh_root()) == inline
    assert started


def test_a_small_catch_up_starts_no_process(archive, monkeypatch):
    log = chat("s", "wombat")
    log.save(dsh_root())
    monkeypatch.setattr(subprocess, "Popen", lambda *_, **__: pytest.fail("a process was started"))
    assert archive.ingest().sessions == 1
    log.prompt("numbat")
    log.save(dsh_root())
    assert archive.catch_up()
    assert found(archive, "numbat") == ["current"]
    assert archive.ingest()[:2] == (0, 0)


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_ingest_resumes(archive, name):
    write_history(1, 20)
    command = [sys.executable, "-c", INTERRUPTED, str(getattr(signal, name).value)]
    stopped = subprocess.run(command, capture_output=True, text=True)
    assert stopped.returncode != 0 and "Traceback" not in stopped.stderr
    [(stored,)] = archive.sql("SELECT count(*) FROM events").rows
    assert stored > 0
    archive.ingest()
    [(total,)] = archive.sql("SELECT count(*) FROM events").rows
    assert total > stored
    assert dump(archive) == dump_of(dsh_root())


def test_a_full_disk_loses_nothing(archive):
    chat("first", "wombat").save(dsh_root())
    archive.ingest()
    write_history(2, 60)
    with archive.reading() as db:
        db.execute("PRAGMA max_page_count = 1")  # SQLite raises it to the present size.
    with pytest.raises(StorageError, match=r"archive\.db.*The disk is full"):
        archive.ingest()
    assert archive.catch_up() is False
    assert found(archive, "wombat") == ["current"]
    with Archive() as with_room:
        with_room.ingest()
        assert dump(with_room) == dump_of(dsh_root())


def test_a_database_from_a_newer_release_is_left_alone(archive):
    archive.close()
    with closing(sqlite3.connect(archive.path)) as db:
        db.execute("PRAGMA user_version = 999")
    before = archive.path.read_bytes()
    (line,) = run("ingest", status=1).stderr.splitlines()
    assert str(archive.path) in line and "newer release" in line
    assert not run_json("doctor", status=1)["ok"]
    assert archive.path.read_bytes() == before


def test_reading_commands_catch_up_first():
    assert run_json("sessions")["sessions"] == []
    log = chat("s", "wombat")
    log.save(dsh_root())
    assert len(run_json("search", "wombat")["hits"]) == 1
    log.compact("a summary")
    log.save(dsh_root())
    assert run_json("search", "wombat")["hits"][0]["surface"] == "shadowed"
    chat("other", "numbat").save(dsh_root())
    assert run_json("show", "other")["session"] == "other"


def test_a_search_does_not_wait_for_another_writer(archive):
    chat("s", "wombat").save(dsh_root())
    with archive.mirror.writing():
        done = subprocess.run([*HINDLOG, "search", "wombat", "--json"], capture_output=True, timeout=20)
    assert b'"complete": false' in done.stdout and b"may be incomplete" in done.stderr
    assert run_json("search", "wombat")["complete"]


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_large_backlog_goes_to_the_background(archive, monkeypatch):
    monkeypatch.setattr(mirror, "_INLINE_BYTES", 0)
    monkeypatch.setattr(mirror, "_PATIENCE_SECONDS", 0)
    chat("s", "wombat").save(dsh_root())
    assert archive.catch_up() is False
    deadline = time.monotonic() + 20
    while not found(archive, "wombat"):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_watching_follows_new_and_growing_logs(archive):
    log = chat("s", "first")
    log.save(dsh_root())
    stop = threading.Event()
    give_up = threading.Timer(20, stop.set)
    give_up.start()
    try:
        with closing(archive.mirror.watch(stop)) as reports:
            assert next(reports).sessions == 1
            log.prompt("wombat")
            log.save(dsh_root())
            chat("new", "numbat", cwd="/another/project").save(dsh_root())
            while not (found(archive, "wombat") and found(archive, "numbat")):
                next(reports)
    finally:
        give_up.cancel()


@posix_only
def test_ctrl_c_ends_a_watch_quietly():
    chat("s", "wombat").save(dsh_root())
    command = [*HINDLOG, "ingest", "--watch"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as watcher:
        try:
            assert "Watching" in watcher.stderr.readline()
            watcher.send_signal(signal.SIGINT)
            output, errors = watcher.communicate(timeout=20)
        finally:
            watcher.kill()
    assert (watcher.returncode, errors) == (0, "")
    assert "1 session" in output
