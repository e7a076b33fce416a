"""The one way in which Hindlog writes a file: whole, or not at all."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from hindlog.errors import InputError, StorageError

TEMPORARY_FILES = ".hindlog-*.tmp"


def write_atomically(
    path: Path,
    text: str | Iterable[str],
    *,
    overwrite: bool = True,
    private: bool = False,
    last_check: Callable[[], None] | None = None,
) -> None:
    """Write UTF-8, with line ends as given and through a symlink.

    A new file is 0600. An existing one keeps its mode, unless `private` is set.
    `last_check` runs just before the new file takes the name, and may raise to prevent that.
    """
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        descriptor, temporary = tempfile.mkstemp(prefix=".hindlog-", suffix=".tmp", dir=target.parent)
        try:
            with open(descriptor, "w", encoding="utf-8", newline="") as file:
                file.writelines([text] if isinstance(text, str) else text)
                file.flush()
                os.fsync(descriptor)
            if not overwrite:  # Claims the name, even against a file that appeared meanwhile.
                target.touch(mode=0o600, exist_ok=False)
            elif target.exists() and not private:
                shutil.copymode(target, temporary)
            if last_check:
                last_check()
            os.replace(temporary, target)
        finally:
            Path(temporary).unlink(missing_ok=True)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
