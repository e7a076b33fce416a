"""Reads Claude Code transcripts."""

import re
from dataclasses import dataclass

from hindlog.sources.claude import files
from hindlog.sources.claude.content import Content, content_of
from hindlog.sources.claude.graph import CALL, NONE, RECORD, RESPONSE, RESULT, Graph
from hindlog.sources.claude.labels import RESPONSE_LINE, SENDABLE, ChainState, Labeller
from hindlog.sources.reader import LineReader, Record, count, iso_time, optional_string, string
from hindlog.sources.records import Part, Request, SessionInfo

_CHAIN_TYPES = ("user", "assistant", "system", "attachment", "progress")
_TITLES = {
    "custom-title": ("customTitle", "user", 5),
    "ai-title": ("aiTitle", "provider", 4),
    "summary": ("summary", "summary", 3),
}
_OPENING_TYPES = ("file-history-snapshot", "queue-operation", "permission-mode", "last-prompt", "mode")
_SESSION_ID = re.compile(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_OPEN_RESPONSES = 16  # Lines of different responses interleave only when they are written side by side.
_NOT_LOGGED = (
    "Claude Code does not log the system prompt, the tool list or CLAUDE.md, rewords attachments, "
    "and may drop old tool results and thinking without a trace."
)
_SIDECHAIN = "A subagent sent this request, with a context of its own that is not rebuilt."


@dataclass(slots=True)
class ClaudeState(ChainState):
    previous: int = NONE  # The last chain record, which stands in for a missing parent.
    prompted: bool = False
    described: bool = False


class ClaudeReader(LineReader[ClaudeState]):
    state_class = ClaudeState
    session: SessionInfo

    def __init__(self, path: str, saved: Record | None = None) -> None:
        super().__init__(path, saved)
        self._graph = Graph(saved["graph"] if saved else None)
        self._labeller = Labeller(self._graph, self)
        self._responses = {row["seq"]: Request(**row) for row in saved["responses"]} if saved else {}

    @classmethod
    def recognises(cls, record: Record) -> bool:
        type_ = optional_string(record.get("type"))
        if type_ in _CHAIN_TYPES:
            return "uuid" in record and "parentUuid" in record
        marked = "sessionId" in record or "leafUuid" in record or "messageId" in record
        return marked and (type_ in _TITLES or type_ in _OPENING_TYPES)

    def feed(self, record: Record) -> None:
        type_ = record["type"]
        if type_ in _CHAIN_TYPES:
            self._chain_record(type_, record)
        elif type_ in _TITLES:
            key, source, rank = _TITLES[type_]
            self.set_title(string(record[key]), source, rank)
        elif type_ == "last-prompt" and record.get("explicit") is True:
            uuid = record.get("leafUuid")
            leaf = self._graph.find(RECORD, uuid)
            if leaf != NONE or uuid is None:
                self._labeller.jump(leaf, self._graph.add())
        elif type_ == "content-replacement":
            results = self._results([item.get("toolUseId") for item in record["replacements"]])
            self._labeller.drop(results, self._graph.add(), "pruned")
        if self.session:
            self.session.length = len(self._graph.flags)

    def finish(self) -> None:
        self._labeller.label_waiting()
        undescribed = self.session and self.session.relation == "subagent" and not self.state.described
        if undescribed and (description := files.subagent_description(self.path)):
            self.set_title(description, "label", 2)
            self.state.described = True

    def save(self) -> Record:
        return {**super().save(), "graph": self._graph.save(), "responses": list(self._responses.values())}

    def _start(self, record: Record) -> None:
        name, owner = files.stem(self.path), optional_string(record.get("sessionId"))
        agent_id = optional_string(record.get("agentId"))
        if _SESSION_ID.fullmatch(name):  # A resumed session's first records can carry an older id.
            self.session = SessionInfo("claude", name)
        elif record.get("isSidechain") and (agent_id or name.startswith("agent-")):
            name = f"agent-{agent_id}" if agent_id else name
            self.session = SessionInfo("claude", name, owner or "", parent=owner, relation="subagent")
        else:
            self.session = SessionInfo("claude", owner or name)

    def _chain_record(self, type_: str, record: Record) -> None:
        graph, uuid = self._graph, string(record["uuid"])
        if graph.find(RECORD, uuid) != NONE:
            return
        content = content_of(self, type_, record)
        if not self.session:
            self._start(record)
        session, time = self.session, iso_time(record.get("timestamp"))
        if not (session.created and session.project):
            session.created, session.updated = session.created or time, max(session.updated, time)
            session.project = session.project or optional_string(record.get("cwd"))
        # Old versions wrote subagents into the main transcript. Its model never saw those records.
        aside = bool(record.get("isSidechain")) and session.relation != "subagent"
        node = self._add_node(uuid, record, aside)
        if content.parts:
            self.add_event(node, type_, content.role, time, uuid, content.parts)
        if type_ == "assistant":
            self._response_line(node, record["message"], content, aside)
        elif content.role == "tool":
            self._result(node, content, time, aside)
        if not aside:
            if content.sent and content.parts:
                graph.flags[node] |= SENDABLE
                self._title_from_prompt(content.parts)
            self._label(node, type_, record)
        if children := graph.late_children(uuid, node):
            self._labeller.adopt(children, node)
        if isinstance(origin := record.get("forkedFrom"), dict) and session.relation != "subagent":
            session.parent, session.relation = optional_string(origin.get("sessionId")), "fork"
            session.inherited_below = len(graph.flags)

    def _add_node(self, uuid: str, record: Record, aside: bool) -> int:
        graph, parent_uuid = self._graph, optional_string(record.get("parentUuid"))
        node = graph.add(graph.find(RECORD, parent_uuid))
        if parent_uuid and graph.parents[node] == NONE:
            graph.parents[node] = self.state.previous
            graph.await_parent(parent_uuid, node)
        graph.name(RECORD, uuid, node)
        if not aside:
            self.state.previous = node
        return node

    def _label(self, node: int, type_: str, record: Record) -> None:
        labeller, graph = self._labeller, self._graph
        subtype = record.get("subtype")
        if subtype == "compact_boundary":
            labeller.compact(node, _object(record.get("compactMetadata")))
        elif record.get("isCompactSummary"):
            labeller.summarise(node)
        elif type_ != "progress":
            labeller.advance(node)
        if subtype == "microcompact_boundary":
            listed = _object(record.get("microcompactMetadata"))
            attachments = graph.find_all(RECORD, listed.get("clearedAttachmentUUIDs"))
            labeller.drop(self._results(listed.get("compactedToolIds")) + attachments, node, "pruned")
        elif subtype == "model_refusal_fallback":
            labeller.drop(graph.find_all(RECORD, record.get("retractedMessageUuids")), node, "retracted")

    def _results(self, call_ids: object) -> list[int]:
        return self._graph.find_all(RESULT, call_ids)

    def _title_from_prompt(self, parts: list[Part]) -> None:
        if not self.state.prompted:
            text = next((part.text for part in parts if part.kind == "prompt"), "")
            self.set_title(text, "prompt", 1)
            self.state.prompted = bool(text.strip())

    def _response_line(self, node: int, message: Record, content: Content, aside: bool) -> None:
        graph, response_id = self._graph, optional_string(message.get("id"))
        first = graph.find(RESPONSE, response_id)
        if first == NONE:
            first = node
            if response_id:
                graph.name(RESPONSE, response_id, node)
            if (model := optional_string(message.get("model"))) != "<synthetic>":
                members: list[int] | None = [] if aside else None
                note = _SIDECHAIN if aside else _NOT_LOGGED
                self._responses[node] = Request(node, "step", node, model, None, members, note, response_id)
                if len(self._responses) > _OPEN_RESPONSES:
                    del self._responses[next(iter(self._responses))]
        if request := self._responses.get(first):
            _raise_usage(request, message.get("usage"))
            self.add_request(request)
        if not aside:
            graph.groups[node] = first
            graph.flags[node] |= RESPONSE_LINE
            for part in content.parts:
                if part.call_id:
                    graph.name(CALL, part.call_id, first)

    def _result(self, node: int, content: Content, time: int, aside: bool) -> None:
        graph = self._graph
        for part in content.parts:
            if part.call_id and not aside:
                graph.name(RESULT, part.call_id, node)
                if graph.groups[node] == NONE:
                    graph.groups[node] = graph.find(CALL, part.call_id)
            if part.text.startswith(files.SPILL_OPENING):
                self._spill(part, time)

    def _spill(self, preview: Part, time: int) -> None:
        seq = self._graph.add()  # Even if the file is gone, so that later seqs do not depend on it.
        owner = self.session.incarnation or self.session.id
        try:
            if text := files.spilled_output(self.path, owner, preview.text):
                self.add_event(seq, "spilled-output", "tool", time, None, [preview._replace(text=text)])
        except files.TooLarge:
            limit = files.MAX_SIDE_FILE_BYTES >> 20
            self.report(f"the output that event {seq - 1} previews is over the limit of {limit} MB")


def _object(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def _raise_usage(request: Request, usage: object) -> None:
    """Every line of a response repeats its usage, the early ones with fewer output tokens."""
    if isinstance(usage, dict):
        cached = count(usage.get("cache_read_input_tokens"))
        uncached = count(usage.get("input_tokens")) + count(usage.get("cache_creation_input_tokens"))
        request.cached_tokens = max(request.cached_tokens or 0, cached)
        request.input_tokens = max(request.input_tokens or 0, cached + uncached)
        request.output_tokens = max(request.output_tokens or 0, count(usage.get("output_tokens")))
