from typing import Any

import click

from hindlog.archive.search.hits import Hit, SearchResult
from hindlog.cli.opening import fresh_archive
from hindlog.cli.options import COUNT, json_option, session_filters
from hindlog.cli.output import badge, bold, counted, dim, print_json
from hindlog.text.terminal import inert
from hindlog.text.times import local_time
from hindlog.vocabulary import KINDS, SURFACES


# Unknown options are words, so that `hindlog search --force` looks for --force.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@click.option("--surface", type=click.Choice(SURFACES), multiple=True, help="Only hits with this label.")
@click.option("--kind", type=click.Choice(KINDS), multiple=True, help="Only this kind of part.")
@click.option("--session", metavar="ID", help="Only this session.")
@session_filters
@click.option("--not", "without", metavar="WORD", multiple=True, help="Leave out texts that hold this word.")
@click.option("--regex", is_flag=True, help="Scan the stored text for a regular expression, for up to 5 s.")
@click.option("--by-session", is_flag=True, help="Give each session's best hit.")
@click.option("--limit", type=COUNT, default=10, show_default=True, metavar="N", help="How many hits.")
@click.option("--offset", type=COUNT, default=0, metavar="N", help="Skip this many, for the next page.")
@json_option
def search(query: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find passages, each labelled current, shadowed or log-only.

    Type words or a whole question. Only "quotes" (exact text), OR and a trailing * have a meaning.

    \b
    Example:
      hindlog search connection pool --surface shadowed
    """
    with fresh_archive() as archive:
        result = archive.search(" ".join(query), **options)
    if as_json:
        print_json(result)
    else:
        print_result(result)


def print_result(result: SearchResult) -> None:
    blocks = [_describe(hit) for hit in result.hits] or ["No hits."]
    click.echo("\n\n".join([*blocks, *([inert(result.note)] if result.note else [])]))


def _describe(hit: Hit) -> str:
    facts = f"{local_time(hit.time)}  {hit.kind}{'  (some of the words)' if hit.partial else ''}"
    passage, at = "", 0
    for start, end in hit.highlights:
        passage += inert(hit.snippet[at:start]) + click.style(
            inert(hit.snippet[start:end]), fg="red", bold=True
        )
        at = end
    lines = [
        f"{badge(hit.surface)} {inert(hit.ref)}  {bold(hit.title)}  {dim(facts)}",
        passage + inert(hit.snippet[at:]),
    ]
    remarks = [_fate(hit)] if hit.reason else []
    if hit.copies > 1:
        remarks.append(f"also in {counted(hit.copies - 1, 'other place')}")
    return "\n  ".join([*lines, *([dim("; ".join(remarks))] if remarks else [])])


def _fate(hit: Hit) -> str:
    fate = str(hit.reason)
    if hit.replaced_by is not None:
        fate += f", replaced by {hit.name}:{hit.replaced_by}"
    if hit.summary not in (None, hit.replaced_by):
        fate += f"; the summary now in context is {hit.name}:{hit.summary}"
    return fate
