"""A text as the words that carry its meaning, in their order."""

import re
from functools import cached_property, lru_cache
from itertools import pairwise

from hindlog.memory.audit import lexicon
from hindlog.memory.audit.lexicon import NOT
from hindlog.text.stopwords import ENGLISH_STOPWORDS
from hindlog.text.tokens import composed, fold

Words = tuple[str, ...]

_NUMERALS = "零一二两三四五六七八九十百千万亿半"
_KNOWN = (
    *(lexicon.NEGATIONS | lexicon.FALSE_NEGATIONS | lexicon.VERBS | lexicon.PLACES),
    *lexicon.SYNONYMS,
    *(word for pair in lexicon.OPPOSITES for word in pair),
)
_CHINESE_WORDS = sorted(
    {word for word in _KNOWN if not word.isascii() and word[1:]}, key=lambda w: (-len(w), w)
)
_LETTER = r"[^\W\u2e80-\ud7ff]"
_ASCII_WORD = r"[-+~./$]{0,3}\w+(?:(?:[-./:@'\\]+|,(?=\d{3}\b))\w+)*[+#%]*|[<>=!]=|[<>=*|&]+|:"
_PLAIN_TOKEN = re.compile(_ASCII_WORD, re.ASCII)
_TOKEN = re.compile(
    _ASCII_WORD.replace(r"\w", _LETTER)
    + f"|{'|'.join(_CHINESE_WORDS)}|[{_NUMERALS}]+|[\\w€£¥≤≥≠\u2600-\u27bf\U0001f000-\U0001faff]"
)
_CLAUSE_END = re.compile(
    r"(?<=[.!?;,])\s+|(?<=[。！？；，])|\n|(?<=[^\x00-\x7f][,;])"
    r"| (?=but |and (?:\w+ ){0,2}(?:not?|never|\w+n't) )"
)
_NON_ASCII = re.compile(r"[^\x00-\x7f]+")
_PROSE_WORD = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_VALUE = re.compile(rf"[\d_./@$\\]|^[-+~]|^(?!一$)[{_NUMERALS}]+$")
_ENDING = re.compile(r"(?<=...)(?:(?<![su])s|ed|ing)$")


def _stem(word: str) -> str:
    stem = _ENDING.sub("", word)
    if len(stem) > 3:
        stem = re.sub(r"([^sl])\1$", r"\1", stem.removesuffix("e"))
    return stem[:-1] + "i" if len(stem) > 3 and stem.endswith("y") else stem


_SYNONYMS = {_stem(word): _stem(first) for word, first in lexicon.SYNONYMS.items()}


@lru_cache(maxsize=1 << 16)
def canonical(token: str) -> str:
    """Empty for a filler. Flags, paths and identifiers keep their case: `-v` is not `-V`."""
    if not _PROSE_WORD.fullmatch(token):
        return "" if token == ":" else token
    word = token.lower().removesuffix("'s")
    if word in lexicon.NEGATIONS or word.endswith("n't"):
        return NOT
    return "" if word in lexicon.FILLERS else _SYNONYMS.get(stem := _stem(word), stem)


_WEAK = frozenset(map(canonical, ENGLISH_STOPWORDS | {"user", "是", "为", "在"})) - {NOT}
VERBS = frozenset(map(canonical, lexicon.VERBS)) - {""}
PLACES = frozenset(map(canonical, lexicon.PLACES))


@lru_cache(maxsize=1 << 16)
def is_value(word: str) -> bool:
    """A number, path, flag or identifier."""
    return bool(_VALUE.search(word))


def is_chinese(word: str) -> bool:
    return word >= "\u2e80"


def tokens_of(text: str) -> list[str]:
    if text.isascii():
        return _PLAIN_TOKEN.findall(text)
    return _TOKEN.findall(_NON_ASCII.sub(lambda run: fold(run[0]), composed(text)))


def words_of(text: str) -> Words:
    return tuple(filter(None, map(canonical, tokens_of(text))))


def facts_of(words: Words) -> frozenset[str]:
    return frozenset(words) - _WEAK


def terms_of(words: Words) -> frozenset[str]:
    """What tells topics apart: words, and for Chinese neighbouring pairs."""
    facts = facts_of(words) - {NOT}
    if not is_chinese(max(facts, default="")):
        return facts
    pairs = {a + b for a, b in pairwise(w for w in words if w != NOT) if is_chinese(a) and is_chinese(b)}
    return frozenset({word for word in facts if word[1:] or not is_chinese(word) or not pairs} | pairs)


def likeness(a: frozenset[str], b: frozenset[str]) -> float:
    return 2 * len(a & b) / (len(a) + len(b) or 1)


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokens_of(text)
        self.words: Words = tuple(filter(None, map(canonical, self.tokens)))
        self.facts = facts_of(self.words)
        self.terms = terms_of(self.words)

    @cached_property
    def clauses(self) -> list[tuple[str, Words]]:
        """Each as it was written, and its words."""
        pieces = (piece.strip() for piece in _CLAUSE_END.split(self.text))
        return [(piece, words) for piece in pieces if (words := words_of(piece))]

    @cached_property
    def subject_length(self) -> int | None:
        """How many words stand before the first verb, if there is one that we know."""
        count = 0
        for token in self.tokens:
            if token in lexicon.COPULAS or (word := canonical(token)) in VERBS:
                return count
            count += bool(word)
        return None

    @cached_property
    def tells_of_change(self) -> bool:
        return bool(lexicon.CHANGE.search(self.text))
