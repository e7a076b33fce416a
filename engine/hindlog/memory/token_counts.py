"""Token counts: by tiktoken once the user has installed a vocabulary, and estimates until then."""

import json
from base64 import b64decode
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from hindlog.errors import InputError, StorageError
from hindlog.files import write_atomically
from hindlog.text.token_estimate import estimate_tokens

if TYPE_CHECKING:
    from tiktoken import Encoding

VOCABULARY_FILE = "vocabulary.tiktoken"
CACHE_FILE = "token-counts.json"
_MOST_CACHED = 2000
_SLICE = 32_000  # tiktoken panics on a very long run of one character.
# How text is split before merging. tiktoken offers these only through loaders that download.
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD, _CLITIC = r"[^\r\n\p{L}\p{N}]?", r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_REST = r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n%s]*|\s*[\r\n]+|\s+(?!\S)|\s+"
_O200K = f"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}?|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}?|{_REST % '/'}"
_CL100K = rf"{_CLITIC}|{_LEAD}\p{{L}}+|{_REST % ''}"
_CL100K_SIZE = 100_256


class TokenCounter:
    """Never downloads. A vocabulary is slow to load, so counts are kept by the hash of their text.

    A damaged vocabulary gives estimates, and is named in `problem`.
    """

    def __init__(self, home: Path, read_only: bool = False) -> None:
        self.path = home / VOCABULARY_FILE
        self.estimated = not self.path.is_file()
        self.problem: str | None = None
        self._cache, self._read_only = home / CACHE_FILE, read_only

    def count(self, text: str) -> int:
        return self.count_all([text])[0]

    def count_all(self, texts: Sequence[str]) -> list[int]:
        if not self.estimated:
            try:
                return self._exact(texts)
            except (InputError, OSError) as error:
                self.estimated, self.problem = True, str(error)
        return [estimate_tokens(text) for text in texts]

    def _exact(self, texts: Sequence[str]) -> list[int]:
        stat = self.path.stat()
        version = f"{stat.st_size} {stat.st_mtime_ns}"
        known: dict[str, int] = {}
        with suppress(OSError, ValueError, AttributeError, TypeError):
            known = {key: int(count) for key, count in json.loads(self._cache.read_bytes()).items()}
        keys = [sha256(f"{version}\0{text}".encode(errors="replace")).hexdigest()[:24] for text in texts]
        if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            encode = _encoding(self.path, version).encode_ordinary
            for key, text in new.items():
                known[key] = sum(len(encode(text[at : at + _SLICE])) for at in range(0, len(text), _SLICE))
            if not self._read_only:
                with suppress(StorageError):
                    write_atomically(self._cache, json.dumps(dict(list(known.items())[-_MOST_CACHED:])))
        return [known[key] for key in keys]


def parse_vocabulary(data: bytes, name: object) -> dict[bytes, int]:
    """Stricter than tiktoken, which panics on a missing byte or a repeated rank."""
    try:
        lines = filter(None, map(str.split, data.decode("utf-8-sig").splitlines()))
        ranks = {b64decode(token, validate=True): int(rank) for token, rank in lines}
    except ValueError as error:
        raise InputError(f"{name} is no tiktoken vocabulary: a line is not `BASE64 RANK`.") from error
    if any(bytes([byte]) not in ranks for byte in range(256)):
        raise InputError(f"{name} is no complete tiktoken vocabulary: it lacks some of the 256 bytes.")
    if len({rank for rank in ranks.values() if 0 <= rank < 2**31}) < len(ranks):
        raise InputError(f"{name} is no tiktoken vocabulary: a rank is repeated or out of range.")
    return ranks


@lru_cache(maxsize=1)
def _encoding(path: Path, version: str) -> "Encoding":
    from tiktoken import Encoding

    ranks = parse_vocabulary(path.read_bytes(), path)
    pattern = _CL100K if len(ranks) == _CL100K_SIZE else _O200K
    return Encoding(version, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
