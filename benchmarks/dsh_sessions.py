"""Writes sessions as DSH does, with its prunes and forks."""

from functools import cached_property

from benchmarks.sessions import COMPACT_ABOVE_TOKENS, SessionWriter, set_file_time
from hindlog.demo.dsh_log import TOOLS, DshLog, tool_definition

FORK_SHARE = 0.09  # tried; a session that is to be smaller than its parent cannot be a fork
PRUNE_ABOVE_CHARACTERS = 8192


class DshWriter(SessionWriter):
    @property
    def latest(self) -> DshLog:
        return self._log

    def write(self, size):
        self._long_results: list[int] = []
        return super().write(size)

    @cached_property
    def _preamble(self) -> dict:
        names = ("bash", "read", "write", "grep", *(f"mcp__service__tool_{n}" for n in range(12)))
        tools = [tool_definition(name, self._boilerplate(900), "input") for name in names]
        return {"system": self._boilerplate(2300), "tools": TOOLS if self._brief else tools}

    def _new_log(self, session_id, cwd, created_ms):
        return DshLog(f"session-{session_id}", cwd=cwd, created_ms=created_ms, **self._preamble)

    def _subagent_log(self, session_id):
        child = self._log.spawn(f"session-{session_id}", self._title())
        self._save()
        return child

    def _maybe_fork(self, session_id, size):
        wanted = self._random.random() < FORK_SHARE and self._log.size < size
        return self._log.fork(f"session-{session_id}") if wanted else None

    def _size(self):
        return self._log.size

    def _context_tokens(self):
        return self._log.context_tokens

    def _wait(self, milliseconds):
        self._log.clock += milliseconds

    def _prompt(self, text):
        self._log.prompt(text)

    def _introduce(self, instructions, title):
        self._log.inject(instructions)
        self._log.title(title, "provider")

    def _tool(self, use):
        meta = None
        if use.name == "read":
            lines = [{"number": number, "text": line} for number, line in use.lines]
            meta = {"path": use.arguments["file_path"], "lines": lines}
        said = {"text": use.text, "reasoning": use.reasoning}
        seq = self._log.tool(use.name, use.arguments, use.output, meta=meta, **said)
        if len(use.output) > PRUNE_ABOVE_CHARACTERS:
            self._long_results.append(seq)

    def _reply(self, text, reasoning):
        self._log.reply(text, reasoning=reasoning)

    def _make_room(self):
        if self._context_tokens() > COMPACT_ABOVE_TOKENS:
            for seq in self._long_results[-3:]:
                self._log.prune(seq)
            self._long_results.clear()
        super()._make_room()

    def _compact(self, summary):
        self._log.compact(summary, keep=min(8, len(self._log.context) // 2))
        self._log.inject(self._instructions[self._log.cwd])

    def _save(self):
        set_file_time(self._log.save(self._root), self._log.clock)
