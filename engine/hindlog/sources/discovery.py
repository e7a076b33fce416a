"""Finds logs by their names, without opening them. Every search runs this, so it imports no reader."""

import os
import re
import stat
from collections.abc import Container
from typing import NamedTuple

from hindlog.paths import agent_home

LOOKED_FOR = "DSH logs (session.jsonl, session.v4.jsonl.zstd and the like)"
_DSH_NAME = re.compile(r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?")
_NEVER_ENTERED = frozenset({".git", ".venv", "node_modules", "__pycache__"})


class LogFile(NamedTuple):
    path: str
    size: int
    modified: int
    signature: str  # Differs whenever the content may have changed.


class Findings:
    """The logs under some roots, with the modification times of the folders that were listed."""

    def __init__(self) -> None:
        self.logs: dict[str, LogFile] = {}
        self.folders: dict[str, int] = {}
        self.unreadable: dict[str, str] = {}
        self._entered: set[tuple[int, int]] = set()

    def add(self, path: str, known_folders: Container[str] = ()) -> None:
        """Add a file, or a folder with all below it apart from the subfolders already known."""
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                self.logs[path] = _log_file(path, status)
            elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in self._entered:
                self._entered.add((status.st_dev, status.st_ino))  # Symbolic links may form a loop.
                self._add_folder(path, status, known_folders)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self.unreadable[path] = f"cannot be read: {error.strerror}"

    def _add_folder(self, folder: str, status: os.stat_result, known_folders: Container[str]) -> None:
        names, subfolders = [], []
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.isprintable() and not _is_storable(entry.name):
                    self.unreadable[folder] = "holds a name that is not valid UTF-8; rename it"
                elif not _is_folder(entry):
                    names.append(entry.name)
                elif entry.name not in _NEVER_ENTERED and entry.path not in known_folders:
                    subfolders.append(entry.path)
        self.folders[folder] = status.st_mtime_ns
        for name in _log_names(names):
            self.add(os.path.join(folder, name))
        for subfolder in sorted(subfolders):
            self.add(subfolder, known_folders)


def default_roots() -> list[str]:
    return [os.path.realpath(agent_home("dsh") / "sessions")]


def signature(path: str) -> str | None:
    try:
        return _log_file(path, os.stat(path)).signature
    except OSError:
        return None


def _log_file(path: str, status: os.stat_result) -> LogFile:
    marks = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
    return LogFile(path, status.st_size, status.st_mtime_ns, marks)


def _log_names(names: list[str]) -> list[str]:
    generations = [(int(match[1] or 0), name) for name in names if (match := _DSH_NAME.fullmatch(name))]
    return [max(generations)[1]] if generations else []


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_storable(name: str) -> bool:
    return name.encode("utf-8", "replace").decode() == name
