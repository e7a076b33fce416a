"""Reads notes: the user's Markdown, and what Hindlog writes down, such as entries removed from memory."""

import os
import zlib
from hashlib import sha1
from itertools import pairwise

from hindlog.markdown import entry_starts
from hindlog.sources.note_files import UnreadableNote, read_note
from hindlog.sources.reader import LineReader, Record, State, count, optional_string, string
from hindlog.sources.records import Changes, Event, Part, Reading, SessionInfo, Title

_USUAL_CHARACTERS = 600


class NotesReader(LineReader[State]):
    state_class = State

    @classmethod
    def recognises(cls, record: Record) -> bool:
        return record.get("type") == "hindlog-notes"

    def feed(self, record: Record) -> None:
        if not (session := self.session):
            project = optional_string(record.get("project"))
            self.session = SessionInfo(
                "notes", string(record["id"]), project=project, keeps_dropped_text=False
            )
            self.set_title(string(record["title"]), "title", 1)
            return
        time = count(record["time"])
        self.add_event(session.length, "note", None, time, None, [Part("note", string(record["text"]))])
        session.created, session.length = session.created or time, session.length + 1


def read_markdown_note(path: str) -> Reading:
    """One of the snapshot's files, as a session with an event for each stretch of entries."""
    try:
        text, time = read_note(path)
    except UnreadableNote:  # `hindlog snapshot --report` says why.
        text, time = "", 0
    cuts = [0]
    for start in entry_starts(text):
        if start - cuts[-1] >= _USUAL_CHARACTERS or text.startswith(("#", "["), start):
            cuts.append(start)
    passages = filter(None, (text[start:end].strip() for start, end in pairwise([*cuts, len(text)])))
    events = {
        seq: Event(seq, "note", None, time, f"{zlib.crc32(passage.encode())}", [Part("note", passage)])
        for seq, passage in enumerate(passages)
    }
    name = f"note-{sha1(path.encode()).hexdigest()[:10]}"
    session = SessionInfo(
        "notes", name, created=time, updated=time, length=len(events), keeps_dropped_text=False
    )
    return Reading(
        session, Changes(events, title=Title(os.path.basename(path), "title", 1)), None, [], True, True, None
    )
