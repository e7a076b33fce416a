"""A memory file as a list of pieces. Editing it leaves the bytes of the other entries alone."""

import re
from collections import Counter
from hashlib import sha1

from hindlog.errors import StorageError
from hindlog.markdown import markdown_blocks
from hindlog.memory.entries import Entry, MemoryFile, split_head

MAX_FILE_BYTES = 16 << 20
MAX_LINES = 200_000  # Each can be an entry, which costs far more than its bytes.
SEPARATOR = re.compile(r"\r?\n§\r?\n")
_BOM = "\ufeff"
# What JavaScript's `trim` removes, which is not what Python's `strip` does.
_BLANKS = "\t\n\v\f\r \xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(
    map(chr, range(0x2000, 0x200B))
)


def read_bytes(file: MemoryFile) -> bytes | None:
    """None for a file that does not exist, which is an empty track."""
    try:
        if file.path.exists() and (not file.path.is_file() or file.path.stat().st_size > MAX_FILE_BYTES):
            raise StorageError(f"{file.path} is no ordinary file of at most {MAX_FILE_BYTES >> 20} MB.")
        return file.path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"Cannot read {file.path}: {error.strerror}.") from error


def parse(file: MemoryFile, data: bytes | None) -> "Document":
    try:
        text = (data or b"").decode()
    except UnicodeDecodeError as error:
        line = (data or b"").count(b"\n", 0, error.start) + 1
        raise StorageError(
            f"{file.path} is not valid UTF-8 (line {line}), so it is left alone. Save it as UTF-8."
        ) from error
    if text.count("\n") + text.count("\r") - text.count("\r\n") > MAX_LINES:
        raise StorageError(f"{file.path} has more than {MAX_LINES:,} lines, so it is left alone.")
    return (MarkdownDocument if file.is_markdown else SectionSignDocument)(file, text)


def key_of(piece: str) -> str:
    return piece.strip(_BLANKS).replace("\r\n", "\n")


class Document:
    def __init__(self, file: MemoryFile, text: str) -> None:
        self.file = file
        self._bom = _BOM if text.startswith(_BOM) else ""
        self._newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
        self.pieces, ranges = self._split(text.removeprefix(_BOM))
        self.entries: list[Entry] = []  # As the file was read: edits do not update them.
        twins: Counter[tuple[str, str]] = Counter()
        headings = self._headings()
        for position, pieces in enumerate(ranges, 1):
            whole, heading = key_of("".join(self.pieces[pieces.start : pieces.stop])), headings[pieces.start]
            twins[whole, heading] += 1
            id_ = self._id(whole, heading, twins[whole, heading])
            self.entries.append(Entry(id_, file, position, whole, pieces, heading))

    def text(self) -> str:
        return self._bom + self._joined()

    def change(self, changes: list[tuple[Entry, str | None]]) -> None:
        """Replace entries, or with None remove them."""
        for entry, text in sorted(changes, key=lambda change: -change[0].position):
            if text is None:
                self._remove(entry.pieces.start, entry.pieces.stop)
            else:
                self.pieces[entry.pieces.start : entry.pieces.stop] = [self._piece(text)]

    def append(self, text: str) -> None:
        self.pieces.append(self._piece(text))

    def revert(self, before: "Document", after: "Document") -> None:
        """Take back the change from `before` to `after`, and keep all that was written since.

        It does nothing if the change is not there, so it is safe after a crash at any point.
        """
        was, became = Counter(map(key_of, before.pieces)), Counter(map(key_of, after.pieces))
        now = Counter(map(key_of, self.pieces))
        for key, count in (became - was).items():
            for _ in range(min(count, now[key] - was[key]) if key else 0):
                index = max(index for index, piece in enumerate(self.pieces) if key_of(piece) == key)
                self._remove(index, index + 1)
        missing = (was - became) & (was - now)
        kept, anchor = list(map(key_of, self.pieces)), -1
        later = Counter(kept)
        for index, piece in enumerate(before.pieces):
            if not (key := key_of(piece)):
                continue
            found = (
                next((at for at in range(anchor + 1, len(kept)) if kept[at] == key), None)
                if later[key]
                else None
            )
            is_next = found is not None and not any(was[other] for other in kept[anchor + 1 : found] if other)
            if missing[key] and not is_next:
                missing[key] -= 1
                anchor = self._restore(anchor + 1, before.pieces, index)
                kept = list(map(key_of, self.pieces))
            elif found is not None:
                anchor, later[key] = found, later[key] - 1

    def _id(self, text: str, heading: str, twin: int) -> str:
        synced = next((tag[4:-1] for tag in split_head(text)[0] if tag.startswith("[id:")), None)
        if synced and twin == 1:
            return synced
        place = self.file.path.parent.name if self.file.project else ""
        return sha1(
            f"{place}\0{self.file.target}\0{heading}{twin}\0{text}".encode(errors="replace")
        ).hexdigest()[:8]

    def _headings(self) -> list[str]:
        return [""] * len(self.pieces)

    def _piece(self, text: str) -> str:
        return text.replace("\n", self._newline)

    def _remove(self, start: int, stop: int) -> None:
        del self.pieces[start:stop]

    def _restore(self, at: int, source: list[str], index: int) -> int:
        self.pieces.insert(at, source[index])
        return at

    def _split(self, text: str) -> tuple[list[str], list[range]]:
        raise NotImplementedError

    def _joined(self) -> str:
        raise NotImplementedError


