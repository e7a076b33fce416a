import json

import pytest
from click.testing import CliRunner

from hindlog import Steward
from hindlog.cli import main
from hindlog.paths import hindlog_home
from tests.loopback import loopback_server
from tests.memory_helpers import op, read_track, write_track

KEY = "plain-looking-key-1234"
SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
LONG = "The old build box is gone. " + "It ran the nightly jobs. " * 12 + "That is all."
GOOD = {"summary": "Drop the build box", "ops": [op("archive", "old build box")]}


def hindlog(*arguments):
    return CliRunner().invoke(main, arguments)


def completion(content, finish="stop", **message):
    text = content if isinstance(content, str | None) else json.dumps({"proposals": content})
    return {"choices": [{"finish_reason": finish, "message": {"content": text, **message}}]}


def queued():
    with Steward() as steward:
        return [(each.source, each.status) for each in steward.proposals()]


@pytest.fixture(autouse=True)
def server():
    write_track("MEMORY.md", LONG, f"Push with {SECRET} to the mirror.", *["[dsh-only] The zebra plan."] * 2)
    write_track("MEMORY-archive.md", f"Push with {SECRET[:-1]}x to the mirror daily.", "[dsh-only] A zebra.")
    with loopback_server() as running:
        for name, value in {"endpoint": f"{running.url}/v1/", "model": "small", "key": KEY}.items():
            hindlog("config", "set", f"memory.draft.{name}", value)
        yield running


def test_the_masked_audit_becomes_pending_proposals(server):
    server.body = completion(f"```json\n{json.dumps({'proposals': [GOOD]})}\n```")
    assert "Queued 1 proposal" in hindlog("memory", "draft").output
    ((path, authorization, sent),) = server.requests
    assert (path, authorization) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert LONG in sent and "to the mirror" in sent
    assert SECRET[4:20].lower() not in sent.lower() and "zebra" not in sent
    assert (queued(), len(read_track("MEMORY.md"))) == ([("draft", "pending")], 4)
    assert KEY not in hindlog("config").output


def test_a_test_sends_no_memory_and_an_empty_answer_is_fine(server):
    server.body = completion([])
    assert hindlog("memory", "draft", "--test").exit_code == 0
    assert [len(sent) < 150 for _, _, sent in server.requests] == [True]
    assert "nothing to propose" in hindlog("memory", "draft").output


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (200, completion([GOOD], "length"), "cut off"),
        (200, completion(None, refusal=KEY), "refused"),
        (200, completion(f"Sorry, {KEY}"), "not JSON"),
        (200, completion(None), "not JSON"),
        (200, completion([GOOD | {"summary": KEY}]), "repeats your API key"),
        (200, completion([GOOD, {"summary": "s", "ops": [op("remove", "zebra")]}]), "Nothing was queued"),
        (200, {"choices": [KEY]}, "no chat completion"),
        (200, b"<html>", "no chat completion"),
        (401, {"error": {"message": f"Wrong key {KEY}"}}, "HTTP 401"),
        (307, b"", "Redirects are not followed"),
    ],
)
def test_a_bad_reply_queues_nothing_and_never_shows_the_key(server, status, body, cause):
    server.status, server.body, server.headers = status, body, {"Location": f"{server.url}/moved"}
    result = hindlog("memory", "draft")
    assert (result.exit_code, queued(), len(server.requests)) == (1, [], 1)
    assert cause in result.stderr and KEY not in result.output
    assert [path.name for path in hindlog_home().iterdir() if KEY.encode() in path.read_bytes()] == [
        "config.toml"
    ]


def test_a_broken_connection_queues_nothing(server):
    server.body, server.headers = completion([GOOD]), {"Content-Length": 9999}
    assert "broke off" in hindlog("memory", "draft").stderr
    assert queued() == []


def test_plain_http_is_for_loopback_only(server, monkeypatch):
    monkeypatch.setattr("hindlog.memory.http._is_loopback", lambda url: False)
    assert "must begin with https://" in hindlog("memory", "draft", "--test").stderr
    assert server.requests == []
