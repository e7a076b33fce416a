import os
import sqlite3
from contextlib import closing
from datetime import date
from pathlib import Path

import pytest

from hindlog import HindlogError, Steward
from hindlog.memory import history, locks
from hindlog.memory.stores import normalised_remote, project_id
from tests.helpers import run, run_json
from tests.memory_helpers import op, propose, read_track, snapshot, store, write_track

A, B, C = "[2026-01-01] alpha fact", "[2026-01-02] 乙 fact\nsecond line", "[2026-01-03] gamma § 7"
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def steward():
    write_track("MEMORY.md", A, B, C)
    with Steward(project="/work/shop") as steward:
        yield steward


def statuses(outcomes):
    return [outcome.status for outcome in outcomes]


def test_each_op(steward):
    write_track("USER-archive.md", "[2025-01-01] old", "[2025-01-02] older")
    ops = op("archive", "alpha"), op("remove", "乙"), op("replace", "gamma", "delta § 8")
    id_ = propose(steward, *ops, op("purge", "older", target="archive-user"))
    assert read_track("MEMORY.md") == [A, B, C]
    assert statuses(steward.approve(id_)) == ["applied"]
    assert read_track("MEMORY.md") == [f"[{date.today()}] delta § 8"]
    assert (read_track("MEMORY-archive.md"), read_track("USER-archive.md")) == ([A], ["[2025-01-01] old"])
    assert not list(store().glob(".*"))


@pytest.mark.parametrize(
    ("content", "head"),
    [
        ("new", "[id:0123abcd] [{today}] [branch:main] [dsh-only] "),
        ("[2026-05-05] [branch:dev] new", "[id:0123abcd] [2026-05-05] [branch:dev] [dsh-only] "),
        ("[summary:short] new", "[id:0123abcd] [{today}] [branch:main] [dsh-only] [summary:short]\n"),
    ],
)
def test_a_replacement_keeps_the_id_and_limits_but_not_the_old_date_or_summary(steward, content, head):
    write_track("USER.md", "[id:0123abcd] [2026-01-01] [dsh-only] [summary:was] [branch:main] old")
    steward.approve(propose(steward, op("replace", "0123abcd", content, "user")))
    assert read_track("USER.md") == [head.format(today=date.today()) + "new"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (op("remove", "fact"), "2 entries"),
        (op("remove", "absent"), "no entry"),
        (op("remove", " "), "match"),
        (op("purge", "alpha"), "archive-"),
        (op("remove", "alpha", target="archive-memory"), "archive-"),
        (op("remove", "alpha", target="daily"), "target"),
        (op("replace", "alpha"), "content"),
        (op("replace", "alpha", "one\n§\ntwo"), "split"),
        (op("replace", "alpha", "key [secret:github-token:000000000000]"), "placeholder"),
        (op("remove", "gamma"), "repeats"),
        (op("archive", "gamma"), "overlaps"),
    ],
)
def test_one_bad_proposal_refuses_the_whole_batch(steward, bad, cause):
    batch = [{"summary": "good", "ops": [op("remove", "gamma")]}, {"summary": "bad", "ops": [bad]}]
    with pytest.raises(HindlogError, match=cause):
        steward.propose({"proposals": batch})
    assert steward.proposals() == []


@pytest.mark.parametrize(
    "given", ["{", "[]", "null", b"\xff\xfe\xfd", [{"summary": "s", "ops": [op("remove", "alpha")]}] * 21]
)
def test_malformed_input_queues_nothing(steward, given):
    with pytest.raises(HindlogError):
        steward.propose(given)
    assert steward.proposals() == []


def test_two_proposals_cannot_each_drop_the_others_survivor(steward):
    write_track("MEMORY.md", "[2026-01-01] use uv", "[2026-02-02] Use uv.")
    first = propose(steward, op("archive", "01-01"))
    with pytest.raises(HindlogError, match="says the same"):
        propose(steward, op("archive", "02-02"))
    write_track("MEMORY.md", "[2026-01-01] use uv")
    assert statuses(steward.approve(first)) == ["stale"]
    assert read_track("MEMORY.md") == ["[2026-01-01] use uv"]


def test_one_of_two_identical_entries_can_go(steward):
    write_track("MEMORY.md", A, B, A)
    inventory = steward.inventory()
    steward.approve(propose(steward, op("remove", inventory.entries(inventory.files)[2].id)))
    assert read_track("MEMORY.md") == [A, B]


