"""DSH's rules for labels, lineage, usage and requests, from logs built here."""

import pytest

from hindlog.demo import dsh_log
from hindlog.demo.dsh_log import DshLog
from hindlog.errors import NotFoundError
from tests.helpers import chat, dsh_root, dump, dump_of, found
from tests.old_logs import TOOLS, OldLog, text


def ingest(archive, *logs):
    for log in logs:
        log.save(dsh_root() / "old" if isinstance(log, OldLog) else dsh_root())
    assert archive.ingest().problems == []


def fates(archive, session):
    return {e.seq: (e.surface, e.reason, e.replaced_by) for e in archive.show(session).events}


@pytest.mark.parametrize("version", [0, 1, 2, 3])
def test_the_fold_goes_by_position_not_by_number(archive, version):
    log = OldLog(version)
    question, answer = log.ask("alpha"), log.answer("be", "t", "a")
    kept = log.ask("gamma")
    last = log.answer("de", "lt", "a")
    first_summary = log.checkpoint("one", question, answer)
    second_summary = log.checkpoint("two", first_summary, kept)
    newest = log.ask("epsilon")
    ingest(archive, log)
    assert first_summary > kept
    assert {seq: fate for seq, fate in fates(archive, "old").items() if fate[0] != "log-only"} == {
        **dict.fromkeys([question, answer], ("shadowed", "compacted", first_summary)),
        **dict.fromkeys([first_summary, kept], ("shadowed", "compacted", second_summary)),
        **dict.fromkeys([second_summary, last, newest], ("current", None, None)),
    }
    prompts = [archive.prompt("old", number) for number in (1, 2, 3)]
    assert [[message.seq for message in prompt.messages] for prompt in prompts] == [
        [question],
        [question, answer, kept],
        [second_summary, last, newest],
    ]
    assert (prompts[2].system, prompts[2].tools) == ("Be brief.", TOOLS)
    assert [(hit.seq, hit.copies) for hit in archive.search("beta").hits] == [(answer, 1)]
    assert [(s.input_tokens, s.output_tokens) for s in archive.sessions()] == [(30, 6)]


def test_a_v3_result_is_unwrapped_and_names_its_tool(archive):
    log = OldLog(3)
    log.event("tool/call", {"callId": "c1", "name": "read", "arguments": "{}"})
    content = [{"type": "tool-result", "toolCallId": "c1", "content": text("wombat")}]
    message = {"role": "user", "source": {"kind": "tool", "callId": "c1"}, "content": content}
    log.event("tool/result", {"message": message}, surfaceOp="append")
    ingest(archive, log)
    result = archive.show("old").events[-1]
    assert (result.role, result.surface) == ("tool", "current")
    assert [(part.kind, part.text, part.tool) for part in result.parts] == [("tool-output", "wombat", "read")]


def test_pruning_shadows_the_whole_result(archive):
    log = chat("s", "read it")
    whole = log.tool("read", {"file_path": "a"}, "head " * 50 + "wombat " + "tail " * 50)
    short = log.prune(whole)
    ingest(archive, log)
    (hit,) = archive.search("wombat").hits
    assert (hit.seq, hit.surface, hit.reason, hit.replaced_by) == (whole, "shadowed", "pruned", short)
    assert fates(archive, "s")[short] == ("current", None, None)


def test_nested_compaction_names_the_summary_now_in_context(archive):
    log = chat("s", "wombat")
    first = log.compact("first summary")
    kept = log.prompt("second question")
    log.reply("second answer")
    hidden = log.context[1:]
    second = log.compact("second summary")
    last = log.prompt("third question")
    ingest(archive, log)
    (hit,) = archive.search("wombat").hits
    assert (hit.surface, hit.reason, hit.replaced_by, hit.summary) == ("shadowed", "compacted", first, second)
    assert [event.seq for event in archive.show("s", summaries=True).events] == [first, second]
    assert [r.purpose for r in archive.requests("s")] == ["step", "compaction", "step", "compaction", "step"]
    seen = {number: [m.seq for m in archive.prompt("s", number).messages] for number in (3, 4, 5)}
    assert seen == {3: [first, kept], 4: hidden, 5: [second, last]}
    compaction = archive.prompt("s", 4)
    assert (compaction.system, compaction.tools) == (dsh_log.SYSTEM_PROMPT, list(dsh_log.TOOLS))


