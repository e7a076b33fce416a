"""The files of a Tavern workspace, and the names in its catalog."""

import os
import stat
from pathlib import Path
from typing import Any, NamedTuple

from hindlog.plain import field
from hindlog.sources.lines import parse_line
from hindlog.sources.names import tavern_catalog
from hindlog.sources.reader import Record, count, optional_string

MAX_FILE_BYTES = 8 << 20


class Files:
    """Reads inside one playthrough. A file that is missing is nothing; one that is bad costs only itself."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)
        self.problems: list[str] = []
        self.modified = 0  # Of the file last read, in milliseconds.

    def report(self, name: str, fault: str) -> None:
        self.problems.append(f"{name} {fault}")

    def text(self, name: str) -> str | None:
        data = self._read(name)
        try:
            return None if data is None else data.decode("utf-8-sig").replace("\r\n", "\n")
        except UnicodeDecodeError:
            self.report(name, "is not UTF-8")
            return None

    def json(self, name: str) -> Any:
        text = self.text(name)
        try:
            return None if text is None else parse_line(text.encode())
        except ValueError as why:
            self.report(name, str(why))
            return None

    def _read(self, name: str) -> bytes | None:
        path = os.path.normpath(self.folder / name)
        try:
            status = os.lstat(path)
            if not stat.S_ISREG(status.st_mode) or os.path.realpath(path) != self._unlinked(name):
                self.report(name, "is a link or no plain file, and was not followed")
            elif status.st_size > MAX_FILE_BYTES:
                self.report(name, f"is larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            else:
                self.modified = status.st_mtime_ns // 10**6
                return Path(path).read_bytes()
        except (FileNotFoundError, NotADirectoryError):
            pass
        except (OSError, ValueError) as error:
            self.report(name, f"cannot be read: {getattr(error, 'strerror', error)}")
        return None

    def _unlinked(self, name: str) -> str:
        """Where the file lies if no link is on the way down from the workspace."""
        workspace = os.path.realpath(self.folder.parent.parent)
        return os.path.normpath(os.path.join(workspace, self.folder.parent.name, self.folder.name, name))


def records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def short_id(name: str) -> str:
    bare = name.removeprefix("playthrough-")
    return bare[:8] if len(bare) > 24 else bare


class Identity(NamedTuple):
    id: str
    character: str
    title: str
    root_session: str | None
    precedence: int  # Of two playthroughs that claim a session, the earlier in the catalog gets it.


def identify(files: Files) -> Identity:
    folder = files.folder
    catalog = records(field(files.json(os.path.relpath(tavern_catalog(str(folder)), folder)), "playthroughs"))
    path = f"{folder.parent.name}/{folder.name}/timeline.json"
    place, entry = next(
        ((n, each) for n, each in enumerate(catalog) if each.get("path") == path), (len(catalog), {})
    )
    details, target = (
        field(entry, "ext", "pmpDshTavern"),
        field(files.json("archive/manifest.json"), "target"),
    )

    def first(*values: object) -> str | None:
        return next(filter(None, map(optional_string, values)), None)

    id_ = first(entry.get("id"), field(target, "playthroughId")) or folder.name
    character_id = first(field(details, "characterId"), field(target, "characterId")) or folder.parent.name
    same_character = [
        each
        for each in (field(e, "ext", "pmpDshTavern") for e in catalog)
        if field(each, "characterId") == character_id
    ]
    character = first(*(field(each, "characterName") for each in [*same_character, details])) or short_id(
        character_id
    )
    number = count(field(details, "playthroughNumber"))
    title = first(entry.get("title"), number and f"{number}周目") or short_id(id_)
    root_session = first(field(details, "rootSessionId"), field(target, "rootSessionId"))
    return Identity(id_, character, f"{character} · {title}", root_session, place)
