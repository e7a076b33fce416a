"""Generates a seeded corpus: python -m benchmarks.corpus OUT --megabytes N --seed S"""

import random
from itertools import cycle
from pathlib import Path

import click
import orjson

from benchmarks.claude_sessions import ClaudeWriter
from benchmarks.codex_sessions import CodexWriter
from benchmarks.dsh_sessions import DshWriter
from benchmarks.log_text import CLAUDE_CODEX, DSH
from benchmarks.queries import draw_queries
from benchmarks.text_supply import TextSupply

MEGABYTE = 1_000_000
SESSIONS_PER_MEGABYTE = 3
_SIZE_SPREAD = 1.3  # of the log-normal law: most sessions are short and a few are very long
_BRIEF_BELOW_BYTES = 100_000  # a session on average; the usual system prompt and tools would not fit

# The writers take the sessions in turn.
CORPORA = {DSH: (DshWriter,), CLAUDE_CODEX: (ClaudeWriter, ClaudeWriter, CodexWriter)}

corpus_option = click.option("--corpus", type=click.Choice(list(CORPORA)), default=DSH, help="Whose logs.")
sessions_option = click.option(
    "--sessions",
    type=click.IntRange(1),
    help="Default: three a megabyte; each takes 13 kB or more. 1 gives one large log.",
)


def write_corpus(
    root: Path,
    megabytes: float,
    seed: int,
    sessions: int | None = None,
    supply: TextSupply | None = None,
    corpus: str = DSH,
) -> int:
    """Write the sessions under `root`, and return the bytes of their log lines."""
    chance = random.Random(f"sizes {seed}")
    count = sessions or max(round(megabytes * SESSIONS_PER_MEGABYTE), 1)
    shares = [chance.lognormvariate(0, _SIZE_SPREAD) for _ in range(count)]
    supply = supply or TextSupply(seed)
    brief = megabytes * MEGABYTE / count < _BRIEF_BELOW_BYTES
    writers = {kind: kind(root, f"{kind.__name__} {seed}", supply, brief=brief) for kind in CORPORA[corpus]}
    written, shares_left = 0, sum(shares)
    for share, kind in zip(shares, cycle(CORPORA[corpus])):
        # A session ends on a whole turn, so it overshoots; the later ones make up for that.
        written += writers[kind].write(round((megabytes * MEGABYTE - written) * share / shares_left))
        shares_left -= share
    return written


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--megabytes", type=click.FloatRange(0, min_open=True), default=50, help="Of log lines.")
@click.option("--seed", default=1)
@sessions_option
@corpus_option
def main(out: Path, megabytes: float, seed: int, sessions: int | None, corpus: str):
    """Write sessions into OUT, and queries.json beside it.

    \b
    Example:
      python -m benchmarks.corpus many --megabytes 300 --sessions 20000
    """
    if out.exists() and any(out.iterdir()):
        raise click.UsageError(f"{out} is not empty. Name a new folder.")
    supply = TextSupply(seed)
    if not supply.has_chinese:
        click.echo("No zh_CN gettext catalogues are installed, so the corpus is English only.", err=True)
    written = write_corpus(out, megabytes, seed, sessions, supply, corpus)
    queries = out.resolve().with_name("queries.json")
    queries.write_bytes(orjson.dumps(draw_queries(out, seed), option=orjson.OPT_INDENT_2))
    click.echo(f"Wrote {written / MEGABYTE:.1f} MB of log lines to {out}, and {queries}")


if __name__ == "__main__":
    main()