def test_a_fork_folds_on_its_own_and_usage_counts_once(archive):
    parent = chat("parent", "wombat")
    child = parent.fork("child")
    inherited = parent.next_seq
    parent.compact("a summary")
    ingest(archive, parent, child)
    assert found(archive, "wombat", session="parent") == ["shadowed"]
    assert found(archive, "wombat", session="child") == ["current"]
    assert len(found(archive, "wombat")) == 1
    about = archive.show("child").about
    assert (about.parent, about.relation, about.inherited_below) == ("parent", "fork", inherited)
    assert (about.input_tokens, about.output_tokens, archive.requests("child")) == (0, 0, [])
    assert archive.sql("SELECT session, purpose FROM usage").rows == [
        ("parent", "step"),
        ("parent", "compaction"),
    ]


@pytest.mark.parametrize("with_parent", [True, False])
def test_a_subagent_is_named_by_its_label(archive, with_parent):
    parent = chat("parent", "delegate")
    child = parent.spawn("child", "Audit")
    child.prompt("wombat")
    ingest(archive, child, *[parent] * with_parent)
    about = archive.show("child").about
    assert (about.title, about.title_source, about.parent, about.relation) == (
        *("Audit", "label"),
        *("parent", "subagent"),
    )
    assert found(archive, "wombat") == ["current"]


def test_the_last_title_wins(archive):
    log = chat("s", "hello")
    log.title("First", "fallback")
    ingest(archive, log)
    log.title("Second", "provider")
    ingest(archive, log)
    assert [(s.title, s.title_source) for s in archive.sessions()] == [("Second", "provider")]


def test_a_migration_renumbers_and_old_references_follow(archive):
    logs = {version: OldLog(version) for version in (0, 4)}
    for log in logs.values():
        log.ask("question")
        log.answer("wom", "b", "at")
    ingest(archive, logs[0])
    (before,) = archive.search("wombat").hits
    ingest(archive, logs[4])
    (after,) = archive.search("wombat").hits
    assert after.seq != before.seq
    shown = archive.show(before.ref)
    assert shown.focus == after.seq and "renumbered" in shown.notice
    assert "migrated" in archive.show("old:1").notice
    assert dump(archive) == dump_of(dsh_root())
    with pytest.raises(NotFoundError, match="no longer names one event"):
        archive.show("old:1.zzzz")


def test_a_newer_format_is_read_and_reported(archive):
    log = OldLog(9)
    log.event("novel/event", {})
    log.ask("wombat")
    path = log.save(dsh_root() / "new")
    (problem,) = archive.ingest().problems
    assert problem.path == str(path) and "v9 is newer" in problem.message
    assert found(archive, "wombat") == ["current"]


def test_text_that_survives_only_in_chunks_is_log_only(archive):
    old = OldLog(0)
    old.ask("question")
    old.chunks("wom", "b", "at")
    new = chat("new", "question")
    new.event("assistant/attempt", {"stream": [{"type": "text-chunks", "index": 0, "texts": ["num", "bat"]}]})
    ingest(archive, old, new)
    assert found(archive, "wombat") == found(archive, "numbat") == ["log-only"]


def test_an_inbox_message_is_log_only_until_it_is_delivered(archive):
    log = DshLog("s")
    message = {"id": "m1", "role": "user", "content": text("wombat"), "source": {"kind": "user"}}
    log.event("agent/inbox/spliced", {"inserted": [message]})
    ingest(archive, log)
    assert found(archive, "wombat") == ["log-only"]
    log.event("user/message", message, surfaceOp="append")
    ingest(archive, log)
    assert [(hit.surface, hit.copies) for hit in archive.search("wombat").hits] == [("current", 1)]
