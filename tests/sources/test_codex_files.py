"""Rollouts grow, move, are compressed, rewritten and deleted, and the archive stays right."""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindlog import Archive
from hindlog.demo.codex_log import CodexLog
from hindlog.sources import line_log, lines
from tests.helpers import dump, dump_of, found, frame, run, write_log


def busy(log):
    log.prompt("数据库 \u2028 walrus")
    log.tool("exec_command", {"cmd": "make"}, "short", "hmm", full_output="short and a narwhal")
    log.tool("exec_command", {"cmd": "ls"}, "files")
    log.compact("so far")
    log.reply("done")
    log.prompt("otter")
    log.compact(keep=1)
    log.reply("done again")
    return log


def legacy():
    log = busy(CodexLog("a", paginated=False))
    log.event("thread_rolled_back", num_turns=1)
    return [log]


def reverted_fork():
    log = busy(CodexLog("a"))
    fork = busy(log.branch("b", 20))
    return [log, fork, busy(fork.branch("c", 9, revert=True))]


@pytest.mark.parametrize("build", [legacy, reverted_fork])
def test_pieces_cut_at_any_byte_equal_the_whole(tmp_path, build):
    path = [log.save(tmp_path) for log in build()][-1]
    data, whole = path.read_bytes(), dump_of(path)
    line_ends = [at for at, byte in enumerate(data) if byte == 10]

    def check(cuts):
        with TemporaryDirectory() as home, Archive(home) as archive:
            for cut in sorted({*cuts, len(data)}):
                path.write_bytes(data[:cut])
                report = archive.ingest(path)
            assert report.problems == []
            assert dump(archive) == whole

    check(line_ends)
    settings(max_examples=15)(given(st.sets(st.integers(0, len(data)), min_size=1, max_size=10))(check))()


def test_bases_are_read_in_stretches(tmp_path, monkeypatch):
    path = [log.save(tmp_path) for log in reverted_fork()][-1]
    whole = dump_of(path)
    monkeypatch.setattr(line_log, "STRETCH_BYTES", 1)
    monkeypatch.setattr(lines, "_READ_BYTES", 50)
    assert dump_of(path) == whole


def test_the_cursor_holds_no_text(archive, tmp_path):
    archive.ingest(busy(CodexLog("a")).save(tmp_path))
    with closing(sqlite3.connect(archive.path)) as db:
        saved = str(db.execute("SELECT * FROM cursors").fetchall())
    assert "marks" in saved
    assert not any(word in saved for word in ("walrus", "narwhal", "otter", "so far"))


def test_archiving_compressing_and_unpacking_change_nothing(archive, tmp_path):
    home = tmp_path / "home"
    paths = [log.save(home) for log in reverted_fork()]
    archive.ingest(home)
    before = dump(archive)
    moves = [
        (lambda path: path.name, bytes),
        (lambda path: f"{path.name}.zst", frame),
        (lambda path: path.stem, bytes),
    ]
    contents = [path.read_bytes() for path in paths]
    for rename, encode in moves:
        for index, data in enumerate(contents):
            old, paths[index] = (
                paths[index],
                write_log(home / "archived_sessions", encode(data), rename(paths[index])),
            )
            old.unlink()
            assert archive.ingest(home).problems == []
            assert dump(archive) == before
            assert not any(session.log_gone for session in archive.sessions())


def test_migration_in_place_keeps_the_turns_that_it_erases(archive, tmp_path):
    old, new = CodexLog("a", paginated=False), CodexLog("a")
    for log in (old, new):
        log.prompt("walrus")
    old.prompt("otter")
    old.event("thread_rolled_back", num_turns=1)
    path = old.save(tmp_path / "home")
    archive.ingest(path)
    status = path.stat()
    write_log(tmp_path, new.to_bytes(), "migrated").replace(path)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert archive.ingest(path).problems == []
    events = [(e.parts[0].text, e.reason) for e in archive.show(new.id).events if e.role == "user"]
    assert events == [("otter", "rewound"), ("walrus", None)]


def test_the_archive_outlives_the_rollouts(archive):
    home, log = Path(os.environ["CODEX_HOME"]), busy(CodexLog("a"))
    log.save(home)

    def content():
        run("ingest")
        exported = "".join(archive.export(log.id))
        return found(archive, "narwhal"), archive.show(log.id).events, exported[exported.index("hmm") :]

    before = content()
    shutil.rmtree(home)
    assert content() == before
    assert before[0] == ["log-only"]
    assert archive.sessions()[0].log_gone
