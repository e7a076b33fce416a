"""Stopwatch, memory gauge and command runner."""

import sqlite3
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from statistics import median
from typing import TypeVar

import psutil

T = TypeVar("T")

_SAMPLE_SECONDS = 0.05  # more often would take CPU from what is being timed


class BenchmarkError(Exception):
    """A contender failed, or did not do the work that was timed."""


def run(*command: object, fine: tuple[int, ...] = (0,), **options) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", **options)
    if done.returncode not in fine:
        raise BenchmarkError(
            f"`{' '.join(words)}` exited with {done.returncode}: {done.stderr[-800:].strip()}"
        )
    return done.stdout


def timed(action: Callable[..., T], *arguments: object, **options: object) -> tuple[float, T]:
    started = time.perf_counter()
    result = action(*arguments, **options)
    return time.perf_counter() - started, result


def median_seconds(action: Callable[..., object], *arguments: object, repeats: int = 5) -> float:
    return median(timed(action, *arguments)[0] for _ in range(repeats))


def with_peak_memory(action: Callable[[], T]) -> tuple[int, T]:
    """The highest sum of resident bytes over all descendants of this process while `action` ran."""
    finished = threading.Event()

    def watch() -> int:
        peak = _descendants_memory()
        while not finished.wait(_SAMPLE_SECONDS):
            peak = max(peak, _descendants_memory())
        return peak

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            result = action()
        finally:
            finished.set()
    return watching.result(), result


def folder_bytes(folder: Path, pattern: str = "*") -> int:
    return sum(path.stat().st_size for path in folder.rglob(pattern) if path.is_file())


def count_in(database: Path, query: str) -> int:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True)) as connection:
        return connection.execute(query).fetchone()[0]


def _descendants_memory() -> int:
    total = 0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total
