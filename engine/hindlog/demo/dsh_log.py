"""Builds DSH format-v4 session logs that DSH's own reader accepts.

The demo, the tests and the benchmarks all get their logs from here.
"""

import random
import uuid
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from hindlog.demo.dsh_file import EventLines, Json, json_line, log_path

MODEL = {"provider": "deepseek-official", "model": "deepseek-v4-flash"}
SYSTEM_PROMPT = "You are a careful coding agent. Read before you edit, and say what you changed."
CHECKPOINT_OPENING = "Earlier turns were condensed into this checkpoint.\n\n<compacted-summary>"
CHECKPOINT_CLOSING = "</compacted-summary>"
PRUNE_MARKER = "\n\n[... middle pruned ...]\n\n"

_BYTES_PER_TOKEN = 4
_DELTA_CHARACTERS = 24


def tool_definition(name: str, description: str, *parameters: str) -> Json:
    """A tool as `request/header` lists it, with string parameters."""
    properties = {parameter: {"type": "string"} for parameter in parameters}
    schema = {"type": "object", "properties": properties, "required": list(parameters)}
    return {"name": name, "description": description, "parameters": schema}


TOOLS = (
    tool_definition("bash", "Run a shell command.", "command"),
    tool_definition("read", "Read a text file.", "file_path"),
    tool_definition("write", "Create or overwrite a file.", "file_path", "content"),
)


class _Node(NamedTuple):
    """A message in the model's context, and where its line lies in the log."""

    seq: int
    type: str
    offset: int
    size: int


