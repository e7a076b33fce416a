"""Each fault is reported with its file and cause, and the rest is indexed."""

import errno
import os
from itertools import islice

import pytest

from hindlog.archive.ingesting import ingest as ingest_module
from hindlog.sources import formats, frames, line_log, lines
from tests.helpers import chat, dsh_root, dump, dump_of, found, frame, write_log


def rows():
    return chat("s", "wombat", "numbat").to_bytes(compressed=False).splitlines(keepends=True)


def only_problem(archive, path):
    (problem,) = archive.ingest().problems
    assert problem.path == str(path)
    return problem.message


def nested(depth):
    return b"[" * depth + b"]" * depth


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"type": "user/mess', "line 4 is not valid JSON"),
        (b"\0" * 100, "line 4 is not valid JSON"),
        (b"\xff\xfe\xfd", "line 4 is not valid JSON"),
        (b"[1, 2]", "line 4 is not a record"),
        (b'{"type": "user/message", "seq": 2, "data": 5}', "line 4 is not a record"),
        (b'{"type": "x", "seq": 99999999999}', "line 4 is not a record"),
        (b'{"type": "x", "seq": 0}', "event 0 comes again"),
        pytest.param(nested(lines.MAX_NESTING + 1), "line 4 is nested too deeply", id="just too deep"),
        pytest.param(nested(200_000), "line 4 is nested too deeply", id="far too deep"),
    ],
)
def test_a_bad_line_costs_only_itself(archive, line, cause):
    path = write_log(dsh_root(), b"".join([*rows()[:3], line + b"\n", *rows()[3:]]))
    assert cause in only_problem(archive, path)
    assert found(archive, "wombat") == found(archive, "numbat") == ["current"]


def test_a_line_past_the_size_limit(archive):
    huge = b"x" * (lines.MAX_LINE_BYTES + 1) + b"\n"
    path = write_log(dsh_root(), b"".join([*rows()[:3], huge, *rows()[3:]]))
    assert only_problem(archive, path) == "line 4 is longer than the limit of 32 MB"
    assert found(archive, "numbat") == ["current"]


@pytest.mark.parametrize("limit", ["expansion", "size"])
def test_a_frame_past_a_limit(archive, monkeypatch, limit):
    if limit == "size":
        monkeypatch.setattr(frames, "MAX_FRAME_BYTES", 2 << 20)
    bomb = frame(b" " * ((5 if limit == "size" else 70) << 20))
    path = write_log(dsh_root(), frame(rows()[0]) + bomb + frame(b"".join(rows()[1:])), "session.jsonl.zstd")
    assert "expands past the limit" in only_problem(archive, path)
    assert found(archive, "numbat") == ["current"]


def test_a_corrupt_frame_makes_earlier_labels_unknown(archive):
    all_rows = rows()
    at = next(n for n, row in enumerate(all_rows) if b"Noted." in row)
    before, damaged, after = (
        frame(b"".join(part)) for part in (all_rows[:at], all_rows[at : at + 2], all_rows[at + 2 :])
    )
    damaged = damaged[:-1] + bytes([damaged[-1] ^ 1])
    path = write_log(dsh_root(), before + damaged + after, "session.v4.jsonl.zstd")
    corrupt, missing = archive.ingest().problems
    assert corrupt.path == str(path) and f"frame at byte {len(before)} is corrupt" in corrupt.message
    assert "missing" in missing.message
    assert (found(archive, "wombat"), found(archive, "numbat")) == (["unknown"], ["current"])


@pytest.mark.parametrize(
    ("typed", "stored"), [("wombat \ud83d cut", "wombat \ufffd cut"), ("a\0b wombat", "a\0b wombat")]
)
def test_lone_surrogates_and_nuls_in_text(archive, typed, stored):
    log = chat("s", typed)
    log.title(typed)
    log.tool("bash", '{"command": "\\ud83d \\u0000 numbat"}', typed)
    log.save(dsh_root())
    assert archive.ingest().problems == []
    assert found(archive, "wombat", kind="prompt") == found(archive, "numbat") == ["current"]
    assert archive.prompt("s", 1).messages[0].parts[0].text == stored


