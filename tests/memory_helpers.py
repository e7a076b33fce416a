"""Small memory stores, and proposals written briefly."""

import os
from pathlib import Path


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
