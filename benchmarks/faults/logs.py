"""Logs of the three agents, and the things that happen to them."""

import shutil
from pathlib import Path

from benchmarks.corpus import write_corpus
from benchmarks.faults.stage import Stage
from benchmarks.log_text import CLAUDE_CODEX, CLAUDE_FOLDER
from benchmarks.text_supply import STANDARD_LIBRARY, TextSupply
from hindlog.demo.claude_log import ClaudeLog
from hindlog.demo.codex_log import CodexLog
from hindlog.demo.dsh_log import DshLog

_TEXT_FOLDERS = [STANDARD_LIBRARY / name for name in ("asyncio", "email", "http", "logging", "urllib")]


def write_chats(stage: Stage, name: str, *prompts: str) -> list[Path]:
    """One short session for each agent."""
    places = {
        DshLog(f"dsh-{name}"): stage.dsh / "sessions",
        ClaudeLog(f"claude-{name}"): stage.claude / "projects",
        CodexLog(name): stage.codex,
    }
    for number, log in enumerate(places):
        for prompt in prompts:
            log.prompt(f"{prompt} ({name} {number})")  # Equal texts would make one hit.
            log.reply("Noted.")
    return [log.save(place) for log, place in places.items()]


class Logs:
    """Each change keeps a log a prefix of what it was at first, cut at any byte of its later part."""

    def __init__(self, stage: Stage, megabytes: float):
        self._chance, self._moves, self.vanished = stage.chance, 0, 0
        supply = TextSupply(seed := stage.chance.randrange(10**6), _TEXT_FOLDERS, sentences=2000)
        write_corpus(stage.dsh / "sessions", megabytes / 2, seed, supply=supply)
        write_corpus(stage.codex, megabytes / 2, seed, supply=supply, corpus=CLAUDE_CODEX)
        claude = stage.codex / CLAUDE_FOLDER
        shutil.copytree(claude, stage.claude / "projects", dirs_exist_ok=True)
        shutil.rmtree(claude)
        self._roots = (stage.dsh / "sessions", stage.claude / "projects", stage.codex / "sessions")
        paths = sorted(path for root in self._roots for path in root.rglob("*.jsonl*"))
        self._whole = {path: path.read_bytes() for path in paths}

    def change(self, *changes) -> str:
        change = self._chance.choice(changes)
        change(self._chance.choice(list(self._whole)))
        return change.__name__

    def shrink(self, path: Path):
        size = len(self._whole[path])
        path.write_bytes(self._whole[path][: self._chance.randint(size // 2, size)])

    def grow(self, path: Path):
        """A log that is whole is cut first."""
        if path.stat().st_size == len(self._whole[path]):
            self.shrink(path)
        with path.open("ab") as file:
            file.write(self._whole[path][file.tell() :][: self._chance.randint(1, 50_000)])

    def move(self, path: Path):
        self._whole[path.rename(self._elsewhere(path))] = self._whole.pop(path)

    def copy(self, path: Path):
        self._whole[shutil.copy(path, self._elsewhere(path))] = self._whole[path]

    def vanish(self, path: Path):
        if len(self._whole) > 3:
            path.unlink()
            del self._whole[path]
            self.vanished += 1

    def drop_copies(self):
        kept = {whole: path for path, whole in self._whole.items()}
        for path in self._whole.keys() - kept.values():
            path.unlink()
            del self._whole[path]

    def complete(self):
        for path, whole in self._whole.items():
            if (size := path.stat().st_size) < len(whole):
                with path.open("ab") as file:
                    file.write(whole[size:])

    def _elsewhere(self, path: Path) -> Path:
        self._moves += 1
        root = next(root for root in self._roots if path.is_relative_to(root))
        top, *below = path.relative_to(root).parts
        target = root.joinpath(f"{top.partition('+')[0]}+{self._moves}", *below)
        target.parent.mkdir(parents=True)
        return target
