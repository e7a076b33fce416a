"""A decoding process: jobs arrive on stdin, batches of pieces leave on stdout."""

import gc
import os
import pickle
import signal
import sys

from hindlog.archive.ingesting.encoding import Encoder, Job, Piece
from hindlog.archive.ingesting.policy import Policy

_BATCH_BYTES = 1 << 20


def _send(pieces: list[Piece] | None) -> None:
    message = pickle.dumps(pieces, pickle.HIGHEST_PROTOCOL)
    sys.stdout.buffer.write(len(message).to_bytes(8))
    sys.stdout.buffer.write(message)
    sys.stdout.buffer.flush()


def work(policy: Policy, jobs: list[Job]) -> None:
    encoder = Encoder(policy)
    batch: list[Piece] = []
    size = 0
    for job in jobs:
        for piece in encoder.pieces(job):
            batch.append(piece)
            size += sum(len(text[-1]) for text in piece.texts) + 200 * len(piece.events) + 2000
            if size >= _BATCH_BYTES:
                _send(batch)
                batch, size = [], 0
    _send(batch)
    _send(None)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The writer decides when to stop.
    if hasattr(os, "nice"):
        os.nice(10)  # The writer is the narrow point, so it must never wait for a core.
    gc.set_threshold(100_000)
    try:
        work(*pickle.load(sys.stdin.buffer))
    except (BrokenPipeError, EOFError, pickle.UnpicklingError):
        os._exit(1)  # The writer is gone, and there is nobody to tell.
