"""Decodes logs in this process, or for a large backlog in worker processes."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator
from contextlib import suppress
from typing import IO

from hindlog.archive.ingesting.encoding import Encoder, Job, Piece
from hindlog.archive.ingesting.policy import Policy
from hindlog.errors import StorageError

# Below this many unread bytes, starting a worker takes longer than it saves.
WORKER_BYTES = 2 << 20
_MOST_WORKERS = 3
_WAITING_BYTES = 32 << 20
# glibc would hand each large buffer back to the system, and pay page faults for the next one.
_KEEP_FREED_MEMORY = {"MALLOC_TRIM_THRESHOLD_": str(32 << 20), "MALLOC_MMAP_THRESHOLD_": str(8 << 20)}


def decode(policy: Policy, jobs: list[Job]) -> Generator[Piece, None, None]:
    if sum(job.unread_bytes for job in jobs) < WORKER_BYTES:
        encoder = Encoder(policy)
        for job in jobs:
            yield from encoder.pieces(job)
        return
    shares = _share_out(jobs, max(1, min(len(jobs), _MOST_WORKERS, os.cpu_count() or 1)))
    inbox = _Inbox()
    workers = [_start_worker(policy, share, inbox) for share in shares]
    try:
        running = len(workers)
        while running:
            message = inbox.take()
            if not message:
                raise StorageError("A decoding process ended early. Run `hindlog ingest` again to go on.")
            pieces = pickle.loads(message)
            running -= pieces is None
            yield from pieces or ()
    finally:
        inbox.close()
        for worker in workers:
            worker.kill()
            worker.wait()


def _share_out(jobs: list[Job], count: int) -> list[list[Job]]:
    shares: list[list[Job]] = [[] for _ in range(count)]
    loads = [0] * count
    for job in jobs:
        lightest = loads.index(min(loads))
        shares[lightest].append(job)
        loads[lightest] += job.unread_bytes + 1
    return [share for share in shares if share]


class _Inbox:
    """A queue bounded in bytes, which lets the workers run ahead while the writer commits."""

    def __init__(self) -> None:
        self._messages: deque[bytes] = deque()
        self._size = 0
        self._closed = False
        self._changed = threading.Condition()

    def put(self, message: bytes) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._size < _WAITING_BYTES or self._closed)
            self._messages.append(message)
            self._size += len(message)
            self._changed.notify_all()

    def take(self) -> bytes:
        with self._changed:
            while not self._messages:
                self._changed.wait(0.2)  # On Windows, Ctrl-C cannot end a wait that has no time limit.
            message = self._messages.popleft()
            self._size -= len(message)
            self._changed.notify_all()
            return message

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()


def _start_worker(policy: Policy, jobs: list[Job], inbox: _Inbox) -> "subprocess.Popen[bytes]":
    # Not multiprocessing, whose `spawn` would run the caller's script again.
    command = [sys.executable, "-P", "-m", "hindlog.archive.ingesting.worker"]
    worker = subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        pipesize=1 << 20,
        env=_KEEP_FREED_MEMORY | os.environ,
    )
    orders = pickle.dumps((policy, jobs))
    threading.Thread(target=_relay, args=(orders, worker.stdin, worker.stdout, inbox), daemon=True).start()
    return worker


def _relay(orders: bytes, stdin: IO[bytes], stdout: IO[bytes], inbox: _Inbox) -> None:
    last = pickle.dumps(None, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError), stdout:
        with stdin:
            stdin.write(orders)
        while (size := int.from_bytes(stdout.read(8))) and len(message := stdout.read(size)) == size:
            inbox.put(message)
            if message == last:
                return
    inbox.put(b"")
