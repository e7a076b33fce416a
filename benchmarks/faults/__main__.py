"""python -m benchmarks.faults --seed S --kills 200"""

import json
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.faults import disks, kills
from benchmarks.faults.crowd import crowd
from benchmarks.faults.stage import Stage
from benchmarks.measuring import run

# Everything is sized by the number of kills. Three megabytes are enough to start workers.
PARTS = {
    "ingest": lambda stage, n, _: kills.kill_ingests(stage, n - 3 * (n // 4), max(3, n / 8)),
    "forget": lambda stage, n, _: kills.kill_forgets(stage, n // 4, n / 100),
    "migration": lambda stage, n, _: kills.kill_migrations(stage, n // 4),
    "approval": lambda stage, n, _: kills.kill_approvals(stage, n // 4),
    "crowd": lambda stage, n, _: crowd(stage, n / 6, max(1, n / 10)),
    "full-disk": lambda stage, n, mounts: disks.fill_the_disk(stage, mounts, n // 25 + 1),
    "read-only": lambda stage, n, mounts: disks.protect_the_home(stage, mounts, n > 25),
}
_MOUNTING = ("full-disk", "read-only")


def run_part(part: str, seed: int, count: int) -> dict:
    """What was `done`, and the `faults` that were found."""
    with tempfile.TemporaryDirectory() as scratch:
        if part in _MOUNTING and disks.can_mount(scratch):
            own = (sys.executable, "-m", "benchmarks.faults", "--seed", seed, "--kills", count)
            inner = (*disks.NAMESPACE, *own, "--part", part, "--mount-on", scratch)
            return json.loads(run(*inner, cwd=Path(__file__).parents[2]))
        return _play(part, seed, count, Path(scratch), mounts=False)


def _play(part: str, seed: int, count: int, scratch: Path, mounts: bool) -> dict:
    stage = Stage(scratch.resolve(), f"{part} {seed}")
    try:
        PARTS[part](stage, count, mounts)
    except Exception as error:  # A check that cannot even run is a finding too.
        stage.faults.append(f"stopped by {error!r}")
    stage.expect_no_orphans()
    if part in _MOUNTING:
        stage.done["real mounts"] = int(mounts)
    return {"done": stage.done, "faults": stage.faults}


@click.command()
@click.option("--seed", default=1, help="Fixes the logs and the choices. Timing still varies.")
@click.option("--kills", "count", type=click.IntRange(4), default=200, help="It also sizes the other parts.")
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, help="Default: all.")
@click.option("--mount-on", type=click.Path(path_type=Path), hidden=True)
def main(seed: int, count: int, parts: tuple[str, ...], mount_on: Path | None):
    """Kill, crowd and starve the installed command in scratch homes, and check what it leaves.

    \b
    Example:
      python -m benchmarks.faults --seed 1 --kills 200
    """
    if mount_on:
        run("mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", mount_on)
        click.echo(json.dumps(_play(parts[0], seed, count, mount_on, mounts=True)))
        return
    click.echo("| Part | Done | Seconds | Faults |\n|---|---|---|---|")
    faults = []
    for part in parts or PARTS:
        started, result = time.monotonic(), run_part(part, seed, count)
        done = ", ".join(f"{name}: {number}" for name, number in sorted(result["done"].items()))
        click.echo(f"| {part} | {done} | {time.monotonic() - started:.0f} | {len(result['faults'])} |")
        faults += [f"{part}: {fault}" for fault in dict.fromkeys(result["faults"])]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
