"""What fuzzing (benchmarks/fuzz) and inputs at the limits found."""

import json
import time
import tracemalloc

import pytest

from hindlog.errors import StorageError
from hindlog.memory.audit.wording import tokens_of
from hindlog.memory.documents import MAX_LINES, parse
from hindlog.memory.entries import LIVE, MemoryFile, limiting_tags
from hindlog.memory.snapshot.cutting import Body
from hindlog.text.tokens import fold, index_tokens, spaced
from tests.helpers import dsh_root, dump, dump_of, found, frame, write_log

HEADER = {"type": "session", "version": 4, "id": "s", "createdAt": 1}


def said(seq, text):
    return {"type": "user/message", "seq": seq, "surfaceOp": "append", "data": {"content": text}}


def chunk(seq, text):
    return {"type": "assistant/chunk", "seq": seq, "data": {"chunk": {"type": "text-delta", "text": text}}}


def lines_of(*records):
    return [json.dumps(record).encode() + b"\n" for record in records]


def ingest_line_by_line(archive, *records):
    """Returns the last problems, having checked the archive against one that read the log whole."""
    path = write_log(dsh_root(), b"")
    for line in lines_of(*records):
        with path.open("ab") as file:
            file.write(line)
        problems = archive.ingest(path).problems
    assert dump(archive) == dump_of(path)
    return [problem.message for problem in problems]


@pytest.mark.parametrize("wrong", [5, 1_000_000, 2**31 - 2, 1.0, True])
def test_a_wrong_dsh_seq_costs_only_its_line(archive, wrong):
    ingest_line_by_line(archive, HEADER, said(0, "wombat"), said(wrong, "bilby"), said(2, "numbat"))
    assert found(archive, "wombat") == found(archive, "numbat") == ["current"]
    assert found(archive, "bilby") == []


def test_a_true_gap_is_believed_once_the_next_line_confirms_it(archive):
    problems = ingest_line_by_line(archive, HEADER, said(0, "wombat"), said(50, "bilby"), said(51, "numbat"))
    assert problems == ["events 1 to 49 are missing, so some labels are unknown"]
    assert found(archive, "wombat") == ["unknown"]
    assert found(archive, "bilby") == found(archive, "numbat") == ["current"]


@pytest.mark.parametrize(
    ("before", "after", "label"),
    [
        ("step/start", said(3, "numbat"), "unknown"),
        ("step/start", {"type": "step/end", "seq": 3, "data": {}}, "current"),
        ("step/end", said(3, "numbat"), "current"),
    ],
)
def test_one_lost_event_puts_the_system_prompt_in_doubt_only_where_it_could_change(
    archive, before, after, label
):
    system = said(0, "be brief") | {"type": "system/message"}
    ingest_line_by_line(archive, HEADER, system, {"type": before, "seq": 1, "data": {}}, after)
    assert [event.surface for event in archive.show("s").events if event.role == "system"] == [label]


def test_a_waiting_leap_is_not_confused_with_a_skipped_one_of_the_same_seq(archive):
    lines = lines_of(HEADER, said(9, "wombat"), said(0, "quoll"), said(9, "bilby"), said(10, "numbat"))
    archive.ingest(path := write_log(dsh_root(), b"".join(lines[:-1])))
    with path.open("ab") as file:
        file.write(lines[-1])
    archive.ingest(path)
    assert (found(archive, "wombat"), found(archive, "bilby")) == ([], ["current"])


def test_a_leap_too_deep_to_find_again_is_skipped(archive):
    deep = said(9, "wombat") | {"time": json.loads("[" * 300 + "]" * 300)}
    problems = ingest_line_by_line(archive, HEADER, deep, said(10, "bilby"), said(11, "numbat"))
    assert problems[0] == "event 9 comes again or out of order, and was skipped"
    assert (found(archive, "wombat"), found(archive, "bilby")) == ([], ["current"])


def test_a_leap_in_the_last_line_is_reported(archive):
    problems = ingest_line_by_line(archive, HEADER, said(0, "wombat"), said(50, "bilby"))
    assert problems == ["event 50 follows missing events, and waits for the next line"]


def test_a_resumed_stream_leaves_out_the_lines_that_were_skipped(archive):
    chunks = [chunk(0, "w"), chunk(0, "w"), chunk(3, "?"), chunk(2, "om"), chunk(3, "ba"), chunk(4, "t")]
    ingest_line_by_line(archive, HEADER, *chunks)
    assert dump(archive)["texts"] == ["wombat"]


