"""Installs the vocabulary with which tokens are counted."""

from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from hindlog.errors import InputError, NetworkError
from hindlog.files import write_atomically
from hindlog.memory.token_counts import CACHE_FILE, VOCABULARY_FILE, parse_vocabulary
from hindlog.paths import create_private

# o200k_base, with the checksum that tiktoken pins.
URL = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_MOST_BYTES = 32 << 20


class Vocabulary(NamedTuple):
    path: str
    size: int  # In tokens.


def installed(home: Path) -> Vocabulary | None:
    path = home / VOCABULARY_FILE
    return Vocabulary(str(path), len(parse_vocabulary(_read(path), path))) if path.exists() else None


def fetch(home: Path, seconds: float) -> None:
    """Does nothing if that vocabulary is already there."""
    from hindlog.memory.http import request

    path = home / VOCABULARY_FILE
    if path.is_file() and sha256(path.read_bytes()).hexdigest() == SHA256:
        return
    data = request("GET", URL, seconds=seconds, most_bytes=_MOST_BYTES)
    if sha256(data).hexdigest() != SHA256:
        raise NetworkError("The download does not match its checksum, so it was not kept.")
    _install(home, data, URL)


def copy_from(home: Path, source: Path) -> None:
    _install(home, _read(source), source)


def remove(home: Path) -> None:
    for name in (VOCABULARY_FILE, CACHE_FILE):
        (home / name).unlink(missing_ok=True)


def _read(path: Path) -> bytes:
    if not path.is_file() or path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is no ordinary file of at most {_MOST_BYTES >> 20} MB.")
    return path.read_bytes()


def _install(home: Path, data: bytes, name: object) -> None:
    parse_vocabulary(data, name)
    create_private(home / CACHE_FILE)  # And with it the home folder.
    write_atomically(home / VOCABULARY_FILE, data.decode())
    (home / CACHE_FILE).unlink(missing_ok=True)
