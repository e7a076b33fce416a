"""The logs and queries that every contender gets."""

import hashlib
import inspect
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import (
    claude_sessions,
    codex_sessions,
    corpus,
    dsh_sessions,
    growing_logs,
    sessions,
    text_supply,
)
from benchmarks.log_text import find_logs, line_bytes
from benchmarks.queries import Query, draw_queries
from hindlog.demo import claude_log, codex_log, dsh_log

_GENERATORS = (
    *(corpus, growing_logs, sessions, text_supply),
    *(claude_log, claude_sessions, codex_log, codex_sessions, dsh_log, dsh_sessions),
)


@dataclass(frozen=True)
class Workload:
    logs: Path
    sessions: int
    line_bytes: int
    queries: list[Query]
    growing_logs: Path | None


def describe(logs: Path, seed: int, growing: Path | None) -> Workload:
    return Workload(logs, len(find_logs(logs)), line_bytes(logs), draw_queries(logs, seed), growing)


def generated_logs(work: Path, megabytes: float, seed: int, count: int | None, kind: str) -> Path:
    name = f"{kind}-{megabytes:g}-{count or 'usual'}-{seed}"
    return _cached(work, name, lambda out: corpus.write_corpus(out, megabytes, seed, count, corpus=kind))


def generated_growing_logs(work: Path, megabytes: float, seed: int) -> Path:
    size = round(megabytes * corpus.MEGABYTE)
    name = f"growing-{megabytes:g}-{seed}"
    return _cached(work, name, lambda out: growing_logs.write_growing_logs(out, size, seed))


def copied_logs(folders: Sequence[Path], kind: str, copy: Path) -> Path:
    """No contender gets the user's folder itself, and all see the same bytes while an agent writes on."""
    for folder in folders:
        for log in find_logs(folder, kind):
            target = copy / log.relative_to(folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(log, target)
    return copy


def _cached(work: Path, name: str, write: Callable[[Path], object]) -> Path:
    generator = "".join(map(inspect.getsource, _GENERATORS))
    folder = work / f"{name}-{hashlib.sha256(generator.encode()).hexdigest()[:8]}"
    if not folder.exists():
        with TemporaryDirectory(dir=work) as unfinished:
            write(Path(unfinished, name))
            Path(unfinished, name).rename(folder)
    return folder
