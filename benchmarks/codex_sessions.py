"""Writes sessions as Codex does, in the legacy layout that every published rollout has.

The sizes follow those rollouts, where tool output takes 35% of the bytes and its copies in events 29%.
"""

from functools import cached_property
from typing import ClassVar

from benchmarks.sessions import BYTES_PER_TOKEN, SessionWriter, set_file_time
from hindlog.demo.codex_log import CodexLog

_SENT_SHARE = 0.5  # of a log's bytes; the rest is copies and bookkeeping


class CodexWriter(SessionWriter):
    tool_weights: ClassVar = {"read": 30, "bash": 35, "grep": 20, "write": 15}
    output_scale = 0.9

    def write(self, size):
        self._counted_lines = self._counted_bytes = self._compacted_bytes = 0
        return super().write(size)

    @cached_property
    def _system(self) -> str:
        return self._boilerplate(9000)

    def _new_log(self, session_id, cwd, created_ms, **meta):
        meta["base_instructions"] = {"text": self._system}
        return CodexLog(session_id, cwd=cwd, created_ms=created_ms, paginated=False, meta=meta)

    def _subagent_log(self, session_id):
        source = {"subagent": {"thread_spawn": {"parent_thread_id": self._log.id, "depth": 1}}}
        return self._new_log(session_id, self._log.cwd, self._log.clock, source=source)

    def _size(self):
        self._counted_bytes += sum(map(len, self._log.lines[self._counted_lines :]))
        self._counted_lines = len(self._log.lines)
        return self._counted_bytes

    def _context_tokens(self):
        return _SENT_SHARE * (self._size() - self._compacted_bytes) / BYTES_PER_TOKEN

    def _wait(self, milliseconds):
        self._log.clock += milliseconds

    def _prompt(self, text):
        self._log.prompt(text)

    def _introduce(self, instructions, title):
        self._log.message("user", f"# AGENTS.md instructions for {self._log.cwd}\n\n{instructions}")

    def _tool(self, use):
        log = self._log
        if commentary := use.text or self._maybe_say(0.3, 300):
            log.event("agent_message", message=commentary)
            log.message("assistant", commentary)
        if use.name != "write":
            command = use.arguments.get("command") or " ".join((use.name, *use.arguments.values()))
            log.tool("exec_command", {"cmd": command, "workdir": log.cwd}, use.output, use.reasoning)
            return
        call_id, path = f"call_{self._random.randbytes(12).hex()}", use.arguments["file_path"]
        added = "".join(f"+{line}\n" for _, line in use.lines)
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
        log.item("custom_tool_call", name="apply_patch", call_id=call_id, input=patch)
        changes = {path: {"type": "add", "content": use.arguments["content"]}}
        log.event("patch_apply_end", call_id=call_id, stdout=use.output, success=True, changes=changes)
        log.item("custom_tool_call_output", call_id=call_id, output=use.output)

    def _reply(self, text, reasoning):
        self._log.reply(text, reasoning)

    def _compact(self, summary):
        self._compacted_bytes = self._size()
        self._log.compact(summary)

    def _save(self):
        set_file_time(self._log.save(self._root), self._log.clock)
