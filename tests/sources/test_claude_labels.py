"""The labels of Claude Code transcripts, against the procedure carried out plainly on a whole file."""

import json

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindlog.demo.claude_log import ClaudeLog
from hindlog.sources.claude.reader import ClaudeReader
from tests.conftest import SHARED

SAMPLES = SHARED / "samples" / "claude"


def blocks(record, type_, key):
    content = record.get("message", {}).get("content")
    return {block[key] for block in content if block["type"] == type_} if isinstance(content, list) else set()


def in_context(records):
    """The uuids that the procedure selects, whether or not they can be sent."""
    chain, leaf = {}, None
    for record in records:
        if "uuid" in record and record["uuid"] not in chain:
            chain[record["uuid"]] = record
            leaf = leaf if record["type"] == "progress" else record["uuid"]
        elif record.get("explicit"):
            leaf = record["leafUuid"]
    order = list(chain)
    place = {uuid: index for index, uuid in enumerate(order)}

    def walk(uuid, floor):
        path = []
        while uuid and uuid not in path and place[uuid] >= floor:
            path.append(uuid)
            parent = chain[uuid]["parentUuid"]
            uuid = parent if parent is None or parent in chain else [None, *order][place[uuid]]
        return path

    boundary = max((place[u] for u in order if chain[u].get("subtype") == "compact_boundary"), default=-1)
    summary = next((place[u] for u in order[boundary + 1 :] if chain[u].get("isCompactSummary")), boundary)
    path = walk(leaf, boundary)
    selected = set(path)
    cleared = not leaf or (path and chain[path[-1]]["parentUuid"] is None and place[path[-1]] > summary)
    if boundary >= 0 and not cleared:
        if order[summary] not in selected:
            selected.update(order[boundary : summary + 1])
        metadata = chain[order[boundary]]["compactMetadata"]
        if listed := metadata.get("preservedMessages"):
            selected.update(listed["uuids"])
        elif (ends := metadata.get("preservedSegment")) and ends["headUuid"] in (
            up := walk(ends["tailUuid"], 0)
        ):
            selected.update(up[: up.index(ends["headUuid"]) + 1])
    response = {u: record["message"]["id"] for u, record in chain.items() if record["type"] == "assistant"}
    live = {response[u] for u in selected if u in response}
    selected.update(u for u in response if response[u] in live)
    calls = {call for u in selected for call in blocks(chain[u], "tool_use", "id")}
    selected.update(u for u in order if blocks(chain[u], "tool_result", "tool_use_id") & calls)
    for record in records:
        micro = record.get("microcompactMetadata", {})
        pruned = {
            *micro.get("compactedToolIds", ()),
            *(r["toolUseId"] for r in record.get("replacements", ())),
        }
        if pruned:
            selected -= {u for u in order if blocks(chain[u], "tool_result", "tool_use_id") & pruned}
        selected -= {*micro.get("clearedAttachmentUUIDs", ()), *record.get("retractedMessageUuids", ())}
    return selected


class Replay:
    """Feeds a reader, and folds its changes together as the archive does."""

    def __init__(self, records=(), path="s.jsonl"):
        self.reader, self.events, self.labels, self.spans = ClaudeReader(path), {}, {}, {}
        self.feed(records)

    def feed(self, records):
        for record in records:
            self.reader.feed(record)
        self.reader.finish()
        changes = self.reader.take_changes()
        self.events |= changes.events
        self.labels |= changes.labels
        for seq, *departure in changes.departures:
            (key,) = (key for key, span in self.spans.items() if span[0] == seq and span[3] is None)
            self.spans[key] = (*self.spans[key][:3], *departure)
        self.spans |= {span[:2]: tuple(span) for span in changes.spans}
        self.reader = ClaudeReader(self.reader.path, orjson.loads(orjson.dumps(self.reader.save())))

    def check(self, records):
        selected = in_context(records)
        for seq, label in self.labels.items():
            assert label.surface == ("current" if self.events[seq].message_id in selected else "shadowed")
            assert (label.reason is None) == (label.surface == "current")
        assert all(seq in self.labels for seq, event in self.events.items() if event.type == "user")

    def states(self):
        """For each event's text: why it is shadowed, or else its label."""
        labels = {seq: label.reason or label.surface for seq, label in self.labels.items()}
        return {event.parts[0].text: labels.get(seq, "log-only") for seq, event in self.events.items()}

    def order(self):
        return [self.events[seq].parts[0].text for seq in self.reader.context.seqs]


def call(call_id):
    return {"type": "tool_use", "id": call_id, "name": "Bash", "input": {}}


