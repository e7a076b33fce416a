"""Where Markdown's front matter, blocks and entries begin and end."""

import re
from collections.abc import Iterator
from itertools import pairwise

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*(?:\r?\n|\Z)", re.DOTALL)
_NOTABLE_LINE = (
    r"(?m)^(?P<opens>(?<=\n\n)(?=\S))?"
    r"(?:(?P<heading>#{1,6}[ \t])|(?P<item>(?:[-*+]|\d{1,9}[.)])[ \t])| {0,3}(?P<fence>```+|~~~+)|\S)"
)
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


def entry_starts(text: str) -> list[int]:
    """The offsets at which an entry or a section begins, outside code fences and never just after a heading.

    A quick scan of lines, since the snapshot has no time to parse every file. The text has LF line ends.
    """
    if "\n§\n" in text:
        return [found.end() for found in re.finditer("\n§\n", text)]
    starts, fence, has_body = [], "", False
    for line in re.finditer(_NOTABLE_LINE, text):
        if fence:
            fence = "" if (line["fence"] or "").startswith(fence) else fence
        elif line["opens"] is not None or line["heading"] or line["item"]:
            if has_body and line.start():
                starts.append(line.start())
            has_body, fence = not line["heading"], line["fence"] or ""
        else:
            has_body, fence = True, line["fence"] or ""
    return starts


def without_entries(text: str, tag: str) -> str:
    entries = (text[start:end] for start, end in pairwise([0, *entry_starts(text), len(text)]))
    return "".join(entry for entry in entries if tag not in entry).removesuffix("§\n").rstrip()
