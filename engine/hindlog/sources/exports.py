"""Opens a log inside a zip file, such as DSH's export."""

import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from hindlog.sources.frames import EXPANSION_LIMIT, expands_too_far


@contextmanager
def open_member(path: str, name: str) -> Iterator[BinaryIO]:
    """A nameless copy, since readers seek and a zip member can only be read from its start."""
    with tempfile.TemporaryFile() as copy:
        try:
            with zipfile.ZipFile(path) as export:
                member = export.getinfo(name)
                if expands_too_far(member.compress_size, member.file_size):
                    raise OSError(f"it expands past the limit ({EXPANSION_LIMIT})")
                with export.open(member) as source:
                    shutil.copyfileobj(source, copy)
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, KeyError, RuntimeError) as error:
            raise OSError(f"the zip file is damaged or encrypted ({error})") from error
        copy.flush()
        yield copy
