"""Builds Codex rollouts, with the duplicate events that Codex writes beside each item."""

import random
import uuid
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

Json = dict[str, Any]

MODEL = "gpt-5.4"
SYSTEM_PROMPT = "You are a coding agent in a terminal. Keep changes small and test them."
SUMMARY_OPENING = "Another language model started to solve this problem and left this summary:\n"


class CodexLog:
    """One rollout. Its id is a UUIDv7 made of `created_ms` and `name`. `reply` ends a turn.

    `clock` is the time of the next line in epoch milliseconds. `meta` is added to the header.
    """

    def __init__(
        self,
        name: str,
        *,
        cwd: str = "/work/project",
        created_ms: int = 1_767_225_600_000,
        paginated: bool = True,
        meta: Json | None = None,
    ) -> None:
        self.cwd, self.paginated = cwd, paginated
        self.clock = self.created_ms = created_ms
        self._random = random.Random(name)
        self.rollout_id = self._uuid()
        header = {
            "id": self.rollout_id,
            "timestamp": self._timestamp(),
            "cwd": cwd,
            "originator": "codex-tui",
            "cli_version": "0.177.4" if paginated else "0.120.0",
            "source": "cli",
            "model_provider": "openai",
            "base_instructions": {"text": SYSTEM_PROMPT},
            **({"history_mode": "paginated"} if paginated else {}),
            **(meta or {}),
        }
        self.id = str(header["id"])
        self.lines: list[bytes] = []
        self._first_ordinal: int = (meta or {}).get("history_base", {}).get("end_ordinal_exclusive", 0)
        self._prompts: list[Json] = []
        self._turn = ""
        self._total = 0
        self.line("session_meta", header)

    def line(self, type_: str, payload: Json, **extra: object) -> None:
        ordinal = {"ordinal": self._first_ordinal + len(self.lines)} if self.paginated else {}
        record = {"timestamp": self._timestamp(), **ordinal, "type": type_, "payload": payload, **extra}
        self.lines.append(orjson.dumps(record) + b"\n")
        self.clock += 100

    def event(self, type_: str, **fields: object) -> None:
        self.line("event_msg", {"type": type_, **fields})

    def item(self, type_: str, **fields: object) -> Json:
        payload = self._item(type_, **fields)
        self.line("response_item", payload)
        return payload

    def message(self, role: str, text: str) -> Json:
        return self.item("message", role=role, content=_content(role, text))

    def prompt(self, text: str) -> None:
        self._turn = self._uuid()
        self.event("task_started", turn_id=self._turn)
        self.line("turn_context", {"turn_id": self._turn, "cwd": self.cwd, "model": MODEL})
        self._prompts.append(self.message("user", text))
        if self.paginated:
            self._completed("UserMessage", content=[{"type": "text", "text": text}])
        else:
            self.event("user_message", message=text, images=[])

    def reply(self, text: str, reasoning: str = "") -> None:
        self._reason(reasoning)
        if self.paginated:
            self._completed("AgentMessage", content=[{"type": "Text", "text": text}])
        else:
            self.event("agent_message", message=text)
        self.message("assistant", text)
        self._usage()
        self.event("task_complete", turn_id=self._turn, last_agent_message=text)

    def tool(
        self,
        name: str,
        arguments: Mapping[str, object],
        output: str,
        reasoning: str = "",
        full_output: str | None = None,
    ) -> None:
        """A call and its result. `full_output` is what the command printed, if the model saw less."""
        call_id = f"call_{self._random.getrandbits(96):024x}"
        self._reason(reasoning)
        self.item("function_call", name=name, arguments=orjson.dumps(arguments).decode(), call_id=call_id)
        self._usage()
        printed = {"aggregated_output": full_output or output, "exit_code": 0}
        if self.paginated:
            self._completed("CommandExecution", id=call_id, **printed)
        else:
            self.event("exec_command_end", call_id=call_id, **printed)
        self.item("function_call_output", call_id=call_id, output=output)

    def compact(self, summary: str | None = None, keep: int = 3) -> None:
        """Keep the last prompts and add a summary. Without one it is encrypted, as OpenAI's are."""
        self._prompts = self._prompts[-keep:] if keep else []
        if summary is None:
            message, last = "", self._item("compaction", encrypted_content=self._ciphertext())
        else:
            message = SUMMARY_OPENING + summary
            last = self._item("message", role="user", content=_content("user", message))
            if self.paginated:
                output = self._item("message", role="assistant", content=_content("assistant", summary))
                self.line("response_item", output, metadata={"compaction_output": True})
        self._usage()
        self.line("compacted", {"message": message, "replacement_history": [*self._prompts, last]})

    def branch(self, name: str, lines: int | None = None, *, revert: bool = False) -> "CodexLog":
        """A paginated fork, or a revert of this thread, which goes on after so many of these lines."""
        kept = self.lines[:lines]
        base = {
            "thread_id": self.rollout_id,
            "end_ordinal_exclusive": self._first_ordinal + len(kept),
            "end_byte_offset": sum(map(len, kept)),
        }
        meta = {"history_base": base, "id" if revert else "forked_from_id": self.id}
        branch = CodexLog(name, cwd=self.cwd, created_ms=self.clock, meta=meta)
        branch._total = self._total
        return branch

    def to_bytes(self) -> bytes:
        return b"".join(self.lines)

    def save(self, codex_home: Path) -> Path:
        created = datetime.fromtimestamp(self.created_ms / 1000, UTC)
        ids = self.id if self.id == self.rollout_id else f"{self.id}_{self.rollout_id}"
        path = codex_home / f"sessions/{created:%Y/%m/%d}/rollout-{created:%Y-%m-%dT%H-%M-%S}-{ids}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.to_bytes())
        return path

    def _item(self, type_: str, **fields: object) -> Json:
        return {"type": type_, **({"id": f"item_{self._uuid()}"} if self.paginated else {}), **fields}

    def _completed(self, type_: str, **fields: object) -> None:
        item = self._item(type_, **fields)
        self.event("item_completed", thread_id=self.id, turn_id=self._turn, item=item)

    def _reason(self, text: str) -> None:
        if not text:
            return
        if self.paginated:
            self._completed("Reasoning", summary_text=[text], raw_content=[])
        else:
            self.event("agent_reasoning", text=text)
        summary = [{"type": "summary_text", "text": text}]
        self.item("reasoning", summary=summary, content=None, encrypted_content=self._ciphertext())

    def _usage(self) -> None:
        last = {"input_tokens": 1000, "cached_input_tokens": 600, "output_tokens": 20, "total_tokens": 1020}
        self._total += last["total_tokens"]
        if self.paginated:
            record = {"thread_id": self.id, "response_id": f"resp_{self._uuid()}", "model": MODEL}
            self.line("token_usage_record", {**record, "usage": last})
        info = {"total_token_usage": {"total_tokens": self._total}, "last_token_usage": last}
        self.event("token_count", info=info)

    def _ciphertext(self) -> str:
        return "gAAAAA" + self._random.randbytes(200).hex()

    def _uuid(self) -> str:
        bits = self._random.getrandbits
        return str(uuid.UUID(int=self.clock << 80 | 7 << 76 | bits(12) << 64 | 2 << 62 | bits(62)))

    def _timestamp(self) -> str:
        time = datetime.fromtimestamp(self.clock / 1000, UTC)
        return time.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def _content(role: str, text: str) -> list[Json]:
    return [{"type": "output_text" if role == "assistant" else "input_text", "text": text}]
