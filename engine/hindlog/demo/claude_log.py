"""Writes Claude Code transcripts, for tests and benchmarks."""

import json
import re
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Record = dict[str, Any]


class ClaudeLog:
    """Each record hangs off `leaf`. Set it to an earlier uuid for a rewind, or to None for `/clear`."""

    def __init__(
        self,
        session_id: str,
        cwd: str = "/home/dev/shop",
        created: int = 1_780_000_000_000,
        agent_id: str | None = None,
    ) -> None:
        self.id, self.cwd, self.time, self.agent_id = session_id, cwd, created, agent_id
        self.records: list[Record] = []
        self.leaf: str | None = None

    def add(self, type_: str, **fields: Any) -> str:
        """Append a chain record, and return its uuid."""
        self.time += 1000
        moment = datetime.fromtimestamp(self.time / 1000, UTC).isoformat(timespec="milliseconds")
        record: Record = {
            "parentUuid": self.leaf,
            "isSidechain": self.agent_id is not None,
            "userType": "external",
            "cwd": self.cwd,
            "sessionId": self.id,
            "version": "2.1.100",
            "gitBranch": "main",
            **({"agentId": self.agent_id} if self.agent_id else {}),
            "type": type_,
            "uuid": str(self._new_id()),
            "timestamp": moment.replace("+00:00", "Z"),
            **fields,
        }
        self.records.append(record)
        self.leaf = record["uuid"]
        return str(self.leaf)

    def note(self, type_: str, **fields: Any) -> None:
        """Append a line that is no part of the chain, such as a title."""
        self.records.append({"type": type_, **fields, "sessionId": self.id})

    def prompt(self, content: str | list[Record], **fields: Any) -> str:
        return self.add("user", message={"role": "user", "content": content}, **fields)

    def respond(self, *blocks: Record, response_id: str | None = None, **fields: Any) -> list[str]:
        """One response, a line for each block."""
        key = self._new_id().hex[:24]
        message = {"model": "claude-sonnet-4-5", "id": response_id or f"msg_{key}", "role": "assistant"}
        usage = {"input_tokens": 3, "cache_creation_input_tokens": 90, "cache_read_input_tokens": 8000}
        return [
            self.add(
                "assistant",
                message={**message, "content": [block], "usage": {**usage, "output_tokens": 20 * number}},
                requestId=f"req_{key}",
                **fields,
            )
            for number, block in enumerate(blocks, 1)
        ]

    def reply(self, text: str, reasoning: str | None = None) -> str:
        thinking = {"type": "thinking", "thinking": reasoning, "signature": self._new_id().hex * 8}
        return self.respond(*([thinking] if reasoning else []), {"type": "text", "text": text})[-1]

    def result(self, call_id: str, output: str, **fields: Any) -> str:
        block = {"tool_use_id": call_id, "type": "tool_result", "content": output, "is_error": False}
        copy = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        return self.prompt([block], toolUseResult=copy, **fields)

    def tool(self, name: str, arguments: Record, output: str) -> str:
        """A call and its result. Returns the call's id."""
        call_id = f"toolu_{self._new_id().hex[:24]}"
        self.respond({"type": "tool_use", "id": call_id, "name": name, "input": arguments})
        self.result(call_id, output)
        return call_id

    def boundary(self, **metadata: Any) -> str:
        return self.add(
            "system",
            subtype="compact_boundary",
            content="Conversation compacted",
            parentUuid=None,
            logicalParentUuid=self.leaf,
            compactMetadata={"trigger": "auto", "preTokens": 170_000, **metadata},
        )

    def compact(self, summary: str, **metadata: Any) -> str:
        self.boundary(**metadata)
        return self.prompt(summary, isCompactSummary=True, isVisibleInTranscriptOnly=True)

    def to_bytes(self) -> bytes:
        lines = (json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in self.records)
        return "".join(f"{line}\n" for line in lines).encode()

    def save(self, projects: Path) -> Path:
        """Write the transcript where Claude Code would, below its `projects` folder."""
        name = f"{self.id}/subagents/agent-{self.agent_id}" if self.agent_id else self.id
        path = projects / re.sub("[^A-Za-z0-9]", "-", self.cwd) / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.to_bytes())
        return path

    def _new_id(self) -> uuid.UUID:
        return uuid.uuid5(uuid.NAMESPACE_OID, f"{self.id}/{self.agent_id}/{len(self.records)}/{self.time}")
