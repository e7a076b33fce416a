"""Finds logs without reading them, and tells from file times whether one has changed."""

import os
import posixpath
import stat
import zlib
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import NamedTuple

from hindlog.sources.names import NOTE, NOTES_ROOT, is_playthrough, log_names, split_zip_path, tavern_catalog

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
        if path.startswith(NOTES_ROOT):
            if note := note_log(path):
                self.logs[path] = note
            return
        try:
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                if path.lower().endswith(".zip"):
                    self._add_zip(_log_file(path, status))
                else:
                    self.logs[path] = _log_file(path, status)
            elif stat.S_ISDIR(status.st_mode) and (status.st_dev, status.st_ino) not in self._entered:
                self._entered.add((status.st_dev, status.st_ino))  # Symbolic links may form a loop.
                self._add_folder(path, status, known_folders)
        except (FileNotFoundError, NotADirectoryError):
            pass
        except OSError as error:
            self.unreadable[path] = f"cannot be read: {error.strerror}"

    def _add_folder(self, folder: str, status: os.stat_result, known_folders: Container[str]) -> None:
        files: list[str] = []
        subfolders: list[str] = []
        with os.scandir(folder) as entries:
            for entry in entries:
                if not entry.name.isprintable() and not _is_storable(entry.name):
                    self.unreadable[folder] = "holds a name that is not valid UTF-8; rename it"
                else:
                    (subfolders if _is_folder(entry) else files).append(entry.name)
        if (subfolders or "timeline.json" in files) and is_playthrough(folder, files, subfolders):
            self.logs[folder] = _playthrough(folder)
            return
        self.folders[folder] = status.st_mtime_ns
        prefix = os.path.join(folder, "")
        for name in log_names(files):
            self.add(prefix + name)
        for name in sorted(subfolders):
            if name not in _NEVER_ENTERED and prefix + name not in known_folders:
                self.add(prefix + name, known_folders)

    def _add_zip(self, export: LogFile) -> None:
        import zipfile

        try:
            with zipfile.ZipFile(export.path) as opened:
                members = opened.infolist()
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            self.unreadable[export.path] = "is not a whole zip file"
            return
        folders: dict[str, dict[str, int]] = {}
        for member in members:
            folder, name = posixpath.split(member.filename)
            if not folder.startswith("__MACOSX"):
                folders.setdefault(folder, {})[name] = member.file_size
        for folder, sizes in folders.items():
            for name in log_names(list(sizes)):
                path = f"{export.path}{os.sep}{posixpath.join(folder, name)}"
                self.logs[path] = export._replace(path=path, size=sizes[name])


def note_log(path: str) -> LogFile | None:
    with suppress(OSError):
        if path.startswith(NOTE):
            return _log_file(path, os.stat(path.removeprefix(NOTE)))
    return None


def signature(path: str) -> str | None:
    try:
        status = os.stat(path)
    except OSError:
        zipped = split_zip_path(path)
        return signature(zipped[0]) if zipped else None
    return (_playthrough(path) if stat.S_ISDIR(status.st_mode) else _log_file(path, status)).signature


def _log_file(path: str, status: os.stat_result) -> LogFile:
    marks = f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}:{status.st_ino}"
    return LogFile(path, status.st_size, status.st_mtime_ns, marks)


def _playthrough(folder: str) -> LogFile:
    """A Tavern playthrough is many small files, which are read together as one log."""
    files = sorted(_playthrough_files(folder))
    marks = zlib.crc32(" ".join(file.signature for file in files).encode())
    newest = max((file.modified for file in files), default=0)
    return LogFile(folder, sum(file.size for file in files), newest, f"{len(files)}:{newest}:{marks}")


def _playthrough_files(folder: str) -> Iterator[LogFile]:
    below = (os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    for path in (tavern_catalog(folder), *below):
        with suppress(OSError):
            yield _log_file(path, os.lstat(path))


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:
        return False


def _is_storable(name: str) -> bool:
    return name.encode("utf-8", "replace").decode() == name