class DshLog:
    """One session. Turns and steps open and close as needed; `reply` ends a turn.

    `clock` is the time of the next event in epoch milliseconds. Set it freely.
    """

    def __init__(
        self,
        session_id: str,
        *,
        cwd: str = "/work/project",
        created_ms: int = 1_767_225_600_000,
        parent: str | None = None,
        subagent: bool = False,
        system: str = SYSTEM_PROMPT,
        tools: Sequence[Json] = TOOLS,
    ) -> None:
        self.id = session_id
        self.cwd = cwd
        self.clock = created_ms
        self.next_seq = 0
        self.header: Json = {
            "type": "session",
            "version": 4,
            "id": session_id,
            "createdAt": created_ms,
            "cwd": cwd,
            **({"parentSession": parent} if parent else {}),
            "isSeeded": False,
            **({"origin": "subagent"} if subagent else {}),
            "delegationDepth": int(subagent),
        }
        self._system = system
        self._tools = list(tools)
        self._ids = random.Random(session_id)
        self._context: list[_Node] = []
        self._turn = self._step = 0
        self._in_turn = self._in_step = self._has_system_message = False
        self._header_reason: str | None = "initial"
        self._lines = EventLines()

    @property
    def size(self) -> int:
        """Bytes of log lines so far, before compression."""
        return len(json_line(self.header)) + self._lines.size

    @property
    def context(self) -> list[int]:
        """The seqs that the model can see, in the order that it sees them."""
        return [node.seq for node in self._context]

    @property
    def context_tokens(self) -> int:
        return _tokens(self._context)

    def event(self, type: str, data: Mapping[str, Any], **envelope: Any) -> int:
        """Write any event as given, valid or not."""
        seq = self.next_seq
        line = json_line({"type": type, "seq": seq, "time": self.clock, "data": data, **envelope})
        self._fold(_Node(seq, type, self._lines.size, len(line)), envelope.get("surfaceOp"))
        self._lines.append(line)
        self.next_seq += 1
        self.clock += 1
        return seq

    def prompt(self, text: str) -> int:
        """Begin a turn with what a person typed."""
        self.end_turn()
        message = self._message("user", [_text(text)], {"kind": "user"})
        inbox = {"target": "next-turn", "start": 0}
        self.event("agent/inbox/spliced", {**inbox, "inserted": [message]})
        self._start_turn()
        self.event("agent/inbox/spliced", {**inbox, "removedCount": 1, "inserted": []})
        self._start_step()
        return self.event("user/message", message, surfaceOp="append")

    def inject(self, text: str, kind: str = "agent-instructions") -> int:
        """Add a user-role message that no person typed."""
        self._start_step()
        message = self._message("user", [_text(text)], {"kind": kind})
        return self.event("user/message", message, surfaceOp="append")

    def reply(self, text: str, *, reasoning: str = "") -> int:
        """Answer, which ends the turn."""
        seq = self._assistant(_spoken(text, reasoning), finish="stop")
        self.end_turn()
        return seq

    def tool(
        self,
        name: str,
        arguments: Mapping[str, Any] | str,
        output: str,
        *,
        text: str = "",
        reasoning: str = "",
        is_error: bool = False,
        meta: Json | None = None,
    ) -> int:
        """Call a tool and return the seq of its result. The assistant's message is two seqs earlier."""
        call_id = f"call_{self._ids.getrandbits(64):016x}"
        encoded = arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode()
        call = {"name": name, "arguments": encoded}
        block = {"type": "tool-call", "id": call_id, **call}
        self._assistant([*_spoken(text, reasoning), block], finish="tool-calls")
        call_seq = self.event("tool/call", {**self._position, "callId": call_id, **call})
        self._lines.end_batch()
        message = self._message("tool", [_text(output)], {"kind": "tool", "callId": call_id})
        message |= {"toolCallId": call_id, "isError": is_error}
        data = {**self._position, "message": message, **({"meta": meta} if meta else {})}
        seq = self.event("tool/result", data, sourceEventSeqs=[call_seq], surfaceOp="append")
        self._end_step()
        return seq

    def title(self, text: str, source: str = "user") -> int:
        """Name the session. `source` is `user`, `provider` or `fallback`."""
        origin: Json = {"kind": source}
        if source == "provider":
            origin |= {"provider": "session-title-first-prompt-llm", "model": MODEL}
        prompts = [node.seq for node in self._context if node.type == "user/message"]
        based_on = [] if source == "user" else prompts[:1]
        return self.event("session/title", {"title": text, "messageSeqs": based_on, "source": origin})

    def compact(self, summary: str, *, keep: int = 0) -> int:
        """Replace all but the system prompt and the last `keep` messages with a checkpoint."""
        cut = max(len(self._context) - keep, 0)
        if cut < len(self._context) and self._context[cut].type == "tool/result":
            cut -= 1  # a kept result keeps its call
        hidden = self._context[1:cut]
        if not hidden:
            raise ValueError(f"Keeping {keep} messages leaves nothing to compact.")
        identity = {"compactionId": self._new_id()}
        bracket = {**identity, "turn": self._turn if self._in_turn else None}
        start_seq = self.event("compaction/start", bracket)
        self._lines.end_batch()
        blocks = [_text(summary)]
        details = {"summary": blocks, "rawOutput": blocks, "llmStreamCall": True, "maxTokens": 8192}
        summary_seq = self.event(
            "compaction/summary",
            {**identity, **details, **_shadowing(hidden), **MODEL, "usage": self._usage(blocks)},
        )
        content = [_text(CHECKPOINT_OPENING), *blocks, _text(CHECKPOINT_CLOSING)]
        message = self._message("user", content, {"kind": "compact-checkpoint", **identity})
        seq = self.event("user/message", message, **_replacing(hidden, start_seq, summary_seq))
        self.event("compaction/end", bracket)
        self._header_reason = self._header_reason or "series"
        return seq

    def prune(self, seq: int) -> int:
        """Replace the tool result `seq` with its head and tail: at most its first and last quarters."""
        node = self._context[self.context.index(seq)]
        data = orjson.loads(self._lines.read(node.offset, node.size))["data"]
        text = data["message"]["content"][0]["text"]
        quarter = len(text) // 4
        head, tail = text[: min(quarter, 4096)], text[len(text) - min(quarter, 1024) :]
        data["message"]["content"] = [_text(head + PRUNE_MARKER + tail)]
        between_turns = not self._in_turn
        self._start_turn()  # DSH prunes only inside a turn
        self.event("compaction/prune", _shadowing([node]))
        replacement = self.event("tool/result", data, **_replacing([node]))
        if between_turns:
            self.end_turn()
        self._header_reason = self._header_reason or "series"
        return replacement

    def end_turn(self) -> None:
        self._end_step()
        if self._in_turn:
            self.event("turn/end", {"turn": self._turn, "reason": {"kind": "completed"}})
            self._in_turn = False
            self._lines.end_batch()

    def fork(self, new_id: str, *, subagent: bool = False) -> "DshLog":
        """A new session that inherits everything so far."""
        self.end_turn()
        child = self._child(new_id, subagent=subagent)
        child.header["isSeeded"] = True
        child._lines = self._lines.copy()
        child._context, child._has_system_message = self._context.copy(), self._has_system_message
        child._turn, child.next_seq = self._turn, self.next_seq
        child._header_reason = "initial" if self._header_reason == "initial" else "resume"
        child.event("session/end-seed", {"inherited": True})
        return child

    def spawn(self, new_id: str, label: str) -> "DshLog":
        """A subagent that starts with an empty context, noted in both logs."""
        child = self._child(new_id, subagent=True)
        job = {"mode": "one-shot", "label": label}
        self.event("subagent/catalog", {"version": 0, "childId": new_id, "childCreatedAt": self.clock, **job})
        child.event("subagent/descriptor", {"version": 3, "provider": "spawn", **job})
        return child

    def to_bytes(self, compressed: bool = True) -> bytes:
        return b"".join(self._lines.frames(self.header, compressed))

    def save(self, root: Path, compressed: bool = True) -> Path:
        """Write the log where DSH would under `root`. Saving there again appends only what is new."""
        path = log_path(root, self.cwd, self.id, compressed)
        self._lines.save(path, self.header, compressed)
        return path

    @property
    def _position(self) -> Json:
        return {"turn": self._turn, "step": self._step}

    def _child(self, new_id: str, *, subagent: bool) -> "DshLog":
        child = DshLog(
            new_id,
            cwd=self.cwd,
            created_ms=self.clock,
            parent=self.id,
            subagent=subagent,
            system=self._system,
            tools=self._tools,
        )
        child.header["delegationDepth"] += self.header["delegationDepth"]
        return child

    def _new_id(self) -> str:
        return str(uuid.UUID(int=self._ids.getrandbits(128), version=4))

    def _message(self, role: str, content: list[Json], source: Json) -> Json:
        return {"role": role, "content": content, "source": source, "id": self._new_id()}

    def _start_turn(self) -> None:
        if not self._in_turn:
            self._turn, self._step, self._in_turn = self._turn + 1, 0, True
            self.event("turn/start", {"turn": self._turn})

    def _start_step(self) -> None:
        self._start_turn()
        if not self._in_step:
            self._step, self._in_step = self._step + 1, True
            self.event("step/start", self._position)
        if not self._has_system_message:
            self._has_system_message = True
            message = self._message("system", [_text(self._system)], {"kind": "system-prompt"})
            self.event("system/message", {**self._position, "message": message}, surfaceOp="append")

    def _end_step(self) -> None:
        if self._in_step:
            self.event("step/end", self._position)
            self._in_step = False

    def _assistant(self, blocks: list[Json], finish: str) -> int:
        self._start_step()
        if self._header_reason:
            header = {"config": {**MODEL, "maxTokens": 8192}, "tools": self._tools}
            self.event("request/header", {"header": header, "reason": self._header_reason})
            if self._header_reason == "initial":
                self.event("request/context", {**MODEL, "contextWindow": 1_000_000})
            self._header_reason = None
        self._lines.end_batch()  # DSH flushes before each model request
        usage = self._usage(blocks)
        message = self._message("assistant", blocks, {"kind": "model", **MODEL})
        stream = _stream(blocks, usage, finish, self.clock)
        data = {**self._position, "message": message, "usage": usage, "stream": stream}
        return self.event("assistant/message", data, surfaceOp="append")

    def _usage(self, answer: list[Json]) -> Json:
        sent, cached = self.context_tokens, _tokens(self._context[:-1])
        received = len(orjson.dumps(answer)) // _BYTES_PER_TOKEN
        return {
            "inputTokens": sent - cached,
            "outputTokens": received,
            "cacheReadTokens": cached,
            "totalTokens": sent + received,
        }

    def _fold(self, node: _Node, operation: object) -> None:
        if operation == "append":
            self._context.append(node)
        elif isinstance(operation, dict):
            seqs, first, last = self.context, operation.get("startSeq"), operation.get("endSeq")
            if first in seqs and last in seqs:  # a test may name a missing endpoint on purpose
                self._context[seqs.index(first) : seqs.index(last) + 1] = [node]


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _spoken(text: str, reasoning: str) -> list[Json]:
    return [{"type": type, "text": said} for type, said in (("reasoning", reasoning), ("text", text)) if said]


