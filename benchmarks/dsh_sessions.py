"""Plays out DSH sessions of a wanted size: turns, tools, prunes, compactions, forks and subagents."""

import math
import os
import random
import uuid
from pathlib import Path

from benchmarks.text_supply import TextSupply
from hindlog.demo.dsh_log import DshLog, tool_definition

PROJECTS = ("shop-api", "billing", "web-console", "数据平台", "infra", "mobile-app", "search", "docs-site")
FIRST_DAY_MS = 1_767_225_600_000  # 2026-01-01; fixed, so that a seed always gives the same bytes
PERIOD_MS = 240 * 86_400_000

CHINESE_SHARE = 0.3
FORK_SHARE = 0.08  # tried; a session that is to be smaller than its parent cannot be a fork
SUBAGENT_SHARE = 0.12
COMPACT_ABOVE_TOKENS = 110_000
PRUNE_ABOVE_CHARACTERS = 8192


class SessionWriter:
    def __init__(self, root: Path, seed: int | str, supply: TextSupply):
        self._root = root
        self._random = random.Random(seed)
        self._supply = supply
        # As in real logs, every session repeats the system prompt, the tools and its project's rules.
        self._system = supply.prose(2300)
        names = ("bash", "read", "write", "grep", *(f"mcp__service__tool_{n}" for n in range(12)))
        self._tools = [tool_definition(name, supply.prose(900), "input") for name in names]
        self._instructions = {f"/home/dev/{name}": supply.prose(1500) for name in PROJECTS}
        self._previous: DshLog | None = None
        self._chinese = False

    def write(self, size: int) -> DshLog:
        """Save one more session, with about `size` bytes of lines."""
        log = self._begin(size)
        long_results: list[int] = []
        while True:
            self._play_turn(log, size, long_results)
            if log.size >= size:
                break
            self._make_room(log, long_results)
        self._save(log)
        self._previous = log
        return log

    def _save(self, log: DshLog):
        os.utime(log.save(self._root), ns=(log.clock * 1_000_000,) * 2)

    def _play_turn(self, log: DshLog, size_limit: int, long_results: list[int]):
        log.clock += self._skewed(120_000, 1.5)
        is_first = not log.context
        log.prompt(self._say(160))
        if is_first:
            log.inject(self._instructions[log.cwd])
            log.title(self._say(20)[:60], "provider")
        for _ in range(int(self._random.expovariate(1 / 6))):
            if log.size >= size_limit:
                break
            log.clock += self._skewed(4000)
            seq, output = self._use_tool(log)
            if len(output) > PRUNE_ABOVE_CHARACTERS:
                long_results.append(seq)
        log.clock += self._skewed(6000)
        log.reply(self._say(450), reasoning=self._maybe_say(0.6, 300))

    def _begin(self, size: int) -> DshLog:
        session_id = f"session-{uuid.UUID(int=self._random.getrandbits(128), version=4)}"
        parent, draw = self._previous, self._random.random()
        if parent and draw < SUBAGENT_SHARE:
            child = parent.spawn(session_id, self._say(20)[:60])
            self._save(parent)
            return child
        if parent and draw > 1 - FORK_SHARE and parent.size < size:
            return parent.fork(session_id)
        self._chinese = self._random.random() < CHINESE_SHARE
        busiest_first = [1 / rank for rank in range(1, len(PROJECTS) + 1)]
        [cwd] = self._random.choices(list(self._instructions), busiest_first)
        created_ms = FIRST_DAY_MS + self._random.randrange(PERIOD_MS)
        return DshLog(session_id, cwd=cwd, created_ms=created_ms, system=self._system, tools=self._tools)

    def _make_room(self, log: DshLog, long_results: list[int]):
        if log.context_tokens > COMPACT_ABOVE_TOKENS:
            for seq in long_results[-3:]:
                log.prune(seq)
            long_results.clear()
        if log.context_tokens > COMPACT_ABOVE_TOKENS:
            log.compact(self._say(2500, spread=0.3), keep=min(8, len(log.context) // 2))
            log.inject(self._instructions[log.cwd])

    def _use_tool(self, log: DshLog) -> tuple[int, str]:
        [name] = self._random.choices(("read", "bash", "grep", "write"), (25, 45, 25, 5))
        file_name, code = self._supply.code(self._skewed(3200 if name == "read" else 1900))
        path, meta = f"{log.cwd}/{file_name}", None
        lines = list(enumerate(code.split("\n"), self._random.randint(1, 400)))
        if name == "read":
            arguments = {"file_path": path}
            output = "\n".join(f"{number}: {line}" for number, line in lines)
            meta = {"path": path, "lines": [{"number": number, "text": line} for number, line in lines]}
        elif name == "grep":
            arguments = {"pattern": max(code.split(), key=len, default="TODO")[:40], "path": log.cwd}
            output = "\n".join(f"{file_name}:{number}:{line}" for number, line in lines if line.strip())
        elif name == "write":
            arguments, output = {"file_path": path, "content": code}, f"Wrote {len(lines)} lines to {path}"
        else:
            arguments = {"command": f"git log -p -1 -- {file_name}", "description": self._say(30)}
            output = f"{self._say(900)}\n\n{code}"
        said = {"text": self._maybe_say(0.3, 80), "reasoning": self._maybe_say(0.4, 180)}
        return log.tool(name, arguments, output, meta=meta, **said), output

    def _say(self, median: int, spread: float = 0.9) -> str:
        return self._supply.prose(self._skewed(median, spread), chinese=self._chinese)

    def _maybe_say(self, chance: float, median: int) -> str:
        return self._say(median) if self._random.random() < chance else ""

    def _skewed(self, median: int, spread: float = 0.9) -> int:
        return math.ceil(median * min(self._random.lognormvariate(0, spread), 13))
