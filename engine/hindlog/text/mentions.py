"""Tells whether some texts still say a thing, whatever its case, width, punctuation and spacing."""

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from hindlog.text.facts import Fact, file_facts
from hindlog.text.tokens import RUN_END, fold, spaced, without_controls

Words = tuple[bytes, ...]

_WORD = re.compile(rb"[a-z0-9\x80-\xff]+(?:_+[a-z0-9\x80-\xff]+)*")


def words_of(text: str) -> Words:
    return tuple(_WORD.findall(spaced(without_controls(text)).replace(RUN_END.encode(), b" ").lower()))


def _steps(path: str) -> list[str]:
    return [step for step in re.split(r"[\\/]", fold(path)) if step not in ("", ".")]


class Mentions:
    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(texts)
        words = words_of(self._text)
        self._words, self._pairs = set(words), set(pairwise(words))
        self._joined = b" %b " % b" ".join(words)
        self._phrases: dict[Words, bool] = {}

    def hold(self, fact: Fact, words: Words) -> bool:
        return self._hold_words(words) or (fact.kind == "file" and self._hold_end_of(fact.text, words))

    def _hold_words(self, words: Words) -> bool:
        if not self._words.issuperset(words) or not self._pairs.issuperset(pairwise(words)):
            return False
        if len(words) > 2 and words not in self._phrases:  # Few get this far, so few cost a scan.
            self._phrases[words] = b" %b " % b" ".join(words) in self._joined
        return self._phrases.get(words, True)

    def _hold_end_of(self, path: str, words: Words) -> bool:
        """`main.py` keeps `src/main.py` in mind, but `tests/main.py` does not."""
        if not self._hold_words(words[-1:]):
            return False
        steps = _steps(path)
        return any(tuple(steps[start:]) in self._paths for start in range(len(steps)))

    @cached_property
    def _paths(self) -> set[tuple[str, ...]]:
        return {tuple(_steps(fact.text)) for fact in file_facts(self._text)}