def _tokens(nodes: Sequence[_Node]) -> int:
    return sum(node.size for node in nodes) // _BYTES_PER_TOKEN


def _shadowing(hidden: Sequence[_Node]) -> Json:
    return {
        "shadowedRange": {"start": hidden[0].seq, "end": hidden[-1].seq},
        "shadowedSeqs": [node.seq for node in hidden],
        "shadowedTokenCount": _tokens(hidden),
    }


def _replacing(hidden: Sequence[_Node], *other_sources: int) -> Json:
    return {
        "sourceEventSeqs": [*other_sources, *(node.seq for node in hidden)],
        "surfaceOp": {"op": "replace", "startSeq": hidden[0].seq, "endSeq": hidden[-1].seq},
    }


def _stream(blocks: list[Json], usage: Json, finish: str, time: int) -> list[Json]:
    """The model's answer as it arrived: each block in deltas, then once more whole."""

    def chunk(type: str, **fields: Any) -> Json:
        return {"type": "chunk", "time": time, "chunk": {"type": type, **fields}}

    stream = []
    for index, block in enumerate(blocks):
        is_call = block["type"] == "tool-call"
        whole = block["arguments" if is_call else "text"]
        deltas = [whole[at : at + _DELTA_CHARACTERS] for at in range(0, len(whole) or 1, _DELTA_CHARACTERS)]
        packed = {"id": block["id"], "name": block["name"], "args": deltas} if is_call else {"texts": deltas}
        gaps = [0] * (len(deltas) - 1)
        stream += [
            chunk("block-start", index=index, blockType=block["type"]),
            {"type": f"{block['type']}-chunks", "time0": time, "index": index, "dt": gaps, **packed},
            chunk("block-end", index=index, block=block),
        ]
    return [*stream, chunk("usage", usage=usage), chunk("finish", reason={"kind": finish})]
