"""Codex's rules and the ways in which its files change, on logs built here."""

import json
import os
from pathlib import Path

import pytest

from hindlog.demo.codex_log import CodexLog
from tests.helpers import dump, dump_of, found


@pytest.fixture
def home():
    return Path(os.environ["CODEX_HOME"])


def story(paginated=True):
    log = CodexLog("story", paginated=paginated)
    for word in ("wombat", "numbat"):
        log.prompt(f"ask {word}")
        log.tool("exec_command", {"cmd": "make"}, f"out{word}", "thinking", f"out{word} and surplus{word}")
        log.reply(f"answer{word}")
    log.compact("the gist", keep=1)
    log.prompt("ask 袋鼠")
    log.reply("answerlast")
    return log


def labels(archive, words, **filters):
    return {word: found(archive, word, **filters) for word in words.split()}


@pytest.mark.parametrize("paginated", [True, False])
def test_a_compaction_keeps_the_newest_prompts_and_surplus_was_never_sent(archive, home, paginated):
    story(paginated).save(home)
    assert archive.ingest().problems == []
    assert labels(archive, "wombat numbat answernumbat gist surpluswombat") == {
        "wombat": ["shadowed"],
        "numbat": ["current"],
        "answernumbat": ["shadowed"],
        "gist": ["current"],
        "surpluswombat": ["log-only"],
    }
    [hit], [summary] = (archive.search(word).hits for word in ("wombat", "gist"))
    assert (hit.reason, hit.replaced_by) == ("compacted", summary.seq)
    assert "no tool list" in archive.prompt(hit.session, 1).request.note


def test_a_rollback_undoes_turns(archive, home):
    log = story(paginated=False)
    log.event("thread_rolled_back", num_turns=1)
    log.save(home)
    archive.ingest()
    assert [(hit.surface, hit.reason) for hit in archive.search("袋鼠").hits] == [("shadowed", "rewound")]


def test_a_revert_over_a_compaction_brings_events_back_and_a_fork_has_its_own_labels(archive, home):
    log = story()
    before_compaction = max(n for n, line in enumerate(log.lines) if b"answernumbat" in line) + 1
    fork, revert = log.branch("fork"), log.branch("revert", before_compaction, revert=True)
    fork.prompt("forked")
    revert.prompt("instead")
    log.save(home)
    archive.ingest()
    for each in (fork, revert):
        each.save(home)
    assert archive.ingest().problems == []
    assert labels(archive, "answerwombat 袋鼠", session=log.id) == {
        "answerwombat": ["current"],
        "袋鼠": ["shadowed"],
    }
    assert labels(archive, "answerwombat 袋鼠", session=fork.id) == {
        "answerwombat": ["shadowed"],
        "袋鼠": ["current"],
    }
    assert {each.id: each.parent for each in archive.sessions()} == {log.id: None, fork.id: log.id}
    assert dump(archive) == dump_of(home)


def test_a_missing_base_is_reported(archive, home):
    fork = story().branch("fork")
    fork.prompt("forked")
    fork.save(home)
    assert "missing" in archive.ingest().problems[0].message
    assert found(archive, "forked") == ["current"]


def test_names_come_from_the_index_and_credentials_are_never_read(archive, home):
    (log := story()).save(home)
    (home / "auth.json").write_text('{"token": "quoll"}')
    (home / "history.jsonl").write_text('{"text": "quoll"}\n')
    archive.ingest(home)
    assert archive.sessions()[0].title == "ask wombat"
    names = [json.dumps({"id": log.id, "thread_name": name}) + "\n" for name in ("First", "Renamed")]
    (home / "session_index.jsonl").write_text("".join(names))
    archive.ingest()
    assert archive.sessions()[0].title == "Renamed"
    assert {Path(path).name[:7] for (path,) in archive.sql("SELECT path FROM logs").rows} == {
        "rollout",
        "session",
    }


def test_a_rewrite_with_the_same_mtime_keeps_what_it_erased(archive, home):
    log = story(paginated=False)
    path = log.save(home)
    archive.ingest()
    status = path.stat()
    path.write_bytes(b"".join(line for line in log.lines if b"answerlast" not in line))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    archive.ingest()
    assert labels(archive, "answerlast 袋鼠") == {"answerlast": ["shadowed"], "袋鼠": ["current"]}
    assert archive.search("wombat").hits[0].copies == 1
