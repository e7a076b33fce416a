"""Generates a seeded DSH corpus: python -m benchmarks.corpus OUT --megabytes N --seed S"""

import random
from pathlib import Path

import click
import orjson

from benchmarks.dsh_sessions import SessionWriter
from benchmarks.queries import draw_queries
from benchmarks.text_supply import TextSupply

MEGABYTE = 1_000_000
SESSIONS_PER_MEGABYTE = 3
_SIZE_SPREAD = 1.3  # of the log-normal law: most sessions are short and a few are very long


def write_corpus(
    root: Path, megabytes: float, seed: int, sessions: int | None = None, supply: TextSupply | None = None
) -> int:
    """Write the sessions under `root`, and return the bytes of their log lines."""
    chance = random.Random(f"sizes {seed}")
    count = sessions or max(round(megabytes * SESSIONS_PER_MEGABYTE), 1)
    shares = [chance.lognormvariate(0, _SIZE_SPREAD) for _ in range(count)]
    writer = SessionWriter(root, seed, supply or TextSupply(seed))
    written, shares_left = 0, sum(shares)
    for share in shares:
        # A session ends on a whole turn, so it overshoots; the later ones make up for that.
        written += writer.write(round((megabytes * MEGABYTE - written) * share / shares_left)).size
        shares_left -= share
    return written


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--megabytes", type=click.FloatRange(0, min_open=True), default=50, help="Of log lines.")
@click.option("--seed", default=1)
@click.option("--sessions", type=click.IntRange(1), help="Default: three for each megabyte.")
def main(out: Path, megabytes: float, seed: int, sessions: int | None):
    """Write DSH sessions into OUT, and queries.json beside it."""
    if out.exists() and any(out.iterdir()):
        raise click.UsageError(f"{out} is not empty. Name a new folder.")
    supply = TextSupply(seed)
    if not supply.has_chinese:
        click.echo("No zh_CN gettext catalogues are installed, so the corpus is English only.", err=True)
    written = write_corpus(out, megabytes, seed, sessions, supply)
    queries = out.resolve().with_name("queries.json")
    queries.write_bytes(orjson.dumps(draw_queries(out, seed), option=orjson.OPT_INDENT_2))
    click.echo(f"Wrote {written / MEGABYTE:.1f} MB of log lines to {out}, and {queries}")


if __name__ == "__main__":
    main()