def test_a_changed_entry_makes_it_stale_writes_nothing_and_stops_no_other(steward):
    merge, other = (
        propose(steward, op("replace", "alpha", "merged"), op("remove", "乙")),
        propose(steward, op("remove", "gamma")),
    )
    write_track("MEMORY.md", A + ", amended", B, C)
    assert statuses(steward.approve(merge, "p0099", other)) == ["stale", None, "applied"]
    assert read_track("MEMORY.md") == [A + ", amended", B]
    assert [each.found for each in steward.proposal(merge).ops] == [A + ", amended", None]
    assert statuses(steward.restore(merge) + steward.approve(merge)) == ["pending", "stale"]


def test_statuses_change_only_in_the_allowed_ways(steward):
    id_ = propose(steward, op("remove", "alpha"))
    steps = "undo- restore- reject+ approve- restore+ approve+ approve- reject- restore- undo+ undo- restore+"
    for step in steps.split():
        assert getattr(steward, step[:-1])(id_)[0].ok == step.endswith("+"), step
    assert [event.status for event in reversed(steward.history())] == [
        *("proposed", "rejected", "restored", "applied", "undone", "restored")
    ]
    assert "alpha" not in str(steward.history())


def test_a_file_from_a_windows_editor_keeps_its_form(steward):
    path = store() / "MEMORY.md"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    steward.approve(propose(steward, op("remove", "gamma"), op("archive", "alpha")))
    assert path.read_bytes() == b"\xef\xbb\xbf" + (B + "\n").replace("\n", "\r\n").encode()


def test_invalid_utf8_is_never_rewritten(steward):
    id_ = propose(steward, op("archive", "alpha"))
    (store() / "MEMORY-archive.md").write_bytes(b"caf\xe9\n")
    before = snapshot(store())
    [outcome] = steward.approve(id_)
    assert (outcome.status, "not valid UTF-8" in outcome.message, snapshot(store())) == (
        "failed",
        True,
        before,
    )


@pytest.mark.skipif(os.name != "posix", reason="modes and links")
def test_mode_and_symlink_survive(steward, tmp_path):
    real = (store() / "MEMORY.md").rename(tmp_path / "dotfiles.md")
    real.chmod(0o640)
    (store() / "MEMORY.md").symlink_to(real)
    steward.approve(propose(steward, op("remove", "alpha")))
    assert ((store() / "MEMORY.md").is_symlink(), real.stat().st_mode & 0o777) == (True, 0o640)
    assert read_track("MEMORY.md") == [B, C]


def test_a_live_lock_is_respected_and_a_dead_one_broken(steward, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.05)
    id_, lock = propose(steward, op("remove", "alpha")), store() / ".memory.lock"
    lock.write_text(f'{{"pid": {os.getpid()}}}')
    assert (statuses(steward.approve(id_)), lock.exists()) == (["failed"], True)
    lock.write_text(f'{{"pid": {2**30}}}')
    assert statuses(steward.restore(id_) + steward.approve(id_)) == ["pending", "applied"]


def test_projects_are_found_by_folder_or_by_remote(steward, tmp_path):
    assert project_id(store(), Path("/home/demo/lantern")) == "2881ed183e63"
    urls = "git@Host.example:a/b.git", "https://me@host.example:443/a/b/", "ssh://host.example:22/a/b.git"
    assert {normalised_remote(url) for url in urls} == {"host.example/a/b"}
    assert [normalised_remote(url) for url in ("/srv/b.git", "C:\\b", "file:///b")] == [None] * 3
    (tmp_path / "repo/.git").mkdir(parents=True)
    (tmp_path / "repo/.git/config").write_text(
        '[remote "origin"]\n\turl = git@git.example.com:demo/tidepool.git\n'
    )
    write_track("projects/bf4942252998/PROVENANCE", "{}")
    write_track("projects/bf4942252998/KEY.md", A)
    write_track(f"projects/{project_id(store(), Path('/work/shop'))}/KEY.md", A)
    ids = steward.propose(
        {"summary": "s", "cwd": str(tmp_path / "repo"), "ops": [op("archive", "alpha", target="key")]}
    ).ids
    steward.approve(*ids)
    assert read_track("projects/bf4942252998/KEY-archive.md") == [A]


