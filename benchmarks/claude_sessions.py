"""Writes sessions as Claude Code does.

The sizes follow published transcripts, where tool results take half of the bytes (their copies in
`toolUseResult` alone nearly a third), the assistant's lines 30%, and attachments and prompts 7% each.
"""

import base64
from functools import cached_property
from typing import ClassVar

import orjson

from benchmarks.log_text import CLAUDE_FOLDER
from benchmarks.sessions import BYTES_PER_TOKEN, SessionWriter, set_file_time
from hindlog.demo.claude_log import ClaudeLog

SKILL_SHARE = 0.55  # of turns: the text of a skill or command follows the prompt
EDITED_FILE_SHARE = 0.3
_SENT_SHARE = 0.4  # of a log's bytes; the rest is copies and bookkeeping
_USAGE_DETAILS = {
    "server_tool_use": {"web_search_requests": 0, "web_fetch_requests": 0},
    "cache_creation": {"ephemeral_5m_input_tokens": 90, "ephemeral_1h_input_tokens": 0},
    "service_tier": "standard",
}


class ClaudeWriter(SessionWriter):
    tool_weights: ClassVar = {"read": 25, "bash": 40, "grep": 20, "write": 15}
    output_scale = 0.5

    def write(self, size):
        self._counted_records = self._counted_bytes = self._compacted_bytes = 0
        return super().write(size)

    @cached_property
    def _skill_listing(self) -> str:
        return self._boilerplate(12_000)

    def _new_log(self, session_id, cwd, created_ms):
        return ClaudeLog(session_id, cwd, created_ms)

    def _subagent_log(self, session_id):
        parent = self._log
        return ClaudeLog(parent.id, parent.cwd, parent.time, agent_id=f"a{session_id.replace('-', '')[:16]}")

    def _size(self):
        new = self._log.records[self._counted_records :]
        self._counted_records += len(new)
        self._counted_bytes += sum(len(orjson.dumps(record)) + 1 for record in new)
        return self._counted_bytes

    def _context_tokens(self):
        return _SENT_SHARE * (self._size() - self._compacted_bytes) / BYTES_PER_TOKEN

    def _wait(self, milliseconds):
        self._log.time += milliseconds

    def _prompt(self, text):
        log = self._log
        log.note("queue-operation", operation="enqueue", content=text)
        prompt_id = log.prompt(text)
        snapshot = {"messageId": prompt_id, "trackedFileBackups": {}}
        log.note("file-history-snapshot", messageId=prompt_id, snapshot=snapshot, isSnapshotUpdate=False)
        log.note("last-prompt", lastPrompt=text[:200])
        if skill := self._maybe_say(SKILL_SHARE, 3500):
            log.prompt([{"type": "text", "text": skill}], isMeta=True)
        if self._random.random() < EDITED_FILE_SHARE:
            name, code = self._supply.code(self._skewed(3000))
            log.add("attachment", attachment={"type": "edited_text_file", "filename": name, "snippet": code})

    def _introduce(self, instructions, title):
        self._log.add("attachment", attachment={"type": "skill_listing", "content": self._skill_listing})
        self._log.add("attachment", attachment={"type": "hook_additional_context", "content": [instructions]})
        self._log.note("ai-title", aiTitle=title)

    def _tool(self, use):
        call_id = f"toolu_{self._random.randbytes(12).hex()}"
        call = {"type": "tool_use", "id": call_id, "name": use.name.title(), "input": use.arguments}
        self._respond(use.text, use.reasoning, call)
        self._log.result(call_id, use.output)
        if use.name == "write":  # the copy holds the file as written and as it was before
            before = self._supply.code(self._skewed(4500))[1]
            copy = {"type": "update", "content": use.arguments["content"], "originalFile": before}
            self._log.records[-1]["toolUseResult"] = copy

    def _reply(self, text, reasoning):
        self._respond(text, reasoning)
        self._log.add("system", subtype="turn_duration", durationMs=self._skewed(40_000))

    def _respond(self, text: str, reasoning: str, *calls: dict):
        signature = base64.b64encode(self._random.randbytes(self._skewed(600))).decode()
        thinking = [{"type": "thinking", "thinking": reasoning, "signature": signature}] if reasoning else []
        blocks = [*thinking, *([{"type": "text", "text": text}] if text else []), *calls]
        self._log.respond(*blocks)
        for record in self._log.records[-len(blocks) :]:
            record["message"]["usage"] |= _USAGE_DETAILS

    def _compact(self, summary):
        self._compacted_bytes = self._size()
        self._log.compact(summary)

    def _save(self):
        set_file_time(self._log.save(self._root / CLAUDE_FOLDER), self._log.time)
