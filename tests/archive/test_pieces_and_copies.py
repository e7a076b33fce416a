"""However a log arrives, the archive ends up the same."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindlog import Archive
from hindlog.sources import line_log, lines
from tests.helpers import chat, dsh_root, dump, dump_of, found, frame, write_log
from tests.old_logs import OldLog


def v4_lines():
    log = chat("s", "数据库 \u2028 question")
    log.title("A title")
    log.prune(log.tool("read", {"file_path": "a"}, "many words " * 20, reasoning="hmm"))
    log.compact("first summary", keep=1)
    log.prompt("go on")
    log.reply("going")
    log.compact("second summary")
    return log.fork("fork").to_bytes(compressed=False).splitlines(keepends=True)


def v0_lines():
    log = OldLog(0)
    question = log.ask("数据库")
    log.chunks("lost ", "in a ", "retry")
    log.event("llm/retry-started", {})
    log.chunks("str", "eam", "ed ")
    log.checkpoint("summary", question, log.answer("an", "sw", "er"))
    log.ask("more")
    log.chunks("cut ", "off ", "by ")
    log.chunks("a ", "cra", "sh")
    return log.lines()


def frames(rows):
    return b"".join(frame(b"".join(rows[at : at + 2])) for at in range(0, len(rows), 2))


@pytest.mark.parametrize("build", [v4_lines, v0_lines])
@pytest.mark.parametrize(("encode", "name"), [(b"".join, "session.jsonl"), (frames, "session.jsonl.zstd")])
def test_pieces_cut_at_any_byte_equal_the_whole(tmp_path, build, encode, name):
    data = encode(build())
    whole = dump_of(write_log(tmp_path, data, name))
    line_ends = [at for at, byte in enumerate(data) if byte == 10]

    @settings(max_examples=15)
    @given(st.sets(st.integers(0, len(data)) | st.sampled_from(line_ends or [0]), min_size=1, max_size=12))
    def check(cuts):
        with TemporaryDirectory() as folder, Archive(Path(folder, "home")) as archive:
            for cut in sorted({*cuts, len(data)}):
                report = archive.ingest(write_log(Path(folder), data[:cut], name))
            assert report.problems == []
            assert dump(archive) == whole

    check()


@pytest.mark.parametrize("build", [v4_lines, v0_lines])
def test_small_stretches_equal_one(tmp_path, monkeypatch, build):
    path = write_log(tmp_path, b"".join(build()))
    whole = dump_of(path)
    monkeypatch.setattr(line_log, "STRETCH_BYTES", 1)
    monkeypatch.setattr(lines, "_READ_BYTES", 50)
    assert dump_of(path) == whole


@pytest.mark.parametrize("build", [v4_lines, v0_lines])
@settings(max_examples=15)
@given(data=st.data())
def test_copies_give_the_same_archive_in_any_order(build, data):
    rows = build()
    lengths = data.draw(st.lists(st.integers(1, len(rows)), min_size=2, max_size=4))
    with TemporaryDirectory() as folder:
        paths = [write_log(Path(folder, str(n)), b"".join(rows[:size])) for n, size in enumerate(lengths)]
        together = dump_of(folder)
        assert len(together["sessions"]) == 1
        assert dump_of(*data.draw(st.permutations(paths))) == dump_of(*paths) == together


def test_diverging_copies_lose_no_text(archive, tmp_path):
    short = chat("s", "common", "wombat").save(tmp_path / "a")
    long = chat("s", "common", "numbat", "more").save(tmp_path / "b")
    assert dump_of(short, long) == dump_of(long, short)
    (problem,) = archive.ingest([short, long]).problems
    assert problem.path == str(short) and "diverges" in problem.message
    assert (found(archive, "wombat"), found(archive, "numbat")) == (["shadowed"], ["current"])


@pytest.mark.parametrize("compressed", [True, False])
def test_a_torn_tail_is_waited_for_and_its_repair_is_read(archive, compressed):
    path = chat("s", "first").save(dsh_root(), compressed)
    sound = path.read_bytes()
    path.write_bytes(chat("s", "first", "wombat").to_bytes(compressed)[: len(sound) + 40])
    assert archive.ingest().problems == []
    assert [problem.path for problem in archive.health().unfinished] == [str(path)]
    path.write_bytes(chat("s", "first", "numbat").to_bytes(compressed))
    assert archive.ingest().problems == []
    assert dump(archive) == dump_of(path)


def test_a_deleted_log_stays_in_the_archive(archive):
    path = chat("s", "wombat").save(dsh_root())
    archive.ingest()
    path.unlink()
    archive.ingest()
    assert found(archive, "wombat") == ["current"]
    assert archive.sessions()[0].log_gone