def test_an_agent_can_name_neither_another_project_nor_what_is_withheld(steward):
    write_track("projects/000000000000/KEY.md", A)
    write_track("USER.md", "[2026-01-01] [dsh-only] private")
    with Steward(project="/work/shop", agent="codex") as limited:
        for hidden in (op("remove", "alpha", target="key"), op("remove", "private", target="user")):
            with pytest.raises(HindlogError, match="no entry"):
                propose(limited, hidden)


@pytest.mark.parametrize(
    ("rule", "applied"), [("off", []), ("deterministic", ["scan"]), ("all", ["scan", "model"])]
)
def test_auto_approve_takes_only_new_proposals_and_never_a_purge(steward, rule, applied):
    write_track("MEMORY-archive.md", "[2025-01-01] old")
    propose(steward, op("remove", "gamma"))
    steward.settings.auto_approve = rule
    for source, each in (
        ("scan", op("archive", "alpha")),
        ("model", op("archive", "乙")),
        ("scan", op("purge", "old", target="archive-memory")),
    ):
        steward.propose({"summary": "s", "ops": [each]}, source=source)
    assert [proposal.source for proposal in reversed(steward.proposals("applied"))] == applied


def test_retention_spares_unfinished_work_and_removed_text(steward, monkeypatch):
    first, second, stale = (propose(steward, op("remove", word)) for word in ("alpha", "乙", "gamma"))
    write_track("MEMORY.md", A, B)
    steward.approve(first, second, stale)
    later = history.now() + 31 * history.DAY
    monkeypatch.setattr(history, "now", lambda: later)
    steward.settings.history.keep = 1
    steward.reject()
    assert [(each.id, each.slim, each.ops[0].before) for each in steward.proposals()] == [
        (stale, False, C),
        (second, True, ""),
    ]
    assert "too old" in steward.undo(second)[0].message
    assert steward.trim_history(0)[0] == 1
    assert [each.id for each in steward.proposals()] == [stale]
    assert [(each.text, each.reason) for each in steward.removed("STALE 乙")] == [
        (B, "Tidy up — it is stale")
    ]


def test_removed_entries_are_searchable_masked_until_undone(steward):
    write_track("MEMORY.md", f"[2026-01-01] heron uses {KEY}")
    steward.approve(id_ := propose(steward, op("remove", "heron")))
    [hit] = run_json("search", "heron")["hits"]
    assert (hit["kind"], "it is stale" in hit["snippet"], KEY in hit["snippet"]) == ("note", True, False)
    steward.undo(id_)
    assert run_json("search", "heron")["hits"] == []


def test_forget_covers_the_steward(steward):
    write_track("MEMORY.md", A, "[2026-01-01] code Zq81wombat")
    steward.approve(propose(steward, op("remove", "Zq81wombat")))
    run("ingest")
    assert run_json("forget", "--text", "Zq81wombat", "--yes")["steward_records"] == 3
    assert [path for path, data in snapshot(steward.home).items() if b"zq81wombat" in data.lower()] == []
    assert run_json("forget", "--project", "/work/shop", "--yes")["steward_records"] == 1
    assert steward.proposals() == []


def test_what_held_a_forgotten_text_is_never_written_back(steward):
    write_track("MEMORY.md", A, B, "client Quibble")
    steward.approve(applied := propose(steward, op("replace", "Quibble", "client Acme")))
    pending, unrelated = (
        propose(steward, op("replace", "alpha", "pay Quibble")),
        propose(steward, op("remove", "乙")),
    )
    write_track("USER.md", "knows QUIBBLE")
    assert run_json("forget", "--text", "Quibble", "--yes")["memory_files"] == [str(store() / "USER.md")]
    outcomes = steward.undo(applied) + steward.restore(pending) + steward.approve(pending, unrelated)
    assert [outcome.ok for outcome in outcomes] == [False, False, False, True]
    assert "forgotten" not in str(read_track("MEMORY.md"))


def test_a_damaged_database_is_reported_and_kept(tmp_path):
    with Steward() as steward:
        path = steward.path
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(HindlogError, match="newer release"):
        Steward()
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(HindlogError, match="not a database"):
        Steward()
    assert path.read_bytes() == b"not a database" * 100
