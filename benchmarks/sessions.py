"""Plays out sessions of a wanted size, in any agent's format: turns, tools, compactions and subagents."""

import math
import os
import random
import uuid
from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple

from benchmarks.text_supply import TextSupply

PROJECTS = ("shop-api", "billing", "web-console", "数据平台", "infra", "mobile-app", "search", "docs-site")
FIRST_DAY_MS = 1_767_225_600_000  # 2026-01-01; fixed, so that a seed always gives the same bytes
PERIOD_MS = 240 * 86_400_000

CHINESE_SHARE = 0.3
SUBAGENT_SHARE = 0.12
COMPACT_ABOVE_TOKENS = 110_000
BYTES_PER_TOKEN = 4


class ToolUse(NamedTuple):
    name: str  # read, bash, grep or write
    arguments: dict[str, str]
    output: str
    lines: list[tuple[int, str]]  # of the code that it touched, numbered
    text: str  # said before the call
    reasoning: str


class SessionWriter(ABC):
    """Decides what happens in a session. A subclass writes it down as one agent would, in `self._log`."""

    tool_weights: ClassVar[dict[str, int]] = {"read": 25, "bash": 45, "grep": 25, "write": 5}
    output_scale: ClassVar[float] = 1

    def __init__(self, root: Path, seed: int | str, supply: TextSupply, *, brief: bool = False):
        """`brief` shortens what every session begins with, so that sessions can be tiny."""
        self._root = root
        self._random = random.Random(seed)
        self._supply = supply
        self._brief = brief
        # As in real logs, every session repeats its project's rules.
        self._instructions = {f"/home/dev/{name}": self._boilerplate(1500) for name in PROJECTS}
        self._log = None
        self._chinese = False

    def write(self, size: int) -> int:
        """Save one more session with about `size` bytes of lines, and return how many it has."""
        is_first = self._begin(size)
        while True:
            self._play_turn(size, is_first)
            if self._size() >= size:
                break
            self._make_room()
            is_first = False
        self._save()
        return self._size()

    def _begin(self, size: int) -> bool:
        """Start the next log, and tell whether its context is empty."""
        session_id = str(uuid.UUID(int=self._random.getrandbits(128), version=4))
        if self._log and self._random.random() < SUBAGENT_SHARE:
            self._log = self._subagent_log(session_id)
            return True
        if self._log and (fork := self._maybe_fork(session_id, size)):
            self._log = fork
            return False
        self._chinese = self._random.random() < CHINESE_SHARE
        busiest_first = [1 / rank for rank in range(1, len(PROJECTS) + 1)]
        [cwd] = self._random.choices(list(self._instructions), busiest_first)
        self._log = self._new_log(session_id, cwd, FIRST_DAY_MS + self._random.randrange(PERIOD_MS))
        return True

    def _play_turn(self, size_limit: int, is_first: bool):
        self._wait(self._skewed(120_000, 1.5))
        self._prompt(self._say(160))
        if is_first:
            self._introduce(self._instructions[self._log.cwd], self._title())
        for _ in range(int(self._random.expovariate(1 / 6))):
            if self._size() >= size_limit:
                break
            self._wait(self._skewed(4000))
            self._tool(self._draw_tool_use())
        self._wait(self._skewed(6000))
        self._reply(self._say(450), self._maybe_say(0.6, 300))

    def _make_room(self):
        if self._context_tokens() > COMPACT_ABOVE_TOKENS:
            self._compact(self._say(2500, spread=0.3))

    def _draw_tool_use(self) -> ToolUse:
        [name] = self._random.choices(list(self.tool_weights), list(self.tool_weights.values()))
        scale = 1 if name == "write" else self.output_scale
        file_name, code = self._supply.code(self._skewed(scale * (3200 if name == "read" else 1900)))
        path = f"{self._log.cwd}/{file_name}"
        lines = list(enumerate(code.split("\n"), self._random.randint(1, 400)))
        if name == "read":
            arguments = {"file_path": path}
            output = "\n".join(f"{number}: {line}" for number, line in lines)
        elif name == "grep":
            arguments = {"pattern": max(code.split(), key=len, default="TODO")[:40], "path": self._log.cwd}
            output = "\n".join(f"{file_name}:{number}:{line}" for number, line in lines if line.strip())
        elif name == "write":
            arguments, output = {"file_path": path, "content": code}, f"Wrote {len(lines)} lines to {path}"
        else:
            arguments = {"command": f"git log -p -1 -- {file_name}", "description": self._say(30)}
            output = f"{self._say(scale * 900)}\n\n{code}"
        return ToolUse(name, arguments, output, lines, self._maybe_say(0.3, 80), self._maybe_say(0.4, 180))

    def _boilerplate(self, characters: int) -> str:
        return self._supply.prose(1 if self._brief else characters)

    def _title(self) -> str:
        return self._say(20)[:60]

    def _say(self, median: float, spread: float = 0.9) -> str:
        return self._supply.prose(self._skewed(median, spread), chinese=self._chinese)

    def _maybe_say(self, chance: float, median: int) -> str:
        return self._say(median) if self._random.random() < chance else ""

    def _skewed(self, median: float, spread: float = 0.9) -> int:
        return math.ceil(median * min(self._random.lognormvariate(0, spread), 13))

    def _maybe_fork(self, session_id: str, size: int):
        return None

    @abstractmethod
    def _new_log(self, session_id: str, cwd: str, created_ms: int): ...

    @abstractmethod
    def _subagent_log(self, session_id: str): ...

    @abstractmethod
    def _size(self) -> int: ...

    @abstractmethod
    def _context_tokens(self) -> int: ...

    @abstractmethod
    def _wait(self, milliseconds: int): ...

    @abstractmethod
    def _prompt(self, text: str): ...

    @abstractmethod
    def _introduce(self, instructions: str, title: str): ...

    @abstractmethod
    def _tool(self, use: ToolUse): ...

    @abstractmethod
    def _reply(self, text: str, reasoning: str): ...

    @abstractmethod
    def _compact(self, summary: str): ...

    @abstractmethod
    def _save(self): ...


def set_file_time(path: Path, milliseconds: int):
    os.utime(path, ns=(milliseconds * 1_000_000,) * 2)
