"""Reads the notes that Hindlog itself writes down, such as the entries that were removed from memory."""

from hindlog.sources.reader import LineReader, Record, State, count, optional_string, string
from hindlog.sources.records import Part, SessionInfo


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
