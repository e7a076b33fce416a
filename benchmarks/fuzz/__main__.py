"""Runs one target under libFuzzer. It goes on after a fault, and keeps an input for each failing place."""

import importlib
import os
import sys
import tempfile
import traceback
from pathlib import Path

import click

from benchmarks.isolation import scratch_environment

_MODULES = {
    **dict.fromkeys(("dsh", "claude", "codex", "frames", "tavern"), "logs"),
    **dict.fromkeys(("query", "secrets"), "text"),
    "memory": "memory",
}
# Coverage is followed in these alone, since instrumenting a module takes long and slows it.
_FOLLOWED = {
    "logs": ("sources.formats", "sources.tavern"),
    "text": ("text.query", "text.secrets"),
    "memory": ("memory.documents", "memory.snapshot.cutting", "memory.audit.relations"),
}
_MOST_MEGABYTES = 1024
_MOST_SECONDS_PER_INPUT = 10


@click.command(epilog="Example: python -m benchmarks.fuzz dsh --seconds 120")
@click.argument("name", metavar="TARGET", type=click.Choice(sorted(_MODULES)))
@click.option("--seconds", default=60, show_default=True, help="How long to run.")
@click.option(
    "--work", type=Path, default=Path(tempfile.gettempdir(), "hindlog-fuzz"), help="For the inputs."
)
@click.option("--replay", is_flag=True, help="Only run the inputs that failed before.")
def main(name: str, seconds: int, work: Path, replay: bool) -> None:
    """Fuzz a parser, and print each distinct fault as a FINDING. It needs the `fuzz` extra."""
    corpus, findings = work / name / "corpus", work / name / "findings"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=work / name, prefix="scratch-"))
    os.environ.update(scratch_environment(scratch))
    import atheris

    with atheris.instrument_imports(include=["hindlog"], enable_loader_override=False):
        for module in () if replay else _FOLLOWED[_MODULES[name]]:
            importlib.import_module(f"hindlog.{module}")
    target = getattr(importlib.import_module(f"benchmarks.fuzz.{_MODULES[name]}"), name)(scratch)
    seen: set[str] = set()

    def attempt(data: bytes) -> None:
        try:
            target.check(data)
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = f"{type(error).__name__}-{Path(frames[-1].filename).stem}-{frames[-1].lineno}"
            if place not in seen:
                seen.add(place)
                if not replay:
                    (findings / place).write_bytes(data)
                where = "".join(traceback.format_list(frames[-3:]))
                print(f"FINDING {place}: {ascii(error)[:600]}\n{where}", flush=True)

    if replay:
        for path in sorted(findings.iterdir()):
            attempt(path.read_bytes())
        sys.exit(bool(seen))
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = {
        "max_total_time": seconds,
        "timeout": _MOST_SECONDS_PER_INPUT,
        "rss_limit_mb": _MOST_MEGABYTES,
        "max_len": target.most_bytes,
        "artifact_prefix": f"{findings}/",
        "print_final_stats": 1,
    }
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([sys.argv[0], str(corpus), *flags], attempt, custom_mutator=target.mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
