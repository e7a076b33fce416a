"""The Codex reader on old formats, copied and damaged histories, and cut output."""

import json

import pytest

from hindlog.demo.codex_log import CodexLog
from tests.helpers import found

CURRENT, COMPACTED, REWOUND = ("current", None), ("shadowed", "compacted"), ("shadowed", "rewound")


def talk(log, *words):
    for word in words:
        log.prompt(word)
        log.reply(f"re {word}")
    return log


@pytest.fixture
def read(archive, tmp_path):
    """Ingests the logs, and gives the events of the last one's thread after its system prompt."""

    def events(*logs, problem=None):
        for log in logs:
            log.save(tmp_path / "home")
        problems = archive.ingest(tmp_path / "home").problems
        assert problem in str(problems) if problem else problems == []
        return [event for event in archive.show(logs[-1].id).events if event.role != "system"]

    return events


def labels(events):
    return [(event.surface, event.reason) for event in events]


def test_of_equal_prompts_without_ids_the_newest_is_the_kept_one(read):
    log = talk(CodexLog("a", paginated=False), "go", "go")
    log.compact(keep=1)
    assert labels(read(log)) == [COMPACTED, COMPACTED, CURRENT, COMPACTED, CURRENT]


def test_an_old_compaction_has_no_replacement_history(read):
    log = talk(CodexLog("a", paginated=False), "one")
    log.line("compacted", {"message": "so far"})
    assert labels(read(log)) == [CURRENT, COMPACTED, CURRENT]


def test_a_lost_compaction_leaves_labels_unknown(read):
    log = talk(CodexLog("a", paginated=False), "one")
    log.event("context_compacted")
    assert {event.surface for event in read(log, problem="compaction is missing")} == {"unknown"}


@pytest.mark.parametrize(("turns", "kept"), [(0, 6), (1, 3), (2, 1), (9, 1)])
def test_rollback_takes_injected_messages_along_unless_they_open_the_session(read, turns, kept):
    log = CodexLog("a", paginated=False)
    for word in ("one", "two"):
        log.message("developer", "rules")
        talk(log, word)
    log.event("thread_rolled_back", num_turns=turns)
    assert labels(read(log)) == [CURRENT] * kept + [REWOUND] * (6 - kept)


def test_a_copied_fork_inherits_history_but_not_usage(read, archive):
    log = talk(CodexLog("a", paginated=False), "one")
    fork = CodexLog("b", created_ms=log.clock, paginated=False, meta={"forked_from_id": log.id})
    fork.lines += log.lines
    fork._total = log._total
    assert [event.inherited for event in read(log, talk(fork, "two"))] == [True, True, False, False]
    about = archive.show(fork.id).about
    assert (about.parent, about.relation, about.title, about.input_tokens) == (log.id, "fork", "two", 1000)


def test_a_subagent_begins_at_its_ordinal(read, archive):
    source = {"subagent": {"thread_spawn": {"parent_thread_id": "root"}}}
    log = CodexLog("a", meta={"source": source, "subagent_history_start_ordinal": 2})
    log.message("user", "copied")
    assert [event.inherited for event in read(talk(log, "task"))] == [True, False, False]
    assert [(each.parent, each.relation) for each in archive.sessions()] == [("root", "subagent")]


def test_a_deleted_base_leaves_its_text_unknown(read, archive, tmp_path):
    log = talk(CodexLog("a"), "walrus")
    read(log)
    log.save(tmp_path / "home").unlink()
    read(talk(log.branch("b", revert=True), "otter"), problem="missing")
    assert (set(found(archive, "walrus")), set(found(archive, "otter"))) == ({"unknown"}, {"current"})


@pytest.mark.parametrize(("base", "problem"), [(None, "circle"), ("../../auth", "not named")])
def test_a_bad_base_is_reported(read, archive, base, problem):
    link = {"thread_id": base or CodexLog("a").id, "end_ordinal_exclusive": 5}
    log = talk(CodexLog("a", meta={"history_base": link}), "one")
    assert [event.surface for event in read(log, problem=problem)] == ["unknown", "current", "current"]
    assert "history is missing" in archive.requests(log.id)[0].note


def test_a_base_that_ends_early_leaves_labels_unknown(read):
    log = talk(CodexLog("a"), "walrus", "more")
    fork = talk(log.branch("b"), "otter")
    del log.lines[-5:]
    events = read(log, fork, problem="ends too early")
    assert {(event.inherited, event.surface) for event in events} == {(True, "unknown"), (False, "current")}


def test_a_fork_can_have_another_system_prompt(read, archive):
    log = talk(CodexLog("a"), "one")
    fork = talk(log.branch("b"), "two")
    fork.lines[0] = fork.lines[0].replace(b"a coding agent", b"a poet")
    read(log, fork)
    assert [e.reason for e in archive.show(fork.id).events if e.role == "system"] == ["replaced", None]
    assert "a poet" in archive.prompt(fork.id, 1).system


@pytest.mark.parametrize(("last", "surplus"), [("second", []), ("sec", ["first second"])])
def test_output_read_in_several_calls_is_added_up(read, last, surplus):
    log = CodexLog("a")
    log.item("function_call", name="exec_command", arguments="{}", call_id="c1")
    log.item(
        "function_call_output", call_id="c1", output="Process running with session ID 7\nOutput:\nfirst "
    )
    log.item("function_call", name="write_stdin", arguments='{"session_id":7}', call_id="c2")
    log.event("exec_command_end", call_id="c1", process_id="7", aggregated_output="first second")
    log.item("function_call_output", call_id="c2", output=f"Process exited\nOutput:\n{last}")
    assert [event.parts[0].text for event in read(log) if event.surface == "log-only"] == surplus


def test_a_rename_outranks_the_first_prompt(read, archive):
    log = talk(CodexLog("a"), "one")
    log.event("thread_name_updated", thread_id=log.id, thread_name="Renamed")
    read(log)
    assert archive.sessions()[0].title == "Renamed"


def test_the_earliest_rollouts_have_bare_items(read):
    log = CodexLog("a")
    header = {"id": log.id, "timestamp": "2025-08-01T00:00:00Z", "instructions": None}
    item = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "one"}]}
    log.lines = [json.dumps(record).encode() + b"\n" for record in (header, {"record_type": "state"}, item)]
    assert labels(read(log)) == [CURRENT]
