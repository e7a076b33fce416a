"""A large log and a small one, with turns held back so that they can be appended while a tool watches."""

import shutil
from pathlib import Path
from typing import NamedTuple

from benchmarks.dsh_sessions import DshWriter
from benchmarks.text_supply import TextSupply

SMALL_BYTES = 50_000
TURNS = 5


class Turn(NamedTuple):
    log_name: str  # "small" or "large"
    word: str  # occurs only in this turn
    log: Path
    frames: bytes

    def append(self):
        with self.log.open("ab") as file:
            file.write(self.frames)


def write_growing_logs(folder: Path, large_bytes: int, seed: int):
    supply = TextSupply(seed)
    for log_name, size in (("small", SMALL_BYTES), ("large", large_bytes)):
        root = folder / log_name
        writer = DshWriter(root / "sessions", f"{log_name} {seed}", supply)
        writer.write(size)
        log = writer.latest
        path = log.save(root / "sessions")
        for number in range(TURNS):
            before = path.stat().st_size
            word = f"appended{log_name}{number}"
            log.prompt(f"{word} {supply.prose(200)}")
            file_name, code = supply.code(4000)
            log.tool("read", {"file_path": file_name}, code)
            log.reply(supply.prose(600))
            with log.save(root / "sessions").open("r+b") as file:
                file.seek(before)
                (root / f"{word}.turn").write_bytes(file.read())
                file.truncate(before)


def copy_growing_logs(folder: Path, root: Path) -> list[Turn]:
    """Put both logs under `root`, and return their held-back turns in order."""
    turns = []
    for source in sorted(folder.iterdir()):
        shutil.copytree(source / "sessions", root, dirs_exist_ok=True)
        [original] = source.rglob("*.zstd")
        log = root / original.relative_to(source / "sessions")
        turns += [
            Turn(source.name, turn.stem, log, turn.read_bytes()) for turn in sorted(source.glob("*.turn"))
        ]
    return turns
