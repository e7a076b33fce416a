"""Hindlog's answers against DSH's own, on logs that released runtimes wrote."""

import json
import lzma

import pytest

from hindlog import Archive
from hindlog.archive.references import find_session
from hindlog.archive.requests import context_before
from tests.conftest import SHARED

SAMPLES = SHARED / "samples" / "dsh"
ROOTS = sorted(path.parent for path in SAMPLES.glob("*/sessions"))
MESSAGES = {"user/message", "assistant/message", "tool/result", "system/message", "developer/message"}

pytestmark = pytest.mark.skipif(not ROOTS, reason="the sample logs are absent")


@pytest.fixture(scope="module", params=ROOTS, ids=lambda root: root.name)
def sample(request, tmp_path_factory):
    home = tmp_path_factory.mktemp("sample")
    (home / "config.toml").write_text("[ingest]\ndefault_roots = false\n")
    with Archive(home) as archive:
        assert archive.ingest(request.param / "sessions").problems == []
        yield request.param, archive


def test_events_labels_and_titles(sample):
    root, archive = sample
    sessions = archive.sessions()
    assert {session.id for session in sessions} == {path.stem for path in root.glob("expected/*.json")}
    for session in sessions:
        answers = root
        if "migrated" in root.name and ".v4." not in session.path:
            answers = SAMPLES / root.name.partition("-from-")[2]
        expected = json.loads((answers / "expected" / f"{session.id}.json").read_text("utf-8"))
        with archive.reading() as db:
            row = find_session(db, session.id)
            (length,) = db.execute("SELECT length FROM sessions WHERE id = ?", (row,)).fetchone()
            order = context_before(db, row, None)
        # DSH closes a log that ends inside a turn, in memory only.
        closers = {type_ for _, type_, _ in expected["labels"][length:]}
        assert closers <= {"tool/result", "step/end", "turn/end"}
        labels = expected["labels"][:length]
        assert len(labels) == length
        events = archive.show(session.id, reveal=True).events
        assert [[e.seq, e.type, e.surface] for e in events if e.type in MESSAGES] == [
            label for label in labels if label[1] in MESSAGES
        ]
        assert all(event.surface == labels[event.seq][2] for event in events)
        assert order == [seq for seq in expected["surfaceOrder"] if seq < length]
        assert session.inherited_below == (expected.get("inheritedEventCount") or 0)
        if expected.get("title"):
            assert session.title == expected["title"]


def test_prompts_equal_the_recorded_requests(sample):
    root, archive = sample
    for path in root.glob("requests/*.jsonl.xz"):
        session = path.name.removesuffix(".jsonl.xz")
        recorded = map(json.loads, lzma.decompress(path.read_bytes()).split(b"\n")[:-1])
        recorded = [each for each in recorded if each["purpose"] != "title"]
        requests = [each for each in archive.requests(session) if each.purpose != "title"]
        if "migrated" in root.name or "repaired" in root.name:
            requests = requests[len(requests) - len(recorded) :]
        for request, sent in zip(requests, recorded, strict=True):
            assert (request.purpose, request.model) == (sent["purpose"], sent["body"]["model"])
            prompt = archive.prompt(session, request.number, reveal=True)
            if "failed" in (request.note or ""):
                assert prompt.messages == []
                continue
            system, tools, messages = _from_wire(sent["body"])
            rebuilt = _merged(_said(prompt.messages))
            if request.purpose == "compaction":  # Its closing instruction is not logged.
                messages.pop()
            assert prompt.system == system, (session, request)
            assert {tool["name"]: (tool["description"], tool["parameters"]) for tool in prompt.tools} == tools
            assert rebuilt == _merged(messages), (session, request)


def _said(messages):
    for message in messages:
        if message.role == "developer":  # Whether these are sent depends on the model, which is not logged.
            continue
        for part in sorted(message.parts, key=lambda part: part.kind != "reasoning"):
            if part.kind == "tool-call":
                yield "call", (part.call_id, part.tool, json.loads(part.arguments))
            elif message.role == "tool":
                yield f"result {part.call_id}", part.text
            else:
                yield "reasoning" if part.kind == "reasoning" else message.role, part.text


def _merged(said):
    """Join neighbouring texts of one speaker. Later system prompts go last: adapters hold them back."""
    merged, later_prompts = [], []
    for who, what in said:
        if who == "system":
            later_prompts.append(what)
        elif merged and who != "call" and merged[-1][0] == who:
            merged[-1] = (who, merged[-1][1] + what)
        elif what:
            merged.append((who, what))
    return merged, later_prompts


def _from_wire(body):
    """A request in either of DeepSeek's dialects, as a system prompt, tools and who said what."""
    messages = list(body["messages"])
    system = messages.pop(0)["content"] if messages[0]["role"] == "system" else body.get("system", "")
    definitions = [tool.get("function", tool) for tool in body.get("tools", ())]
    tools = {t["name"]: (t["description"], t.get("parameters", t.get("input_schema"))) for t in definitions}
    return system, tools, [item for message in messages for item in _wire_items(message)]


def _wire_items(message):
    role, content = message["role"], message["content"]
    if reasoning := message.get("reasoning_content"):
        yield "reasoning", reasoning
    if not isinstance(content, list):
        yield f"result {message['tool_call_id']}" if role == "tool" else role, content
        content = []
    for block in content:
        if block["type"] == "text":
            yield role, block["text"]
        elif block["type"] == "thinking":
            yield "reasoning", block["thinking"]
        elif block["type"] == "tool_use":
            yield "call", (block["id"], block["name"], block["input"])
        elif block["type"] == "tool_result":
            yield f"result {block['tool_use_id']}", "".join(each["text"] for each in block["content"])
    for call in message.get("tool_calls", ()):
        yield "call", (call["id"], call["function"]["name"], json.loads(call["function"]["arguments"]))
