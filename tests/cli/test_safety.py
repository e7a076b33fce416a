"""Secrets, read-only SQL, terminal escapes and file modes."""

import json
import os

import pytest

from hindlog.errors import InputError
from tests.helpers import chat, dsh_root, dump, run, run_json

KEY = "sk-" + "9f3b7c1e5a2d48609b1c7e3f5a8d2c46"
ESCAPES = "\x1b]0;retitled\x07\x1b[2J\x9b2J\u202e"


def save_everywhere(words, session="s", **options):
    log = chat(session, f"wombat {words}", system=f"system {words}", **options)
    log.title(f"title {words}")
    log.tool("bash", {"command": f"echo\n{words}"}, f"output {words}")
    log.reply("done")
    log.save(dsh_root())


def reading_commands():
    messages = "SELECT * FROM messages"
    return [("search", "wombat"), ("sessions",), ("show", "s"), ("prompt", "s", 3), ("sql", messages)]


def test_secrets_are_masked_until_revealed():
    save_everywhere(KEY)
    for command in [*reading_commands(), ("sql", "SELECT * FROM cursors")]:
        for output in (run(*command).stdout, run(*command, "--json").stdout):
            assert KEY[3:] not in output and KEY.encode().hex() not in output
    assert run_json("search", KEY[3:])["hits"] == []
    events = run_json("show", "s", "--reveal")["events"]
    revealed = {part["kind"] for event in events for part in event["parts"] if KEY in part["text"]}
    assert revealed == {"system", "prompt", "tool-call", "tool-output"}
    assert run_json("prompt", "s", 3, "--reveal")["system"] == f"system {KEY}"


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * FROM secrets",
        "SELECT 1 FROM main.SECRETS WHERE original LIKE 'sk-%'",
        f"SELECT 1 FROM secrets NATURAL JOIN (SELECT '{KEY}' AS original)",
        "SELECT original FROM (SELECT 1 AS original) FULL JOIN secrets USING (original) WHERE original != 1",
        "SELECT original FROM (SELECT 1 AS original) RIGHT JOIN secrets USING (original) WHERE original != 1",
    ],
)
def test_sql_cannot_reach_a_secret(archive, query):
    save_everywhere(KEY)
    archive.ingest()
    with pytest.raises(InputError, match="Secrets cannot be read"):
        archive.sql(query)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM events",
        "UPDATE sessions SET title = 'x'",
        "DROP TABLE texts",
        "CREATE TEMP TABLE t (a)",
        "INSERT INTO texts_fts (texts_fts) VALUES ('delete-all')",
        "PRAGMA query_only = 0",
        "PRAGMA user_version = 7",
        "SELECT 1; DELETE FROM events",
        "ATTACH '{other}' AS other",
        "VACUUM INTO '{other}'",
    ],
)
def test_sql_refuses_to_write(archive, tmp_path, statement):
    save_everywhere("plain")
    archive.ingest()
    before, other = dump(archive), tmp_path / "other.db"
    assert "SQL error" in run("sql", statement.format(other=other), status=1).stderr
    assert dump(archive) == before and not other.exists()


def test_terminal_escapes_are_inert():
    save_everywhere(ESCAPES, session=f"s{ESCAPES}", cwd=f"/work/{ESCAPES}")
    for command in reading_commands():
        output = run(*command, color=True).output
        assert not any(mark in output for mark in ("\x1b]", "\x1b[2J", "\x07", "\x9b", "\u202e")), command
        as_json = run(*command, "--json", color=True).stdout
        assert not set(as_json) & set("\x1b\x07\x9b\u202e"), command
    assert json.loads(as_json)["rows"][0][0] == f"s{ESCAPES}"


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX file modes")
def test_only_the_owner_can_read_the_archive(archive):
    save_everywhere("plain")
    archive.ingest()
    assert archive.home.stat().st_mode & 0o777 == 0o700
    assert {path.stat().st_mode & 0o777 for path in archive.home.iterdir()} == {0o600}
    archive.path.chmod(0o644)
    assert "FAIL privacy" in run("doctor", status=1).stdout
