"""Small memory stores, and proposals written briefly."""

import os
import sys
from pathlib import Path

import sqlalchemy

from hindlog import Steward


def store():
    return Path(os.environ["DSH_HOME"]) / "memories"


def write_track(name, *entries):
    path = store() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(("\n§\n".join(entries) + "\n").encode())
    return path


def read_track(name):
    path = store() / name
    return (
        [entry for entry in path.read_bytes().decode().strip().split("\n§\n") if entry]
        if path.exists()
        else []
    )


def op(kind, match, content=None, target="memory"):
    return {"op": kind, "target": target, "match": match} | ({"content": content} if content else {})


def propose(steward, *ops):
    return steward.propose({"summary": "Tidy up", "reason": "it is stale", "ops": list(ops)}).ids[0]


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def die_at_step(number, action, environment):
    """In a child process: end without any clean-up at the Nth step that changes something on disk."""
    os.environ.update(environment)
    steps = iter(range(number, -1, -1))

    def step(*_):
        if not next(steps):
            os._exit(9)

    with Steward() as steward:
        sqlalchemy.event.listen(steward.ledger._engine, "commit", step)
        sys.addaudithook(lambda event, _: event in ("os.rename", "os.remove") and step())
        assert getattr(steward, action)("p1")[0].ok
        os._exit(0)
