"""Reads the listed files and fits them into the caps. Unchanged files give identical bytes."""

import os
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple

from hindlog.config import SnapshotSettings
from hindlog.markdown import split_front_matter, without_entries
from hindlog.memory.snapshot.cutting import Body
from hindlog.memory.snapshot.frame import Frame
from hindlog.sources.note_files import MISSING, NoteFile, UnreadableNote, list_notes, read_note
from hindlog.text.redaction import redact
from hindlog.text.terminal import inert, inert_line
from hindlog.vocabulary import DSH_ONLY

# A file is left out rather than shown in less than this.
_LEAST_BYTES = 200
_LONGEST_LABEL = 80


class FileReport(NamedTuple):
    path: str
    status: str  # kept, cut, left-out, skipped, missing or unreadable
    reason: str | None = None
    bytes: int = 0
    kept_bytes: int = 0


class Snapshot(NamedTuple):
    text: str
    files: list[FileReport]


class _Note(NamedTuple):
    path: str
    label: str
    heading: str
    body: Body


def render_snapshot(
    settings: SnapshotSettings,
    count_tokens: Callable[[str], int],
    language: str = "en",
    already_loaded: Iterable[os.PathLike[str]] = (),
    for_dsh: bool = True,
) -> Snapshot:
    """`already_loaded` are files that the agent puts into its prompt by itself."""
    frame, listed = Frame(settings.marker, language), list_notes(settings.files, settings.dir_depth)
    reports: dict[str, FileReport] = {}
    notes, unreadable = [], []
    seen = _texts_of(already_loaded)
    for file, label in zip(listed, _labels(listed, frame), strict=True):
        try:
            text, modified = _read(file, settings.strip_front_matter)
        except UnreadableNote as fault:
            reports[file.path] = FileReport(
                file.path, "missing" if str(fault) == MISSING else "unreadable", str(fault)
            )
            unreadable += [] if str(fault) == MISSING and settings.skip_missing else [label]
            continue
        if DSH_ONLY in text and not for_dsh and text not in seen:
            text = without_entries(text, DSH_ONLY)
        if reason := seen.get(text) if text else "is empty":
            reports[file.path] = FileReport(file.path, "skipped", reason)
        else:
            seen[text] = f"has the same text as {file.path}"
            heading = frame.heading(label, modified if settings.freshness else None)
            notes.append(_Note(file.path, label, heading, Body(frame.harmless(redact(inert(text))))))
    layout = _Layout(notes, unreadable, frame, settings, count_tokens)
    limits = layout.limits()
    reports |= {note.path: layout.report(note, limit) for note, limit in zip(notes, limits, strict=True)}
    return Snapshot(layout.text(limits), [reports[file.path] for file in listed])


def _read(file: NoteFile, strip_front_matter: bool) -> tuple[str, int]:
    if file.fault:
        raise UnreadableNote(file.fault)
    text, modified = read_note(file.path)
    return (split_front_matter(text)[1] if strip_front_matter else text).lstrip("\n").rstrip(), modified


def _texts_of(paths: Iterable[os.PathLike[str]]) -> dict[str, str]:
    texts = {}
    for path in paths:
        for strip_front_matter in (True, False):
            with suppress(UnreadableNote):
                texts[_read(NoteFile(os.fspath(path)), strip_front_matter)[0]] = (
                    "is loaded by the agent itself"
                )
    return texts


def _labels(files: Sequence[NoteFile], frame: Frame) -> list[str]:
    """The model sees no more of a path than tells the files apart."""
    paths = [PurePath(file.path) for file in files]
    names = Counter(path.name for path in paths)
    labels = (path.name if names[path.name] == 1 else f"{path.parent.name}/{path.name}" for path in paths)
    return [frame.harmless(redact(inert_line(label))[-_LONGEST_LABEL:]) for label in labels]


class _Layout(NamedTuple):
    """A limit is the bytes that one note may take; zero leaves it out."""

    notes: list[_Note]
    unreadable: list[str]
    frame: Frame
    settings: SnapshotSettings
    count_tokens: Callable[[str], int]

    def limits(self) -> list[int]:
        """Earlier files come first, all that are in shrink alike, and what is left goes to the earliest."""
        total, most = len(self.notes), self.settings.max_bytes
        least = min(_LEAST_BYTES, most)
        if self._fits([most] * total):
            return [most] * total
        count = self._greatest(range(1, total + 1), lambda n: [least] * n + [0] * (total - n))
        if not count:
            count, least = 1, 1
        out = [0] * (total - count)
        most = min(most, max(note.body.size for note in self.notes[:count]))
        share = self._greatest(range(least, most + 1), lambda size: [size] * count + out)
        first = next((index for index in range(count) if self.notes[index].body.size > share), 0)
        limits = [share] * count + out
        if share:
            limits[first] = (
                self._greatest(
                    range(share, most + 1), lambda size: [*limits[:first], size, *limits[first + 1 :]]
                )
                or share
            )
        return limits

    def text(self, limits: list[int]) -> str:
        if not any(limits):
            return ""
        frame, pairs = self.frame, list(zip(self.notes, limits, strict=True))
        blocks = [self._block(note, limit) for note, limit in pairs if limit]
        left_out = frame.footnote("left out", [note.label for note, limit in pairs if not limit])
        unreadable = frame.footnote("unreadable", self.unreadable)
        return "".join([frame.line("begin"), *blocks, left_out, unreadable, frame.line("end")])

    def report(self, note: _Note, limit: int) -> FileReport:
        kept = len(self._kept(note, limit).encode()) if limit else 0
        cap = "the cap for one file" if limit == self.settings.max_bytes else "the cap on the whole"
        if kept == note.body.size:
            return FileReport(note.path, "kept", None, kept, kept)
        return FileReport(note.path, "cut" if limit else "left-out", f"over {cap}", note.body.size, kept)

    def _kept(self, note: _Note, limit: int) -> str:
        return note.body.within(limit, self.settings.keep == "end")

    def _block(self, note: _Note, limit: int) -> str:
        kept = self._kept(note, limit)
        left = note.body.size - len(kept.encode())
        lines = [kept + "\n", self.frame.line("cut", left=left) if left else ""]
        return note.heading + "".join(lines[::-1] if self.settings.keep == "end" else lines)

    def _fits(self, limits: list[int]) -> bool:
        most_bytes, most_tokens = self.settings.total_max_bytes, self.settings.max_tokens
        text = self.text(limits) if most_bytes or most_tokens else ""
        return not (
            0 < most_bytes < len(text.encode()) or (most_tokens and self.count_tokens(text) > most_tokens)
        )

    def _greatest(self, values: range, limits_for: Callable[[int], list[int]]) -> int:
        """A value that was seen to fit while the next did not, or zero."""
        index = bisect_left(values, True, key=lambda value: not self._fits(limits_for(value)))
        return values[index - 1] if index else 0
