"""The memory files at one moment, each read at most once."""

from collections.abc import Iterable
from pathlib import Path

from hindlog.errors import StorageError
from hindlog.memory.documents import parse, read_bytes
from hindlog.memory.entries import Entry, MemoryFile


class Inventory:
    """A file that cannot be read counts as empty and is listed in `problems`."""

    def __init__(
        self, files: Iterable[MemoryFile], project: Path | None, hide_dsh_only: bool = False
    ) -> None:
        self.files = list(files)
        self.project = project
        self.problems: dict[Path, str] = {}
        self._hide_dsh_only = hide_dsh_only
        self._read: dict[Path, tuple[bytes, list[Entry]]] = {}

    def is_own(self, file: MemoryFile) -> bool:
        """Whether an agent working in the project would see this file."""
        return file.project in (None, str(self.project))

    def entries(self, files: Iterable[MemoryFile]) -> list[Entry]:
        entries = (entry for file in files for entry in self._load(file)[1])
        return [entry for entry in entries if not (self._hide_dsh_only and entry.dsh_only)]

    def data(self, file: MemoryFile) -> bytes:
        return self._load(file)[0]

    def require_readable(self, file: MemoryFile) -> None:
        self._load(file)
        if file.path in self.problems:
            raise StorageError(self.problems[file.path])

    def _load(self, file: MemoryFile) -> tuple[bytes, list[Entry]]:
        if file.path not in self._read:
            data, entries = b"", []
            try:
                data = read_bytes(file) or b""
                entries = parse(file, data).entries
            except StorageError as error:
                self.problems[file.path] = str(error)
            self._read[file.path] = data, entries
        return self._read[file.path]
