"""Memory files and their entries, whichever agent keeps them."""

import re
from pathlib import Path
from typing import NamedTuple

from hindlog.vocabulary import DSH_ONLY

LIVE, ARCHIVE, LOG = "live", "archive", "log"

_HEAD_TAG = re.compile(
    r"\[(?:id:[0-9a-f]{8}|(?:\d{4}-\d\d-\d\d ?)?(?:\d\d:\d\d)?(?<=\d)|git [^\]\n]*|branch:[^\]\n]*|dsh-only"
    r"|summary:[^\]]*)\]\s*"
)
_DATE = re.compile(r"\[(\d{4}-\d\d-\d\d)")
_BRANCH_NAMES = r"(?>(?!\[branch:)[^\]\n])*+"  # Stopping at the next opening keeps a search linear.
_BRANCHES = re.compile(rf"\[branch:({_BRANCH_NAMES})\]")
_LIST_MARKER = re.compile(r"(?:[-*+]|\d{1,9}[.)])\s+")


class MemoryFile(NamedTuple):
    store: str  # `evolve` or `claude`
    target: str
    role: str
    path: Path
    project: str | None = None  # Its folder if that is known, else the store's name for it. None is global.
    archive: Path | None = None  # Where this file's archived entries go.
    locks: tuple[Path, ...] = ()  # Evolve's, in the order in which to take them.

    @property
    def is_markdown(self) -> bool:
        return self.store == "claude" and self.role == LIVE


class Entry(NamedTuple):
    id: str  # Stays the same for as long as the entry's text does, and its heading.
    file: MemoryFile
    position: int
    text: str  # The whole entry, with LF line ends.
    pieces: range  # Its place in the file's `Document`.
    heading: str = ""  # In Markdown, those above it. The same line can mean another thing under another.

    @property
    def body(self) -> str:
        """The text without its head tags or list marker."""
        body = split_head(self.text)[1]
        marker = _LIST_MARKER.match(body) if self.file.store == "claude" else None
        return body[marker.end() :] if marker else body

    @property
    def date(self) -> str | None:
        dates = (_DATE.match(tag) for tag in split_head(self.text)[0])
        return next((found[1] for found in dates if found), None)

    @property
    def branches(self) -> frozenset[str]:
        """The branches that it is limited to; none means all."""
        return frozenset(name.strip() for names in _BRANCHES.findall(self.text) for name in names.split(","))

    @property
    def dsh_only(self) -> bool:
        return DSH_ONLY in self.text


def split_head(text: str) -> tuple[list[str], str]:
    """The head tags, which evolve writes in more than one order, and the body."""
    tags, at = [], 0
    while found := _HEAD_TAG.match(text, at):
        tags.append(found[0].rstrip())
        at = found.end()
    return tags, text[at:]


def limiting_tags(text: str) -> list[str]:
    """The tags that keep an entry from some readers. They take effect wherever they stand."""
    return re.findall(rf"\[branch:{_BRANCH_NAMES}\]|\[dsh-only\]", text)


def replacement_text(entry: Entry, content: str, today: str) -> str:
    """What `replace` writes: today's date, the old id and limits unless the content sets its own."""
    if entry.file.is_markdown:
        marker = _LIST_MARKER.match(entry.text)
        if not marker or _LIST_MARKER.match(content):
            return content
        return marker[0] + re.sub(r"\n(?=[^\n])", "\n" + " " * len(marker[0]), content)
    tags, body = split_head(content)
    stamp = next((tag for tag in tags if _DATE.match(tag)), f"[{today}]")
    identity = [tag for tag in split_head(entry.text)[0] if tag.startswith("[id:")]
    limits = {tag[:4]: tag for tag in limiting_tags(f"{entry.text}\n{content}") if tag not in body}
    if _BRANCHES.search(body):
        limits.pop("[bra", None)
    summary = "".join(f"{tag}\n" for tag in tags if tag.startswith("[summary:"))
    return " ".join([*identity, stamp, *sorted(limits.values()), summary + body])