class SectionSignDocument(Document):
    """Evolve's format: a line holding `§` between entries."""

    def _split(self, text: str) -> tuple[list[str], list[range]]:
        pieces = [piece for each in SEPARATOR.split(text + self._newline) if (piece := each.strip(_BLANKS))]
        return pieces, [range(index, index + 1) for index in range(len(pieces))]

    def _joined(self) -> str:
        return f"{self._newline}§{self._newline}".join(self.pieces) + self._newline


class MarkdownDocument(Document):
    """An entry is a list item, a section without a list, or a block of prose beside a list."""

    def _split(self, text: str) -> tuple[list[str], list[range]]:
        pieces: list[str] = []
        sections: list[list[tuple[str, int]]] = [[]]
        for kind, block in markdown_blocks(text):
            if kind == "heading":
                sections.append([])
            if kind not in ("blank", "front-matter", "hr"):
                sections[-1].append((kind, len(pieces)))
            pieces.append(block)
        ranges = []
        for section in filter(None, sections):
            kinds = [kind for kind, _ in section]
            if kinds[0] == "heading" and len(kinds) > 1 and "item" not in kinds:
                ranges.append(range(section[0][1], section[-1][1] + 1))
            else:
                ranges += [range(index, index + 1) for kind, index in section if kind != "heading"]
        return pieces, ranges

    def _joined(self) -> str:
        ended = [
            piece if piece.endswith(("\n", "\r")) else piece + self._newline for piece in self.pieces[:-1]
        ]
        return "".join(ended + self.pieces[-1:])

    def _headings(self) -> list[str]:
        paths: list[str] = []
        above: dict[int, str] = {}
        for piece in self.pieces:
            if found := re.match(r"(#{1,6})[ \t]+(.*)", piece):
                above = {level: title for level, title in above.items() if level < len(found[1])}
            paths.append(" > ".join(above.values()))
            if found:
                above[len(found[1])] = found[2].strip()[:200]
        return paths

    def _piece(self, text: str) -> str:
        return super()._piece(text + "\n")

    def _remove(self, start: int, stop: int) -> None:
        if start == 0 or _is_blank(self.pieces, start - 1):
            if _is_blank(self.pieces, stop):
                stop += 1
            elif stop == len(self.pieces) and start:
                start -= 1
        del self.pieces[start:stop]

    def _restore(self, at: int, source: list[str], index: int) -> int:
        if _is_blank(source, index - 1):
            if not _is_blank(self.pieces, at):
                self.pieces.insert(at, source[index - 1])
            at += 1
        self.pieces.insert(at, source[index])
        if _is_blank(source, index + 1) and at + 1 < len(self.pieces) and not _is_blank(self.pieces, at + 1):
            self.pieces.insert(at + 1, source[index + 1])
        return at


def _is_blank(pieces: list[str], index: int) -> bool:
    return 0 <= index < len(pieces) and not key_of(pieces[index])
