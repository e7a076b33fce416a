"""Hindlog's answers against what the real Codex sent to its model."""

import json
import re
import shutil

import pytest

from hindlog import Archive
from tests.conftest import SHARED
from tests.helpers import dump_of

PUBLISHED = SHARED / "samples" / "codex"
RECORDED = SHARED / "samples" / "codex-recorded"
WITH_TRUTH = sorted(path.parent.name for path in RECORDED.glob("*/truth.jsonl"))
MARKER = re.compile(r"(?:PROMPT|ANSWER|THINK|TOOLOUT|SUMMARY)\d+|AGENTSMD|HOOKCTX \w+")

pytestmark = pytest.mark.skipif(not WITH_TRUTH, reason="the sample logs are absent")


def markers(events):
    """The recorded lists leave out the arguments of calls. The test of `prompt` compares those too."""
    texts = [part.text for event in events for part in event.parts if part.kind != "tool-call"]
    return {word for text in texts for word in MARKER.findall(text)}


def truths(name):
    return [json.loads(line) for line in (RECORDED / name / "truth.jsonl").read_bytes().splitlines()]


def readable(truth):
    return {word for word in truth["markers"] if not word.startswith("OPAQUE")}


def thread_of(path):
    return re.search(r"T\d\d-\d\d-\d\d-(.{36})", path)[1]


@pytest.mark.parametrize("home", [PUBLISHED, *sorted(RECORDED.glob("*/home"))], ids=lambda p: p.parent.name)
def test_every_home_is_read_without_a_problem(archive, home):
    assert archive.ingest(home).problems == []
    sessions = archive.sessions()
    assert {each.id for each in sessions} == {thread_of(path.name) for path in home.rglob("rollout-*")}
    for session in sessions:
        events = archive.show(session.id).events
        assert session.title and session.input_tokens
        assert all(event.seq >= 0 and event.surface != "unknown" for event in events)
        if any(part.kind == "summary" for event in events for part in event.parts):
            assert all(event.replaced_by for event in events if event.reason == "compacted")


@pytest.mark.parametrize("name", WITH_TRUTH)
def test_what_is_current_at_each_request_is_what_was_sent(tmp_path, name):
    home = shutil.copytree(RECORDED / name / "home", tmp_path / "home", copy_function=shutil.copyfile)
    turns = [truth for truth in truths(name) if truth["kind"] == "turn"]
    for truth in turns:
        path = home / truth["file"]
        whole = path.read_bytes()
        path.write_bytes(b"".join(whole.splitlines(keepends=True)[: truth["lines_before_reply"]]))
        with Archive(tmp_path / f"archive{truth['n']}") as archive:
            assert archive.ingest(path).problems == []
            current = [e for e in archive.show(thread_of(path.name)).events if e.surface == "current"]
        path.write_bytes(whole)
        assert markers(current) == readable(truth), truth["n"]
        encrypted = any("is encrypted" in part.text for event in current for part in event.parts)
        assert encrypted == (readable(truth) != set(truth["markers"]))


@pytest.mark.parametrize("name", WITH_TRUTH)
def test_each_request_is_rebuilt_once(archive, name):
    archive.ingest(RECORDED / name / "home")
    rebuilt = []
    for session in archive.sessions():
        for request in archive.requests(session.id):
            prompt = archive.prompt(session.id, request.number)
            assert prompt.system.startswith("You are a coding agent") and request.input_tokens
            assert request.model == "mock-model"
            words = [MARKER.findall(part.text) for event in prompt.messages for part in event.parts]
            rebuilt.append((request.purpose, [word for each in words for word in each]))
    sent = []
    for truth in truths(name):
        body = json.loads((RECORDED / name / "requests" / f"{truth['n']:03}.json").read_bytes())["body"]
        sent.append(
            ("step" if truth["kind"] == "turn" else "compaction", MARKER.findall(json.dumps(body["input"])))
        )
    assert sorted(rebuilt) == sorted(sent)


def test_a_compressed_home_equals_the_plain_one():
    plain = dump_of(RECORDED / "0.177.4-paginated-local/home/sessions")
    assert dump_of(RECORDED / "0.177.4-paginated-local-zst/home/sessions") == plain
