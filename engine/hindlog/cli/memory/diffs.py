"""A proposal as coloured lines. No text of an entry can steer the terminal."""

import re
from collections.abc import Iterator

import click

from hindlog.cli.output import bold, dim
from hindlog.memory.diffs import Span
from hindlog.memory.review import Change, Review
from hindlog.text.terminal import inert, inert_line
from hindlog.text.times import local_time

_SIDES = {"removed": ("-", "red"), "added": ("+", "green")}


def visible(text: str) -> str:
    """An escape sequence is spelt out, not left out: an agent would read what it holds."""
    return inert(re.sub(r"[\x1b\x80-\x9f]", "␛", text))


def review_lines(review: Review) -> Iterator[str]:
    yield bold(f"{review.id} [{review.status}] {review.summary}")
    yield dim(f"From {review.source}, {local_time(review.created)}")
    if review.reason:
        yield f"Reason: {inert_line(review.reason)}"
    if review.error:
        yield _warning(review.error)
    if review.slim:
        yield "Its texts are no longer kept. `hindlog memory history --removed` finds what it took out."
    for change in review.ops:
        yield ""
        project = f" of {change.project}" if change.project else ""
        yield bold(f"{change.op} {change.entry_id} in {change.target}{project}")
        yield dim(change.file + (f", under {change.heading}" if change.heading else ""))
        if not review.slim:
            yield from _change_lines(change)


def _change_lines(change: Change) -> Iterator[str]:
    yield from _diff_lines(change.diff)
    for each in change.survivors:
        yield dim(f"Stays: {each.entry_id} in {each.target}")
        yield from (f"= {line}" for line in visible(each.text).split("\n"))
    label = "Left only in the archive" if change.op == "archive" else "Drops the fact"
    yield from (_warning(f"{label}: {fact}") for fact in change.dropped_facts)
    yield from (_warning(f"Drops the tag: {tag}") for tag in change.dropped_tags)
    yield from (_warning(f"Newly limited to: {limit}") for limit in change.new_limits)
    if change.found is not None:
        yield _warning("The entry has changed since:" if change.found else "The entry is gone.")
        yield from _diff_lines(change.found_diff)


def _warning(text: str) -> str:
    return click.style(f"! {inert_line(visible(text))}", fg="yellow")


def _diff_lines(spans: list[Span]) -> Iterator[str]:
    """The old text and then the new, each whole, so that they read well without colour too."""
    has_both = any(span.kind == "same" for span in spans)
    for kind, (sign, colour) in _SIDES.items():
        pieces = (
            "\n".join(
                click.style(line, fg=colour, reverse=has_both and span.kind == kind)
                for line in visible(span.text).split("\n")
            )
            for span in spans
            if span.kind in (kind, "same")
        )
        if text := "".join(pieces):
            yield from (f"{click.style(sign, fg=colour)} {line}" for line in text.split("\n"))