def act(log, action, pick):
    """Do one thing that Claude Code does. `pick` chooses from a list."""
    uuids = [record["uuid"] for record in log.records if "uuid" in record]
    results = sorted(id_ for record in log.records for id_ in blocks(record, "tool_result", "tool_use_id"))
    if action == "prompt" or not uuids:
        log.prompt("p")
    elif action == "reply":
        log.reply("r", "thought")
    elif action == "parallel":
        calls = [f"t{len(log.records)}-{n}" for n in range(3)]
        for id_, line in zip(calls, log.respond(*map(call, calls)), strict=True):
            log.leaf = line
            if pick([0, 1]):
                log.add("progress")
            log.result(id_, "out")
    elif action == "late line":
        responses = [r["message"]["id"] for r in log.records if r["type"] == "assistant"]
        log.respond({"type": "text", "text": "more"}, response_id=pick(responses or [None]))
    elif action in ("rewind", "clear", "gap"):
        log.leaf = {"rewind": pick(uuids), "clear": None, "gap": "lost"}[action]
    elif action == "swap" and log.leaf in uuids:
        log.prompt("parent")
        log.prompt("child")
        log.records[-2:] = log.records[:-3:-1]
    elif action == "compact":
        segment = {"headUuid": pick(uuids), "tailUuid": pick(uuids)}
        options = [{}, {"preservedSegment": segment}, {"preservedMessages": {"uuids": [pick(uuids)]}}]
        boundary = log.boundary(**pick(options))
        if pick([0, 1]):
            log.prompt("between")
            log.leaf = pick([log.leaf, boundary])
        log.prompt("summary", isCompactSummary=True)
        log.leaf = pick([log.leaf, segment["tailUuid"]])
    elif action == "micro" and results:
        log.add(
            "system",
            subtype="microcompact_boundary",
            microcompactMetadata={"compactedToolIds": [pick(results)]},
        )
    elif action == "replace" and results:
        log.note("content-replacement", replacements=[{"toolUseId": pick(results)}])
    elif action == "retract":
        log.add("system", subtype="model_refusal_fallback", retractedMessageUuids=[pick(uuids)])
    elif action == "explicit":
        log.note("last-prompt", explicit=True, leafUuid=pick([None, *uuids]))
    elif action == "repeat":
        log.records.append(pick([record for record in log.records if "uuid" in record]))
    elif action == "progress":
        log.add("progress")


ACTIONS = ["prompt", "reply", "parallel", "late line", "rewind", "clear", "gap", "swap", "compact"]
ACTIONS += ["micro", "replace", "retract", "explicit", "repeat", "progress"]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(ACTIONS), min_size=6, max_size=25), st.randoms(use_true_random=True))
def test_generated_logs_are_labelled_by_the_procedure_in_pieces_as_whole(actions, random):
    log, pieces = ClaudeLog("s"), Replay()
    for action in actions:
        done = len(log.records)
        act(log, action, random.choice)
        for record in log.records[done:]:
            pieces.feed([record])
        pieces.check(log.records)
    whole = Replay(log.records)
    assert (pieces.labels, pieces.spans) == (whole.labels, whole.spans)
    staying = sorted((span[2], span[0]) for span in whole.spans.values() if span[3] is None)
    assert [seq for _, seq in staying] == whole.reader.context.seqs
    assert {seq for _, seq in staying} == {s for s, label in whole.labels.items() if not label.reason}


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the samples")
def test_samples_are_labelled_by_the_procedure():
    for path in SAMPLES.rglob("*.jsonl"):
        records = [json.loads(line) for line in path.read_bytes().splitlines()]
        Replay(records, str(path)).check(records)


@pytest.fixture
def log():
    log = ClaudeLog("s")
    log.prompt("one")
    log.reply("two")
    return log


def test_a_rewind_and_a_clear_keep_their_reasons_through_a_compaction(log):
    log.leaf = None
    fork = log.prompt("three")
    log.reply("four")
    log.leaf = fork
    log.reply("five")
    log.compact("summary")
    replay = Replay(log.records)
    assert list(replay.states().values()) == [
        *("cleared", "cleared", "compacted", "rewound", "compacted", "log-only", "current")
    ]
    assert replay.events[replay.labels[2].replaced_by].parts[0][:2] == ("summary", "summary")


def test_a_log_that_ends_at_a_boundary_is_compacted_already(log):
    log.boundary()
    assert Replay(log.records).labels[0] == ("shadowed", "compacted", None)


@pytest.mark.parametrize("parent", ["lost", "own"])
def test_a_missing_or_circular_parent_is_bridged(log, parent):
    log.prompt("three", uuid="own", parentUuid=parent)
    assert Replay(log.records).order() == ["one", "two", "three"]


@pytest.mark.parametrize("hang_off_tail", [True, False])
@pytest.mark.parametrize("listed", [True, False])
def test_preserved_records_follow_the_summary(log, listed, hang_off_tail):
    head, tail = log.prompt("three"), log.reply("four")
    segment = {"preservedSegment": {"headUuid": head, "anchorUuid": "anchor", "tailUuid": tail}}
    log.boundary(**({"preservedMessages": {"uuids": [head, tail]}} if listed else segment))
    log.prompt("summary", isCompactSummary=True, uuid="anchor")
    log.leaf = tail if hang_off_tail else log.leaf
    log.prompt("five")
    assert Replay(log.records).order() == ["summary", "three", "four", "five"]


def test_parallel_results_never_leave_the_context(log):
    act(log, "parallel", max)
    replay = Replay(log.records)
    assert len(replay.order()) == len(replay.spans) == 8


def test_microcompaction_replacement_and_retraction(log):
    first, second = log.tool("Read", {}, "old"), log.tool("Grep", {}, "big")
    note = log.add("attachment", attachment={"type": "hook_additional_context", "content": ["note"]})
    listed = {"compactedToolIds": [first], "clearedAttachmentUUIDs": [note]}
    log.add("system", subtype="microcompact_boundary", microcompactMetadata=listed)
    log.note("content-replacement", replacements=[{"toolUseId": second}])
    log.add("system", subtype="model_refusal_fallback", retractedMessageUuids=[log.reply("no")])
    out = {text: state for text, state in Replay(log.records).states().items() if state != "current"}
    assert out == {"old": "pruned", "big": "pruned", "note": "pruned", "no": "retracted"}


@pytest.mark.parametrize(("explicit", "state"), [(True, "rewound"), (False, "current")])
def test_only_an_explicit_leaf_counts(log, explicit, state):
    log.note("last-prompt", explicit=explicit, leafUuid=log.records[0]["uuid"])
    assert Replay(log.records).states() == {"one": "current", "two": state}


def test_a_sidechain_in_the_main_file_leaves_its_context_alone(log):
    log.prompt("errand", isSidechain=True, parentUuid=None)
    assert Replay(log.records).states() == {"one": "current", "two": "current", "errand": "log-only"}
