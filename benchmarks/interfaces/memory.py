"""The steward's commands and pages, on a store of a usual size and on one of 5,000 entries.

Run as a module, it prints the estimated tokens of one light audit of a given store.
"""

import json
import os
import random
import tempfile
from pathlib import Path
from statistics import median

import click

from benchmarks.interfaces.pages import web_client
from benchmarks.interfaces.stage import HINDLOG, Stage, Timings
from benchmarks.isolation import scratch_environment
from benchmarks.measuring import median_seconds, run, timed
from hindlog import Steward
from hindlog.text.token_estimate import estimate_tokens

_SHAPES = (
    "The {0} service listens on port {n} and talks to {1} through {2}.",
    "Always run `{0} --{1}` before you deploy {2}, or {3} fails after {n} seconds.",
    "Never edit src/{0}/{1}.py by hand: {2} generates it from {3}.",
    "The user prefers {0} to {1} for {2}, because {3} was slow.",
    "{0} {1} {2} {3} {4} {5} ({n}).",
    "{0} 的{han}放在 {1} 目录，超时是 {n} 秒。",
)
_TRACKS = {"MEMORY.md": 70, "USER.md": 15, "MEMORY-archive.md": 15}


def write_store(folder: Path, count: int, seed: int) -> None:
    """One entry in seven repeats, extends or contradicts an earlier one."""
    rng = random.Random(seed)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    words = ["".join(rng.choices(syllables, k=3)) for _ in range(4000)]
    weights = [1 / rank for rank in range(10, len(words) + 10)]
    bodies: list[str] = []
    tracks: dict[str, list[str]] = {name: [] for name in _TRACKS}
    for _ in range(count):
        if bodies and rng.random() < 1 / 7:
            old = rng.choice(bodies)
            changed = old.replace("Always", "Never").replace("1", "2")
            bodies.append(rng.choice([old, f"{old} Ask {rng.choice(words)} first.", changed]))
        else:
            han = "".join(chr(0x4E00 + rng.randrange(2000)) for _ in range(6))
            chosen = rng.choices(words, weights, k=6)
            bodies.append(rng.choice(_SHAPES).format(*chosen, n=rng.randrange(9999), han=han))
        (name,) = rng.choices(list(_TRACKS), list(_TRACKS.values()))
        tracks[name].append(f"[2026-{rng.randint(1, 12):02}-{rng.randint(1, 28):02}] {bodies[-1]}")
    folder.mkdir(parents=True, exist_ok=True)
    for name, entries in tracks.items():
        (folder / name).write_bytes(("\n§\n".join(entries) + "\n").encode())


def time_memory(stage: Stage) -> Timings:
    large = stage.scratch / "large-store"
    write_store(large, 5000, stage.seed)
    write_store(Path(os.environ["DSH_HOME"], "memories"), 60, stage.seed)
    for arguments in (["status"], ["audit", "--track", "all", "--deep", "--full"]):
        name = f"memory {' '.join(arguments)}, 5,000 entries"
        yield name, stage.command("memory", *arguments, "--dir", large)
    yield from _time_a_proposal(stage)
    for command in (
        *("status", "status --nudge", "audit", "audit --evidence", "scan", "list", "show p0001"),
        *("history", "rounds", "tokenizer", "baseline --reset"),
    ):
        yield f"memory {command}", stage.command("memory", *command.split())
    with web_client() as client:
        for page in ("", "/proposal/p0001", "/budgets", "/history", "/removed", "/costs"):
            address = f"/memory{page}"
            yield f"page: {address}", median_seconds(lambda url: client.get(url).raise_for_status(), address)


def _time_a_proposal(stage: Stage) -> Timings:
    """Each step needs the one before it, so the whole cycle is repeated."""
    with Steward() as steward:
        inventory = steward.inventory()
        entry = inventory.entries(inventory.files)[0]
    path = stage.scratch / "proposal.json"
    path.write_text(
        json.dumps({"summary": "Tidy", "ops": [{"op": "archive", "target": "memory", "id": entry.id}]})
    )
    times: dict[str, list[float]] = {}
    for _ in range(5):
        seconds, output = timed(run, HINDLOG, "memory", "propose", path, "--json")
        times.setdefault("propose", []).append(seconds)
        for verb, *options in (("approve", "--yes"), ("undo", "--yes"), ("restore",), ("reject",)):
            seconds, _ = timed(run, HINDLOG, "memory", verb, *json.loads(output)["ids"], *options)
            times.setdefault(verb, []).append(seconds)
    yield from ((f"memory {verb}", median(each)) for verb, each in times.items())


@click.command()
@click.argument("store", type=click.Path(exists=True, file_okay=False))
def main(store: str):
    """Print the estimated tokens of one light audit of STORE, which is only read."""
    with tempfile.TemporaryDirectory() as scratch:
        report = run(HINDLOG, "memory", "audit", "--dir", store, env=scratch_environment(Path(scratch)))
    click.echo(f"One light audit: about {estimate_tokens(report):,} tokens.")


if __name__ == "__main__":
    main()
