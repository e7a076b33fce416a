"""Real code and prose from this machine, recombined so that few texts repeat.

Code and English come from the Python installation and the system's headers and documentation.
Chinese comes from zh_CN gettext catalogues, which Debian's `git`, `bash` and `coreutils` carry.
The same seed gives the same text wherever the same files are installed.
"""

import gettext
import os
import random
import re
import sysconfig
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from pathlib import Path

STANDARD_LIBRARY = Path(sysconfig.get_path("stdlib"))
TEXT_FOLDERS = (
    STANDARD_LIBRARY,
    Path(sysconfig.get_path("purelib")),
    Path("/usr/include"),
    Path("/usr/lib/python3"),
    *(Path("/usr/share", name) for name in ("doc", "javascript", "nodejs", "perl", "vim")),
)
CHINESE_CATALOGUES = Path("/usr/share/locale/zh_CN/LC_MESSAGES")

CODE_SUFFIXES = (".py", ".js", ".ts", ".h", ".pm")
PROSE_SUFFIXES = (".md", ".rst", ".txt", ".pod")
FILE_BYTES = range(2_000, 300_000)  # larger files are mostly generated tables

_SENTENCE = re.compile(r"\b[A-Z][a-z]*(?:,?\s{1,12}[A-Za-z][\w'-]*){5,40}[.?](?=\s)")
_CHINESE_CLAUSE = re.compile(r"[一-鿿][一-鿿、A-Za-z ]{4,}[一-鿿]")


class TextSupply:
    def __init__(self, seed: int, folders: Sequence[Path] = TEXT_FOLDERS, sentences: int = 100_000):
        self._random = random.Random(seed)
        self._sentences_wanted = sentences
        sizes = dict(_text_files(folders))
        self._files = sorted(sizes)
        self._code_files = [path for path in self._files if path.endswith(CODE_SUFFIXES)]
        self._code_weights = list(accumulate(sizes[path] for path in self._code_files))

    @property
    def has_chinese(self) -> bool:
        return bool(self._chinese_clauses)

    def code(self, characters: int) -> tuple[str, str]:
        """A file's name and a run of its lines, continued from other files when it is too short."""
        path, text = self._code_window(characters)
        while len(text) < characters // 2:
            text += "\n" + self._code_window(characters - len(text))[1]
        return "/".join(Path(path).parts[-2:]), text

    def prose(self, characters: int, *, chinese: bool = False) -> str:
        """Whole sentences. Chinese ones take about as many bytes as English ones would."""
        sentence = self._chinese_sentence if chinese and self.has_chinese else self._english_sentence
        text, size = [], 0
        while size < characters:
            text.append(sentence())
            size += len(text[-1].encode())
        return "".join(text).strip()

    def _code_window(self, characters: int) -> tuple[str, str]:
        [path] = self._random.choices(self._code_files, cum_weights=self._code_weights)
        text = _read(path)
        start = text.rfind("\n", 0, self._random.randrange(max(len(text) - characters, 1))) + 1
        window = text[start : start + characters]
        return path, window.rpartition("\n")[0] or window

    def _english_sentence(self) -> str:
        return self._random.choice(self._english_sentences) + self._random.choice(("\n\n", *" " * 5))

    def _chinese_sentence(self) -> str:
        return "，".join(self._random.choices(self._chinese_clauses, k=self._random.randint(2, 4))) + "。"

    @cached_property
    def _english_sentences(self) -> list[str]:
        # Distinct sentences only: otherwise licence headers would be the most common speech.
        sentences: dict[str, None] = {}
        for path in self._random.sample(self._files, len(self._files)):
            sentences.update((" ".join(found.split()), None) for found in _SENTENCE.findall(_read(path)))
            if len(sentences) >= self._sentences_wanted:
                break
        return list(sentences)

    @cached_property
    def _chinese_clauses(self) -> list[str]:
        clauses: set[str] = set()
        for path in CHINESE_CATALOGUES.glob("*.mo"):
            if not path.name.startswith("iso"):  # lists of countries and languages, not prose
                clauses.update(_CHINESE_CLAUSE.findall("\n".join(_translations(path))))
        return sorted(clauses)


def _text_files(folders: Sequence[Path]) -> Iterator[tuple[str, int]]:
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                path = os.path.join(parent, name)
                if name.endswith(CODE_SUFFIXES + PROSE_SUFFIXES) and os.access(path, os.R_OK):
                    size = os.path.getsize(path)
                    if size in FILE_BYTES:
                        yield path, size


def _read(path: str) -> str:
    return Path(path).read_text(encoding="utf-8", errors="ignore")


def _translations(path: Path) -> list[str]:
    try:
        with path.open("rb") as file:
            return list(gettext.GNUTranslations(file)._catalog.values())  # gettext has no public listing
    except (OSError, ValueError, LookupError):
        return []
