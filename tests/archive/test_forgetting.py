import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from hindlog import Archive
from hindlog.archive import erasing
from hindlog.archive.ingesting import upkeep
from hindlog.archive.texts import unpack
from hindlog.errors import InputError
from hindlog.text import secrets
from tests.helpers import chat, dsh_root, dump, found, run, run_json

LEAK = "Zq81wombatXk42"
KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PADDING = " ordinary words" * 40  # Enough for the text to be stored compressed.


def at(*when):
    return int(datetime(*when).timestamp() * 1000)


def traces(archive, text):
    """Where a text can still be found: in a file's bytes, in a packed text, or as a token of the index."""
    wanted = text.lower()
    places = [path.name for path in archive.home.iterdir() if wanted.encode() in path.read_bytes().lower()]
    with closing(sqlite3.connect(archive.path)) as db:
        places += [
            "texts" for (body,) in db.execute("SELECT body FROM texts") if wanted in unpack(body).lower()
        ]
        db.execute("CREATE VIRTUAL TABLE temp.words USING fts5vocab (main, texts_fts, row)")
        places += ["index" for _ in db.execute("SELECT 1 FROM words WHERE term = ?", (wanted,))]
    return places


def in_new_place(log, tmp_path, archive):
    log.save(tmp_path / "backup", compressed=False)
    archive.ingest(tmp_path / "backup")


@pytest.mark.parametrize("text", [LEAK, KEY, "内部代号青鸟"])
def test_a_text_goes_from_every_file_and_does_not_return(archive, tmp_path, text):
    log = chat("one", f"use {text} here", f"again {text.swapcase()}{PADDING}")
    log.title(f"About {text}")
    log.tool("bash", {"command": f'echo "{text}"\nls'}, f"{text}\nfile.txt")
    log.save(dsh_root())
    archive.ingest()
    assert traces(archive, text)

    result = archive.forget(text=text)

    assert (result.events, result.residue) == (4, False)
    assert traces(archive, text) == []
    assert archive.search("here").hits[0].snippet == "use [forgotten] here"
    before = dump(archive)
    in_new_place(log, tmp_path, archive)
    assert dump(archive) == before
    chat("two", f"pasted {text} once more").save(dsh_root())
    archive.ingest()
    assert traces(archive, text) == []
    assert found(archive, "pasted") == ["current"]


def test_part_of_a_secret_takes_the_whole_secret_and_no_other(archive):
    chat("one", f"token {KEY} and DB_PASSWORD=hunter2x9").save(dsh_root())
    archive.ingest()
    archive.forget(text=KEY[:20])
    assert traces(archive, KEY[20:]) == []
    [prompt] = [e for e in archive.show("one", reveal=True).events if e.role == "user"]
    assert prompt.parts[0].text == "token [forgotten] and DB_PASSWORD=hunter2x9"


def test_a_placeholder_stands_for_its_secret(archive):
    chat("one", f"token {KEY}").save(dsh_root())
    archive.ingest()
    archive.forget(text=archive.search("token").hits[0].snippet.removeprefix("token "))
    assert traces(archive, KEY) == []


def test_a_session_goes_with_its_secrets_and_its_forks_copies(archive, tmp_path):
    parent = chat("parent", f"{LEAK} with {KEY}{PADDING}")
    parent.title(f"On {LEAK}")
    fork = parent.fork("fork")
    fork.prompt("the fork's own idea")
    for log in (parent, fork, chat("other", "unrelated")):
        log.save(dsh_root())
    archive.ingest()

    archive.forget(session="parent")
    parent.prompt(f"more on {LEAK}")
    parent.save(dsh_root())
    archive.ingest()
    in_new_place(parent, tmp_path, archive)
    in_new_place(fork, tmp_path, archive)

    assert sorted(session.id for session in archive.sessions()) == ["fork", "other"]
    assert traces(archive, LEAK) == traces(archive, KEY) == []
    assert found(archive, "idea") == ["current"]
    assert archive.ingest().problems == []


def test_a_project_includes_its_subfolders_only(archive):
    for name, folder in (("a", "/work/shop"), ("b", "/work/shop/api"), ("c", "/work/shop-2")):
        chat(name, "hello", cwd=folder).save(dsh_root())
    archive.ingest()
    assert archive.forget(project="/work/shop").shared_texts == 2
    assert [session.id for session in archive.sessions()] == ["c"]


def test_what_is_older_than_a_date_goes_and_newer_turns_still_arrive(archive, tmp_path):
    old = chat("old", f"{LEAK} one", created_ms=at(2025, 1, 5))
    long = chat("long", f"{LEAK} two", created_ms=at(2025, 1, 5))
    long.clock = at(2025, 6, 1)
    long.prompt("recent turn")
    for log in (old, long):
        log.save(dsh_root())
    archive.ingest()

    archive.forget(before="2025-03-01")
    assert [session.id for session in archive.sessions()] == ["long"]
    assert "erased" in archive.prompt("long", 2).request.note

    old.clock = at(2025, 7, 1)
    old.prompt("resumed turn")
    old.save(dsh_root())
    archive.ingest()
    in_new_place(long, tmp_path, archive)
    assert found(archive, "turn") == ["current", "current"]
    assert traces(archive, LEAK) == []


def test_an_open_reader_is_reported_and_the_next_ingest_finishes(archive, monkeypatch):
    monkeypatch.setattr(erasing, "_READER_PATIENCE_MS", 10)
    chat("one", LEAK).save(dsh_root())
    archive.ingest()
    with Archive() as other, other.reading() as db:
        db.execute("SELECT * FROM texts").fetchone()
        assert archive.forget(text=LEAK).residue
    archive.ingest()
    assert traces(archive, LEAK) == []


def test_new_masking_rules_reach_what_is_stored(archive, monkeypatch):
    chat("one", f"token {KEY}").save(dsh_root())
    with monkeypatch.context() as older:
        older.setattr(secrets.Masker, "mask", lambda self, text: text)
        older.setattr(upkeep, "RULES_VERSION", 0)
        archive.ingest()
    assert KEY in archive.search("token").hits[0].snippet
    archive.catch_up()
    assert "[secret:github" in archive.search("token").hits[0].snippet
    assert KEY in str(archive.show("one", reveal=True))
    assert set(traces(archive, KEY)) <= {"archive.db", "archive.db-wal"}  # The one copy, in `secrets`.


@pytest.mark.parametrize("chosen", [{}, {"text": "ab"}, {"text": "abcd", "session": "one"}, {"project": ""}])
def test_an_unclear_choice_erases_nothing(archive, chosen):
    with pytest.raises(InputError):
        archive.forget(**chosen)


def test_the_command_shows_what_will_go_and_asks(archive):
    chat("one", LEAK).save(dsh_root())
    refused = run("forget", "--session", "one", status=1)
    assert "the whole session" in refused.stdout
    assert run_json("forget", "--session", "one", "--dry-run")["erased"] is False
    assert found(archive, LEAK) == ["current"]
    assert run_json("forget", "--session", "one", "--yes")["erased"] is True
    assert run_json("search", LEAK)["hits"] == []
    run("forget", "--yes", status=2)


def test_the_index_can_be_rebuilt_without_the_logs(archive):
    path = chat("one", "getOrderTotal 数据库").save(dsh_root())
    archive.ingest()
    path.unlink()
    assert run_json("reindex")["texts"] == 4
    assert found(archive, "order 数据库") == ["current"]
