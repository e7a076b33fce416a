"""Maps a system prompt's sections: captured where a record verifies against the text, otherwise inferred."""

import hashlib
import re
import sqlite3
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hindlog.sources.assembly import Assembly
from hindlog.text.placeholders import PLACEHOLDER, reveal

_UTF16 = "utf-16-le"
_NAME_LENGTH = 60
_HEADING = re.compile(r"^#{1,6} +\S", re.MULTILINE)
_PARAGRAPH = re.compile(r"\n\s*\n")


class Section(NamedTuple):
    """`offset` and `length` count UTF-16 units of the text as it was sent. `text` is masked."""

    name: str
    offset: int
    length: int
    text: str
    captured: bool


def map_sections(db: sqlite3.Connection, masked: str, records: Iterable[Assembly]) -> list[Section]:
    originals: dict[str, str] = {}
    for placeholder in set(PLACEHOLDER.findall(masked)):
        originals.update(db.execute("SELECT * FROM secrets WHERE placeholder = ?", (placeholder,)))
    prompt = _Prompt(masked, originals)
    verified = filter(prompt.verifies, records)
    best: Assembly = max(verified, key=lambda record: sum(claim.length for claim in record), default=())
    sections: list[Section] = []
    at = 0
    for offset, length, _, name in best:
        sections += prompt.guess(at, offset)
        at = offset + length
        for placeholder, original in originals.items():
            name = name.replace(original, placeholder)
        sections.append(Section(_shortened(name), offset, length, prompt.masked(offset, at), True))
    return [*sections, *prompt.guess(at, prompt.length)]


class _Prompt:
    """A text that is measured as it was sent, and handed out only masked."""

    def __init__(self, masked: str, originals: dict[str, str]) -> None:
        self._originals = originals
        self._sent = reveal(masked, originals).encode(_UTF16)
        self.length = len(self._sent) // 2
        self._hash = cache(self._hash_of)
        self._secrets: list[tuple[int, int, str]] = []
        end = read = 0
        for found in PLACEHOLDER.finditer(masked):
            start = end + self._units(masked[read : found.start()])
            end, read = start + self._units(found[0]), found.end()
            self._secrets.append((start, end, found[0]))

    def verifies(self, record: Assembly) -> bool:
        limits = [*(claim.offset for claim in record[1:]), self.length]
        return all(
            claim.offset + claim.length <= limit and self._hash(claim.offset, claim.length) == claim.hash
            for claim, limit in zip(record, limits, strict=True)
        )

    def masked(self, start: int, end: int) -> str:
        """A stretch that holds any piece of a secret gets its whole placeholder."""
        pieces = []
        for first, last, placeholder in self._secrets:
            if start < last and first < end:
                pieces += [self._slice(start, first), placeholder]
                start = last
        return "".join([*pieces, self._slice(start, end)])

    def guess(self, start: int, end: int) -> Iterator[Section]:
        """Split at blank lines up to the first heading, and from there on at headings."""
        text = self.masked(start, end)
        headings = [found.start() for found in _HEADING.finditer(text)]
        paragraphs = [found.end() for found in _PARAGRAPH.finditer(text, 0, min(headings, default=len(text)))]
        for first, last in pairwise([0, *paragraphs, *headings, len(text)]):
            piece = text[first:last]
            if piece.strip():
                body = piece.strip("\n")
                offset = start + len(piece) - len(piece.lstrip("\n"))
                name = body.strip().partition("\n")[0].lstrip("# ")
                yield Section(_shortened(name), offset, self._units(body), body, False)
            start += self._units(piece)

    def _units(self, masked: str) -> int:
        return len(reveal(masked, self._originals).encode(_UTF16)) // 2

    def _slice(self, start: int, end: int) -> str:
        return self._sent[2 * start : 2 * end].decode(_UTF16)

    def _hash_of(self, offset: int, length: int) -> str | None:
        try:
            return hashlib.sha256(self._slice(offset, offset + length).encode()).hexdigest()[:16]
        except UnicodeDecodeError:  # The claim cuts a character in two.
            return None


def _shortened(name: str) -> str:
    return name if len(name) <= _NAME_LENGTH else name[: _NAME_LENGTH - 1].rstrip() + "…"
