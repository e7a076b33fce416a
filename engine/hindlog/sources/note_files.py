"""The user's Markdown notes: which files a list of paths names, and their text."""

import glob
import os
import stat
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_NOTE_BYTES = 4 << 20
MAX_NOTES = 2000
MISSING = "does not exist"


class NoteFile(NamedTuple):
    path: str
    fault: str | None = None
    status: os.stat_result | None = None


class UnreadableNote(Exception):
    pass


def list_notes(places: Iterable[str], depth: int) -> list[NoteFile]:
    """In the order given, and by name within a folder. A file that is reached twice is listed once."""
    notes: dict[object, NoteFile] = {}
    for place in places:
        for note in _expand(os.path.abspath(os.path.expanduser(place.replace("~\\", "~/", 1))), depth):
            if len(notes) == MAX_NOTES:
                return [*notes.values(), NoteFile(place, f"names more than the limit of {MAX_NOTES:,} files")]
            notes.setdefault((note.status.st_dev, note.status.st_ino) if note.status else note.path, note)
    return list(notes.values())


def read_note(path: str) -> tuple[str, int]:
    """The text, with LF line ends, and the time of that very text in milliseconds."""
    try:
        # Not blocking, in case a pipe has taken the file's place since it was listed.
        with open(
            path, "rb", opener=lambda name, flags: os.open(name, flags | getattr(os, "O_NONBLOCK", 0))
        ) as file:
            if fault := _fault(status := os.fstat(file.fileno())):
                raise UnreadableNote(fault)
            text = file.read(status.st_size).decode("utf-8-sig")
    except OSError as error:
        raise UnreadableNote(_cause(error)) from error
    except UnicodeDecodeError as error:
        raise UnreadableNote("is not UTF-8 text; if it is a note, save it as UTF-8") from error
    if "\0" in text:
        raise UnreadableNote("is binary, or UTF-16; if it is a note, save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n"), status.st_mtime_ns // 10**6


def _expand(path: str, depth: int) -> Iterator[NoteFile]:
    if os.path.isdir(path):
        found = _markdown_below(path, depth)
        yield next(found, NoteFile(path, "holds no Markdown"))
        yield from found
    elif os.path.lexists(path) or not glob.has_magic(path):
        yield _examine(path)
    else:
        # `**` is followed by hand, because `glob` would go round a loop of links.
        above, recursive, below = path.partition(f"{os.sep}**")
        folders = (folder for top in glob.glob(above) for folder in _folders_below(top)) if recursive else ()
        patterns = [
            glob.escape(folder) + (below if below.startswith(os.sep) else f"{os.sep}*{below}")
            for folder in folders
        ]
        matches = sorted(
            match for pattern in (patterns if recursive else [path]) for match in glob.glob(pattern)
        )
        yield from [_examine(match) for match in matches if not os.path.isdir(match)] or [
            NoteFile(path, MISSING)
        ]


def _folders_below(top: str) -> Iterator[str]:
    for folder, subfolders, _ in os.walk(top):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        yield folder


def _markdown_below(folder: str, depth: int) -> Iterator[NoteFile]:
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
    except OSError as error:
        yield NoteFile(folder, _cause(error))
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _markdown_below(entry.path, depth - 1) if depth > 1 else ()
        elif entry.name.lower().endswith(".md"):
            yield _examine(entry.path)
        elif entry.is_symlink() and depth > 1 and os.path.isdir(entry.path):
            yield NoteFile(entry.path, "is a link to a folder, which is not followed")


def _examine(path: str) -> NoteFile:
    if (storable := path.encode("utf-8", "replace").decode()) != path:
        return NoteFile(storable, "has a name that is not valid UTF-8")
    try:
        status = os.stat(path)
    except OSError as error:
        return NoteFile(path, _cause(error))
    return NoteFile(path, _fault(status), status)


def _fault(status: os.stat_result) -> str | None:
    if not stat.S_ISREG(status.st_mode):
        return "is not an ordinary file, but a pipe, a device or a folder"
    return (
        f"is larger than the limit of {MAX_NOTE_BYTES >> 20} MB" if status.st_size > MAX_NOTE_BYTES else None
    )


def _cause(error: OSError) -> str:
    return (
        MISSING
        if isinstance(error, FileNotFoundError | NotADirectoryError)
        else f"cannot be read: {error.strerror}"
    )
