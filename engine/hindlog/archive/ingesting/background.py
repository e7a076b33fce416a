"""An ingest in a process of its own: one sweep, or with `--watch` for as long as its stdin stays open."""

import os
import signal
import sys
import threading
import time

from hindlog.archive.facade import Archive
from hindlog.errors import HindlogError

_RETRY_SECONDS = 30


def _end_with_parent() -> None:
    os.read(0, 1)
    os._exit(0)  # An ingest may be killed at any moment.


def _watch(home: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(10)  # Pages come first.
    threading.Thread(target=_end_with_parent, daemon=True).start()
    while True:
        try:
            with Archive(home) as archive:
                for _ in archive.mirror.watch():
                    pass
        except (HindlogError, OSError) as error:
            print(f"The background ingest failed, and will try again: {error}", file=sys.stderr)
            time.sleep(_RETRY_SECONDS)


if __name__ == "__main__":
    if "--watch" in sys.argv[2:]:
        _watch(sys.argv[1])
    with Archive(sys.argv[1]) as archive:
        archive.mirror.ingest([], wait=False)