@pytest.mark.parametrize(
    "bad",
    [
        {"type": "session/title-llm-request", "seq": 0, "data": {"system": "x", "messages": [], "route": 1}},
        {"type": "assistant/chunk", "seq": 0},
    ],
)
def test_a_bad_line_leaves_its_seq_free(archive, bad):
    ingest_line_by_line(archive, HEADER, bad, said(0, "wombat"), chunk(1, "bilby"))
    assert found(archive, "wombat") == ["current"]


@pytest.mark.parametrize("line", [b"\n", b"{}\n"])
def test_endless_useless_lines_stop_the_reading(archive, line):
    data = frame(b"".join(lines_of(HEADER, said(0, "wombat")))) + frame(line * 10_000_000) * 1000
    problems = archive.ingest(write_log(dsh_root(), data, "session.v4.jsonl.zstd")).problems
    assert "reading stopped at line 100003" in problems[-1].message
    assert found(archive, "wombat") == ["current"]


def test_long_mixed_text_is_spaced_in_slices():
    unit = "数据 é "
    text, expected = unit * 150_000, spaced(unit) * 150_000
    tracemalloc.start()
    try:
        assert spaced(text) == expected
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("before", [0, 1, 3])
@pytest.mark.parametrize("after", [0, 1, 3])
def test_a_long_text_with_little_beyond_ascii_is_found(archive, before, after):
    filler = "Plain words. " * 11_000
    text = f"{filler * before}數據庫 Café {filler * after}wombat"
    assert fold(text) == text.lower().replace("數據庫 café", "数据库 cafe")
    assert ingest_line_by_line(archive, HEADER, said(0, text)) == []
    assert found(archive, "数据库") == found(archive, '"cafe"') == found(archive, "wombat") == ["current"]


def test_only_so_many_identifiers_of_one_text_are_split():
    tokens = index_tokens(" ".join(f"getItem{number}" for number in range(100_001))).split()
    assert b"Item99999" in tokens and b"getItem100000" in tokens and b"Item100000" not in tokens


@pytest.mark.parametrize(
    ("function", "unit"),
    [(index_tokens, "\u0301\u0316"), (tokens_of, "\u0301\u0316"), (limiting_tags, "[branch:")],
)
def test_repetition_takes_no_quadratic_time(function, unit):
    started = time.process_time()
    function(unit * 100_000)
    assert time.process_time() - started < 3


@pytest.mark.parametrize(("depth", "items"), [(1000, 1), (200, 50_000)])
def test_a_deeply_nested_tavern_state_is_kept_as_written(archive, tmp_path, depth, items):
    state = "[" * depth + ",".join(["1"] * items) + "]" * depth
    folder = tmp_path / "workspace/keeper/one"
    write_log(folder.parents[1], b'{"playthroughs": []}', "catalog.json")
    write_log(folder, b"{}", "timeline.json")
    write_log(folder / "archive/floors", b'{"mes": "wombat"}', "0000.json")
    write_log(folder / "archive/state", state.encode(), "current.json")
    archive.ingest(folder.parents[1])
    assert dump(archive)["texts"] == [state, "wombat"]


def test_a_deeply_nested_tavern_date_is_no_date(archive, tmp_path):
    folder = tmp_path / "workspace/keeper/one"
    write_log(folder.parents[1], b'{"playthroughs": []}', "catalog.json")
    write_log(folder, b"{}", "timeline.json")
    floor = b'{"mes": "wombat", "send_date": %s}' % (b"[" * 1000 + b"]" * 1000)
    write_log(folder / "archive/floors", floor, "0000.json")
    archive.ingest(folder.parents[1])
    assert dump(archive)["texts"] == ["wombat"]


@pytest.mark.parametrize("line_end", [b"\n", b"\r", b"\r\n"])
def test_a_memory_file_of_too_many_lines_is_refused(tmp_path, line_end):
    with pytest.raises(StorageError, match="more than 200,000 lines"):
        parse(MemoryFile("claude", "memory", LIVE, tmp_path), (b"- a" + line_end) * (MAX_LINES + 1))


def test_a_cut_note_stays_within_its_limit_before_empty_entries():
    assert Body("first" + "\n§\n" * 50 + "last").within(5, keep_end=False) == "first"


@pytest.mark.parametrize("nothing", ["\u0301", "\u200d", "\ufe0f"])
def test_a_query_may_hold_what_folds_to_nothing(archive, nothing):
    ingest_line_by_line(archive, HEADER, said(0, "wombat"))
    assert found(archive, f'wombat "{nothing}"') == ["current"]
    assert found(archive, nothing) == found(archive, f'"{nothing}"') == []
