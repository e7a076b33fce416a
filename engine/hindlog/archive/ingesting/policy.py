"""What must not reach the archive as it is: secrets, excluded projects, and all that was forgotten."""

import sqlite3
from typing import NamedTuple

from hindlog.config import Settings
from hindlog.paths import is_within, project_folders
from hindlog.sources.records import SessionInfo
from hindlog.text.scrubbing import Erasure, salted_hash

FOR_EVER = 2**62


class Policy(NamedTuple):
    salt: bytes
    excluded_folders: list[str]
    erasures: list[Erasure]
    forgotten_sessions: dict[bytes, int]

    def session_hash(self, agent: str, session: str, incarnation: str) -> bytes:
        return salted_hash(self.salt, "\0".join((agent, session, incarnation)).encode())

    def kept_from(self, session: SessionInfo) -> int:
        """The time before which nothing of this session is stored."""
        if any(is_within(session.project or "", folder) for folder in self.excluded_folders):
            return FOR_EVER
        return self.forgotten_sessions.get(
            self.session_hash(session.agent, session.id, session.incarnation), 0
        )


def load_policy(db: sqlite3.Connection, settings: Settings) -> Policy:
    (salt,) = db.execute("SELECT original FROM secrets WHERE placeholder = 'salt'").fetchone()
    return Policy(
        bytes.fromhex(salt),
        [folder for project in settings.ingest.exclude_projects for folder in project_folders(project)],
        list(
            map(Erasure._make, db.execute("SELECT hash, length, anchor, anchor_offset FROM forgotten_texts"))
        ),
        dict(db.execute("SELECT hash, kept_from FROM forgotten_sessions")),
    )
