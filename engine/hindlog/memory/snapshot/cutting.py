"""Shortens one note to a number of bytes."""

import re
from bisect import bisect_left, bisect_right
from functools import cached_property

from hindlog.markdown import entry_starts

# If not even one entry fits: at a line's end, else a sentence's, else a word's.
_LESSER_BREAKS = (r"\n", r"[.!?]\s|[。！？；]", r"\s")


class Body:
    def __init__(self, text: str) -> None:
        self.text = text
        self._encoded = text.encode()
        self.size = len(self._encoded)

    def within(self, limit: int, keep_end: bool) -> str:
        if self.size <= limit:
            return self.text
        return self._end(limit) if keep_end else self._start(limit)

    @cached_property
    def _starts(self) -> list[int]:
        return entry_starts(self.text)

    def _start(self, limit: int) -> str:
        room = self._encoded[:limit].decode(errors="ignore")
        # What separates two entries need not fit.
        reach = re.compile(r"\n*\n§\n|\n*").match(self.text, len(room))
        if index := bisect_right(self._starts, reach.end() if reach else len(room)):
            return self.text[: self._starts[index - 1]].removesuffix("§\n").rstrip()
        for pattern in _LESSER_BREAKS:
            if (ends := [found.end() for found in re.finditer(pattern, room)]) and ends[-1] > len(room) // 2:
                return room[: ends[-1]].rstrip()
        return room

    def _end(self, limit: int) -> str:
        room = self._encoded[self.size - limit :].decode(errors="ignore")
        if (index := bisect_left(self._starts, len(self.text) - len(room))) < len(self._starts):
            return self.text[self._starts[index] :]
        for pattern in _LESSER_BREAKS:
            if (found := re.search(pattern, room)) and found.end() < len(room) // 2:
                return room[found.end() :].lstrip()
        return room