@pytest.mark.parametrize(
    "respell",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
        bytes.rstrip,
    ],
)
def test_ordinary_spellings_of_a_file(archive, respell):
    write_log(dsh_root(), respell(b"".join(rows())))
    assert archive.ingest().problems == []
    assert found(archive, "numbat") == ["current"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "the file is empty"), (b'{"a": 1}\n', "no session header"), ("{}".encode("utf-16"), "UTF-16")],
)
def test_a_file_that_is_no_log(archive, data, cause):
    chat("good", "wombat").save(dsh_root())
    assert cause in only_problem(archive, write_log(dsh_root() / "bad", data))
    assert found(archive, "wombat") == ["current"]


def test_a_missing_replace_endpoint_makes_labels_unknown(archive):
    log = chat("s", "wombat")
    start = log.prompt("numbat")
    operation = {"op": "replace", "startSeq": start, "endSeq": 9999}
    seq = log.event("user/message", {"content": [{"type": "text", "text": "quokka"}]}, surfaceOp=operation)
    assert f"event {seq} replaces a range" in only_problem(archive, log.save(dsh_root()))
    labels = [found(archive, word) for word in ("wombat", "numbat", "quokka")]
    assert labels == [["current"], ["unknown"], ["current"]]


def refuse(*_, **__):
    raise PermissionError(errno.EACCES, "Permission denied")


def test_an_unreadable_file_keeps_what_was_stored_and_is_tried_again(archive, monkeypatch):
    log = chat("s", "wombat")
    log.save(dsh_root())
    archive.ingest()
    before = dump(archive)
    log.prompt("numbat")
    with monkeypatch.context() as patch:  # File modes do not stop root.
        patch.setattr(formats, "open", refuse, raising=False)
        assert only_problem(archive, log.save(dsh_root())) == "cannot be read: Permission denied"
    assert dump(archive) == before
    assert archive.ingest().problems == []
    assert found(archive, "numbat") == ["current"]


def test_an_unreadable_folder_does_not_make_its_logs_gone(archive, monkeypatch):
    folder = chat("s", "wombat").save(dsh_root()).parent
    archive.ingest()
    scandir = os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: refuse() if path == str(folder) else scandir(path))
    assert only_problem(archive, folder) == "cannot be read: Permission denied"
    assert not archive.sessions()[0].log_gone


def test_a_file_that_vanishes_after_it_was_found(archive, monkeypatch):
    chat("good", "wombat").save(dsh_root())
    path = chat("gone", "numbat").save(dsh_root())
    decode = ingest_module.decode

    def delete_then_decode(*arguments):
        path.unlink(missing_ok=True)
        return decode(*arguments)

    monkeypatch.setattr(ingest_module, "decode", delete_then_decode)
    assert "vanished" in only_problem(archive, path)
    assert found(archive, "wombat") == ["current"]
    assert archive.ingest().problems == []


def test_a_read_that_fails_part_of_the_way_goes_on_later(archive, monkeypatch):
    path = write_log(dsh_root(), b"".join(rows()))
    read_blocks = line_log.read_blocks

    def failing_blocks(*arguments):
        yield from islice(read_blocks(*arguments), 8)
        raise OSError(errno.ESTALE, "Stale file handle")

    with monkeypatch.context() as patch:
        patch.setattr(lines, "_READ_BYTES", 300)
        patch.setattr(line_log, "STRETCH_BYTES", 1)
        patch.setattr(line_log, "read_blocks", failing_blocks)
        assert only_problem(archive, path) == "cannot be read: Stale file handle"
    assert found(archive, "wombat") == ["current"]
    assert dump(archive) != dump_of(path)
    assert archive.ingest().problems == []
    assert dump(archive) == dump_of(path)
