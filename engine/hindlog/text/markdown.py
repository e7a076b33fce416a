"""Cuts Markdown into its top-level blocks without losing a byte."""

import re
from collections.abc import Iterator
from itertools import pairwise

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_KINDS = {"heading_open": "heading", "list_item_open": "item", "hr": "hr"}


def split_front_matter(text: str) -> tuple[str, str]:
    """A document that only opens with a horizontal rule has none: the next line must be a key."""
    found = _FRONT_MATTER.match(text)
    return (found[0], text[found.end() :]) if found else ("", text)


def markdown_blocks(text: str) -> Iterator[tuple[str, str]]:
    """Kinds: `front-matter`, `heading`, `item`, `hr`, `prose` and `blank`. Joined, they are the text."""
    front_matter, text = split_front_matter(text)
    if front_matter:
        yield "front-matter", front_matter
    if not text:
        return
    from markdown_it import MarkdownIt

    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    starts = {0: "prose"}
    for token in MarkdownIt().disable("inline").parse(text):
        if token.map and token.level == (token.type == "list_item_open"):
            starts[token.map[0]] = _KINDS.get(token.type, "prose")
    for start, stop in pairwise([*sorted(starts), len(lines)]):
        end = stop
        while end > start and not lines[end - 1].strip():
            end -= 1
        if end > start:
            yield starts[start], "".join(lines[start:end])
        if stop > end:
            yield "blank", "".join(lines[end:stop])
