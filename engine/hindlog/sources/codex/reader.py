"""Reads Codex rollouts, legacy and paginated."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import ClassVar

from hindlog.sources.codex import context, requests, surplus
from hindlog.sources.codex.bases import Base, base_chain, base_records, generation, id_order, is_header
from hindlog.sources.codex.items import Item, read_item
from hindlog.sources.codex.names import INHERITED_PROMPT_RANK, PROMPT_RANK, RENAME_RANK
from hindlog.sources.codex.state import OTHER, PROMPT, SYSTEM, Rollout
from hindlog.sources.line_log import WRONG_SHAPE
from hindlog.sources.reader import Record, count, iso_time, optional_string, string
from hindlog.sources.records import GAP, Part, SessionInfo

_MISSING_HISTORY = "[Earlier history is missing: the rollout that holds it is gone or damaged.]"
Handler = Callable[["CodexReader", Record, Record], None]


class CodexReader(Rollout):
    @classmethod
    def recognises(cls, record: Record) -> bool:
        # The earliest rollouts have a bare header and bare items.
        bare = "type" not in record and "instructions" in record and "timestamp" in record
        return is_header(record) or (bare and isinstance(record.get("id"), str))

    def start(self, record: Record) -> Iterator[int]:
        header = record.get("payload", record)
        created = iso_time(header.get("timestamp") or record.get("timestamp"))
        self.session = SessionInfo(
            agent="codex",
            id=string(header["id"]),
            created=created,
            updated=created,
            project=optional_string(header.get("cwd")),
            generation=generation(self.path, header),
        )
        chain, fault = base_chain(self.path, header)
        if fault:
            self._history_is_missing(fault)
        for base in chain:
            yield from self._read_base(base)
        self._open(header)

    def feed(self, record: Record) -> None:
        type_, state = record.get("type"), self.state
        if state.own_ordinal is not None and count(record.get("ordinal")) >= state.own_ordinal:
            self._own_lines_begin()
        payload = record.get("payload")
        if payload is None:
            if "record_type" not in record:
                self._item(record, record)
        elif handler := self._HANDLERS.get(payload["type"] if type_ == "event_msg" else string(type_)):
            handler(self, record, payload)

    def _open(self, header: Record) -> None:
        """Begin the lines of one file: the log's own, or a base's."""
        session, state = self.session, self.state
        time = iso_time(header.get("timestamp"))
        state.inheriting = header["id"] != session.id
        state.seeking_own_lines, state.own_ordinal = False, None
        if not state.inheriting:
            session.created = min(session.created, time or session.created)
            self._relate(header)
            if not header.get("history_base"):
                state.own_ordinal = count(header.get("subagent_history_start_ordinal")) or None
                state.inheriting = state.own_ordinal is not None
                state.seeking_own_lines = not state.inheriting and bool(header.get("forked_from_id"))
        instructions = header.get("base_instructions")
        text = instructions.get("text") if isinstance(instructions, dict) else instructions
        if text := optional_string(text):
            context.set_system_prompt(self, text, time)

    def _relate(self, header: Record) -> None:
        source = header.get("source")
        origin = source.get("subagent") if isinstance(source, dict) else None
        spawn = origin.get("thread_spawn") if isinstance(origin, dict) else None
        spawner = spawn.get("parent_thread_id") if isinstance(spawn, dict) else None
        parent = optional_string(spawner or header.get("parent_thread_id") or header.get("forked_from_id"))
        if origin or parent:
            self.session.parent, self.session.relation = parent, "subagent" if origin else "fork"

    def _read_base(self, base: Base) -> Iterator[int]:
        """Turns that this thread undid are read too, and then taken out of the context again."""
        self._open(base.header)
        state, at_cut, ordinal = self.state, None, -1
        for record, size in base_records(base.path):
            ordinal = count(record.get("ordinal")) or ordinal + 1
            if ordinal >= base.end_ordinal and at_cut is None:
                if base.header["id"] != self.session.id:
                    break
                at_cut = context.entries(self), state.total_tokens, state.model
            with suppress(*WRONG_SHAPE):
                self.feed(record)
            yield size
        requests.forget_request(self)
        if at_cut:
            entries, state.total_tokens, state.model = at_cut
            context.become(self, entries, self.next_seq(), "rewound")
        elif ordinal + 1 < base.end_ordinal:
            self.context.doubt(self.context.seqs)
            self._history_is_missing("is in a rollout that ends too early")

    def _history_is_missing(self, fault: str) -> None:
        self.report(f"the history before this log {fault}")
        item = Item(GAP, None, None, [Part("injected", _MISSING_HISTORY)], (OTHER, 0, 0, 0))
        self.context.doubt([context.store(self, item, self.session.created)])
        self.state.history_missing = True

    def _own_lines_begin(self) -> None:
        state = self.state
        state.seeking_own_lines, state.inheriting, state.own_ordinal = False, False, None
        self.session.inherited_below = self.session.length
        state.title_rank = min(state.title_rank, INHERITED_PROMPT_RANK)

    def _append(self, item: Item, time: int) -> None:
        seq = context.store(self, item, time)
        self.context.append(seq, seq)
        self.state.marks.append(item.mark)

    def _item(self, record: Record, payload: Record) -> None:
        item, state = read_item(self, payload), self.state
        time = iso_time(record.get("timestamp"))
        if (metadata := record.get("metadata")) and metadata.get("compaction_output"):
            self._draft_summary(item, time)
            return
        if item.role == "assistant":
            if not state.responding:
                requests.begin_response(self, self.session.length if item.parts else self.next_seq())
            if item.parts and item.parts[0].tool == "write_stdin":
                surplus.note_poll(self, item.parts[0])
        elif item.role:
            state.responding = False
            if item.role == "tool":
                surplus.match_result(self, item.parts)
            elif item.mark[0] == PROMPT:
                self._name_after(item)
        if item.parts:
            self._append(item, time)

    def _agent_message(self, record: Record, payload: Record) -> None:
        self._item(record, {**payload, "type": "agent_message"})

    def _draft_summary(self, item: Item, time: int) -> None:
        """The record of the compaction repeats it, unless the compaction fails."""
        requests.mark_compaction(self)
        if item.type == "message":
            item = item._replace(parts=[part._replace(kind="summary") for part in item.parts])
            self.state.summary_drafts.append(context.store(self, item, time))
        elif item.parts:
            context.store(self, item, time)

    def _name_after(self, item: Item) -> None:
        state = self.state
        rank = INHERITED_PROMPT_RANK if state.inheriting or state.seeking_own_lines else PROMPT_RANK
        if rank > state.title_rank:
            text = " ".join(part.text for part in item.parts if part.kind == "prompt")
            if text.strip():
                self.set_title(text, "prompt", rank)
                state.title_rank = rank

    def _compacted(self, record: Record, payload: Record) -> None:
        for item in context.compact(self, payload, iso_time(record.get("timestamp"))):
            if item.mark[0] == PROMPT:
                self._name_after(item)

    def _compaction_ended(self, record: Record, payload: Record) -> None:
        if not self.state.compacted_in_turn:
            self.report("the record of a compaction is missing, so some labels are unknown")
            self.context.doubt(seq for seq, mark in context.entries(self) if mark[0] != SYSTEM)

    def _turn_started(self, record: Record, payload: Record) -> None:
        state = self.state
        requests.forget_request(self)
        state.compacted_in_turn, state.summary_drafts, state.unmatched_output = False, [], {}
        if state.seeking_own_lines:
            # Copied lines get new timestamps, but their turn ids still tell when they were made.
            turn, thread = id_order(payload.get("turn_id")), id_order(self.session.id)
            if turn and thread and turn >> 12 >= thread >> 12:
                self._own_lines_begin()
            elif turn and thread:
                state.inheriting = True

    def _settings(self, record: Record, payload: Record) -> None:
        if self.state.seeking_own_lines and payload.get("thread_id") == self.session.id:
            self._own_lines_begin()

    def _turn_context(self, record: Record, payload: Record) -> None:
        self.state.model = optional_string(payload.get("model")) or self.state.model

    def _completed(self, record: Record, payload: Record) -> None:
        item = payload["item"]
        if item["type"] in ("CommandExecution", "McpToolCall"):
            surplus.read_tool_event(self, record, item)
        elif item["type"] == "ContextCompaction":
            self._compaction_ended(record, item)

    def _renamed(self, record: Record, payload: Record) -> None:
        if payload.get("thread_id", self.session.id) == self.session.id:
            self.set_title(optional_string(payload.get("thread_name")) or "", "user", RENAME_RANK)

    # By a record's type, or by an event's. The others repeat an item or hold no conversation.
    _HANDLERS: ClassVar[dict[str, Handler]] = {
        "response_item": _item,
        "inter_agent_communication": _agent_message,
        "compacted": _compacted,
        "turn_context": _turn_context,
        "token_usage_record": lambda self, _, payload: requests.read_usage_record(self, payload),
        "token_count": lambda self, _, payload: requests.read_token_count(self, payload),
        "thread_rolled_back": lambda self, _, payload: context.roll_back(self, payload),
        "exec_command_end": surplus.read_tool_event,
        "mcp_tool_call_end": surplus.read_tool_event,
        "item_completed": _completed,
        "context_compacted": _compaction_ended,
        "task_started": _turn_started,
        "turn_started": _turn_started,
        "thread_settings_applied": _settings,
        "thread_name_updated": _renamed,
    }
