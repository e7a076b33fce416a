"""What the index is given for a text.

FTS5's `ascii` tokenizer does no more than split at ASCII punctuation and lower the case. All else
happens here, so that the index, the query parser and the highlighter agree on what a word is.
"""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import islice
from os.path import dirname, join

# A contentless index can only delete with the very tokens that it was given.
INDEX_VERSION = f"2/{unicodedata.unidata_version}"

# Ends each run of unspaced script, so that no phrase matches across a full stop.
RUN_END = "¦"

_UNSPACED_RANGES = (
    (0x0E00, 0x0EFF),  # Thai, Lao
    (0x1000, 0x109F),  # Myanmar
    (0x1780, 0x17FF),  # Khmer
    (0x2E80, 0x9FFF),  # kana, Bopomofo, Han
    (0xAC00, 0xD7FF),  # Hangul
    (0xF900, 0xFAFF),
    (0x20000, 0x3FFFF),
)
_EMOJI_RANGES = ((0x2300, 0x23FF), (0x2600, 0x27BF), (0x2B00, 0x2BFF), (0x1F000, 0x1FAFF))
_TYPOGRAPHIC = dict(zip("‘’“”–—‐−ıłøđ", "''\"\"----ilod", strict=True))
_NON_ASCII_RUN = re.compile(r"([^\x00-\x7f]+)")
_SHORT_TEXT = 4000
_SLICE_CHARACTERS = 1 << 17
_SLICE = rf"(?s).{{1,{_SLICE_CHARACTERS}}}[^\x00-\x7f]*"  # It never ends within a run.
_ESCAPE_SEQUENCE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
_CAMEL_PIECE = re.compile(r"[A-Z]+(?![a-z]{2})[a-z]?[0-9]*|[A-Z]?[a-z0-9]+")
_LONGEST_IDENTIFIER = 48
_MOST_IDENTIFIERS = 100_000  # Of one text, split into pieces. The index holds all its new tokens in memory.

_LETTER_CLASSES = bytes(
    ord("A" if chr(byte).isupper() else "a" if chr(byte).isalnum() else " ") if byte < 128 else ord(" ")
    for byte in range(256)
)
_AFTER_ESCAPE = re.compile(rb"\\[nt]([A-Za-z0-9\x80-\xff]{2,48})")
_CAMEL_JOINT = re.compile(rb"A(?:(?<=aA)|(?<=AA)(?=aa))[aA]*")


def is_unspaced(character: str) -> bool:
    """Whether this is a letter of a script that puts no spaces between words."""
    return _within(character, _UNSPACED_RANGES) and is_word_character(character)


def is_emoji(character: str) -> bool:
    return _within(character, _EMOJI_RANGES)


def is_word_character(character: str) -> bool:
    return unicodedata.category(character)[0] in "LNM"


def _within(character: str, ranges: tuple[tuple[int, int], ...]) -> bool:
    code = ord(character)
    return code > 0xDFF and any(first <= code <= last for first, last in ranges)


@cache
def _han_variants() -> list[str]:
    with open(join(dirname(__file__), "han_variants.txt"), encoding="utf-8") as file:
        return file.read().splitlines()[1:]


def _fold_character(character: str) -> str:
    folded = []
    for piece in unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", character).casefold()):
        if piece >= "\u3400":
            traditional, simplified = _han_variants()
            if (index := traditional.find(piece)) >= 0:
                piece = simplified[index]
        is_accent = "\u0300" <= piece <= "\u036f" or "\ufe00" <= piece <= "\ufe0f"
        if not is_accent and (piece == "\u200b" or unicodedata.category(piece) != "Cf"):
            folded.append(_TYPOGRAPHIC.get(piece, piece))
    return unicodedata.normalize("NFC", "".join(folded))


def _space_character(character: str) -> str:
    return "".join(
        f"\x01{piece}\x02"
        if is_unspaced(piece)
        else f" {piece} "
        if is_emoji(piece)
        else piece
        if is_word_character(piece)
        else " "
        for piece in _fold_character(character)
    )


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        folded = self[code] = _fold_character(chr(code))
        return folded


class _Spaced(dict[int, str]):
    def __missing__(self, code: int) -> str:
        spaced = self[code] = _space_character(chr(code))
        return spaced


_FOLDED, _SPACED = _Folded({0: "\0"}), _Spaced({0: "\0"})


def composed(text: str) -> str:
    """NFC. That sorts a row of accents in quadratic time, so a long row is broken up, as Unicode advises."""
    if len(text) > _SHORT_TEXT:
        text = re.sub(r"[^\w\x00-\x7f]{200}", "\\g<0>\u034f", text)
    return unicodedata.normalize("NFC", text)


def _translate_non_ascii(text: str, table: dict[int, str]) -> str:
    if len(text) <= _SLICE_CHARACTERS:
        return _translate_slice(text, table)
    # Each run becomes an object, which can take fifty times the memory of its text.
    return "".join(_translate_slice(found[0], table) for found in re.finditer(_SLICE, text))


def _translate_slice(text: str, table: dict[int, str]) -> str:
    if text.isascii():
        return text
    pieces = _NON_ASCII_RUN.split(text)
    pieces[1::2] = composed("\0".join(pieces[1::2])).translate(table).split("\0")
    return "".join(pieces)


def fold(text: str) -> str:
    """Remove the differences that a search ignores: case, accents, width and Traditional forms."""
    if text.isascii():
        return text.lower()
    # Only ASCII is left to lower, which bytes do many times as fast.
    return _translate_non_ascii(text, _FOLDED).encode(errors="replace").lower().decode()


def without_controls(text: str) -> str:
    """Drop colour codes and NULs, which tools leave in the middle of words."""
    return _ESCAPE_SEQUENCE.sub("", text).replace("\0", "") if "\x1b" in text or "\0" in text else text


def camel_pieces(word: str) -> list[str]:
    return _CAMEL_PIECE.findall(word) if word.isascii() and len(word) <= _LONGEST_IDENTIFIER else []


def spaced(text: str) -> bytes:
    """The text as UTF-8 in which ASCII punctuation or a space stands between every two tokens."""
    if text.isascii():
        return text.encode()
    marked = _translate_non_ascii(text, _SPACED).encode()
    return marked.replace(b"\x02\x01", b" ").replace(b"\x02", f" {RUN_END} ".encode())


def index_tokens(text: str) -> bytes:
    """The spaced text, then the words that are hidden inside others."""
    tokens = spaced(without_controls(text))
    classes = tokens.translate(_LETTER_CLASSES)
    word_before = classes.rfind
    words = {
        tokens[start:end]: None
        for joint, end in map(re.Match.span, _CAMEL_JOINT.finditer(classes))
        if end - (start := word_before(32, 0, joint) + 1) <= _LONGEST_IDENTIFIER
    }
    extras = list(map(_camel_tokens, islice(words, _MOST_IDENTIFIERS)))
    if b"\\" in tokens:  # In JSON that a tool printed, a line's first word is joined to the `n` of `\n`.
        extras += dict.fromkeys(_AFTER_ESCAPE.findall(tokens))
    return b" ".join([tokens, *extras]) if extras else tokens


@lru_cache(maxsize=1 << 16)
def _camel_tokens(word: bytes) -> bytes:
    """`getOrderTotal` gives `get Order Total OrderTotal`."""
    pieces = camel_pieces(word.decode())
    tails = ["".join(pieces[start:]) for start in range(1, len(pieces) - 1)] if len(pieces) < 7 else []
    return " ".join(pieces + tails).encode()
