"""Evolve's lock protocol: a file that is created exclusively and names its holder."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from hindlog.errors import BusyError, StorageError

PATIENCE_SECONDS = 5.0
_RETRY_SECONDS = 0.005  # Sooner than evolve's 25 ms, or a busy writer would always get there first.
_STALE_SECONDS = 10


@contextmanager
def holding(locks: Iterable[Path]) -> Iterator[None]:
    """Hold these for milliseconds only: evolve freezes its whole host while it waits."""
    with ExitStack() as held:
        for lock in sorted(set(locks), key=lambda path: (len(path.parts), path)):  # The root's first.
            _take(lock)
            held.callback(lock.unlink, missing_ok=True)
        yield


def _take(lock: Path) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return _create(lock)
        except FileExistsError:
            _clear_if_stale(lock)
        except OSError as error:
            raise StorageError(f"Cannot lock {lock.parent}: {error.strerror}.") from error
        if time.monotonic() > deadline:
            raise BusyError(f"Another program has held {lock} for {PATIENCE_SECONDS:g} seconds. Try again.")
        time.sleep(_RETRY_SECONDS)


def _create(lock: Path) -> None:
    file = lock.open("x")
    try:
        with file:
            json.dump({"pid": os.getpid(), "at": int(time.time() * 1000)}, file)
    except OSError:
        lock.unlink(missing_ok=True)  # One that names nobody would hold up evolve until it is stale.
        raise


def _clear_if_stale(lock: Path) -> None:
    with suppress(OSError):
        seen = lock.read_bytes()
        if is_stale(lock) and lock.read_bytes() == seen:
            lock.unlink()


def is_stale(lock: Path) -> bool:
    with suppress(OSError):
        seen, pid = lock.read_bytes(), None
        with suppress(ValueError, AttributeError):
            pid = json.loads(seen).get("pid")
        if isinstance(pid, int) and 0 < pid < 2**31:
            import psutil

            return not psutil.pid_exists(pid)
        return time.time() - lock.stat().st_mtime > _STALE_SECONDS
    return False
