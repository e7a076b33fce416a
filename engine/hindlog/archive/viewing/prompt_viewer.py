"""A session's requests, read only as far as one page shows them."""

import json
import sqlite3
from collections import Counter
from itertools import chain
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from hindlog.archive import requests
from hindlog.archive.ingesting.mirror import Problem
from hindlog.archive.keys import event_id
from hindlog.archive.reading import Event, EventReader
from hindlog.archive.references import find_session
from hindlog.archive.requests import Outline, Request
from hindlog.archive.texts import unpack
from hindlog.archive.viewing.prompt_changes import Changes, compare
from hindlog.archive.viewing.prompt_sections import Section, map_sections
from hindlog.errors import NotFoundError, StorageError
from hindlog.sources.assembly import assemblies
from hindlog.text.token_estimate import estimate_tokens

_MEASURED_MESSAGES = 2000


class Estimate(NamedTuple):
    parts: dict[str, int]  # `system prompt`, `tools`, and each kind of message.
    sample: int | None  # The number of messages measured, if there were too many to measure all.


class PromptViewer:
    def __init__(self, db: sqlite3.Connection, home: Path, session: str) -> None:
        self._db, self._home = db, home
        self._id = _find_readable(db, session)
        self._reader = EventReader(db, self._id)
        self.about = self._reader.about
        self.total = requests.count_requests(db, self._id)
        self.logs_requests = self.about.agent != "tavern"
        logs = db.execute(
            "SELECT path, problems, signature IS NULL FROM logs WHERE session_id = ? OR path = ?",
            (self._id, self.about.path),
        ).fetchall()
        self.problems = [Problem(path, each) for path, found, _ in logs for each in json.loads(found or "[]")]
        self.partly_read = any(unfinished for *_, unfinished in logs)

    def requests(self, limit: int, offset: int) -> list[Request]:
        return requests.list_requests(self._db, self._id, limit, offset)

    def time(self, request: Request) -> int | None:
        """The time of the last event up to the request's cut."""
        row = self._db.execute(
            "SELECT time FROM events WHERE id BETWEEN ? AND ? ORDER BY id DESC LIMIT 1",
            (
                event_id(self._id, 0),
                event_id(self._id, min(requests.cut_of(request), requests.END_OF_LOG - 1)),
            ),
        ).fetchone()
        return row[0] if row else None

    def outline(self, number: int) -> Outline:
        return self._outline(requests.find_request(self._db, self._reader, self._id, number))

    def last_holding(self, seq: int) -> Outline | None:
        request = requests.last_request_holding(self._db, self._id, seq)
        return self._outline(request) if request else None

    def messages(self, sent: Outline, seqs: list[int]) -> list[Event]:
        return requests.read_messages(self._reader, sent, seqs)

    def tools(self, number: int) -> list[dict[str, Any]]:
        if (tools := self.outline(number).tools) is None:
            raise NotFoundError(f"The log holds no tool list for request {number}.")
        return tools

    def changes(self, sent: Outline) -> Changes | None:
        """Since the previous request of the same purpose, if there is one."""
        before = requests.previous_request(self._db, self._id, sent.request)
        return compare(self._db, self._id, self._outline(before, sent), sent) if before else None

    def sections(self, sent: Outline) -> list[Section]:
        """A fork may still send its parent's prompt, so the parent's records are tried too."""
        owners = filter(None, (self.about.id, self.about.parent)) if self.about.agent == "dsh" else ()
        records = chain.from_iterable(assemblies(self._home, owner) for owner in owners)
        return map_sections(self._db, sent.system, records)

    def estimate(self, sent: Outline) -> Estimate:
        measured = sent.seqs
        if len(measured) > _MEASURED_MESSAGES:
            from random import Random

            # Not every nth: messages alternate, so a stride would miss whole kinds.
            measured = Random(0).sample(measured, _MEASURED_MESSAGES)
        rows = self._db.execute(
            "SELECT value, kind, body FROM json_each(?) CROSS JOIN parts ON event_id = ? + value"
            " CROSS JOIN texts ON texts.id = text_id WHERE kind != 'tools'",
            (json.dumps(measured), event_id(self._id, 0)),
        )
        kinds: Counter[str] = Counter()
        for seq, kind, body in rows:
            if (seq, kind) != (sent.system_seq, "system"):
                kinds[kind] += estimate_tokens(unpack(body))
        tools = json.dumps(sent.tools, ensure_ascii=False, separators=(",", ":")) if sent.tools else ""
        parts = {"system prompt": estimate_tokens(sent.system), "tools": estimate_tokens(tools)}
        parts |= {kind: tokens * len(sent.seqs) // len(measured) for kind, tokens in kinds.most_common()}
        sample = len(measured) if len(measured) < len(sent.seqs) else None
        return Estimate({name: tokens for name, tokens in parts.items() if tokens}, sample)

    def _outline(self, request: Request, later: Outline | None = None) -> Outline:
        return requests.outline(self._db, self._reader, self._id, request, later)


def _find_readable(db: sqlite3.Connection, session: str) -> int:
    """A log that could not be read at all made no session, but its file or folder bears the name."""
    try:
        return find_session(db, session)
    except NotFoundError:
        unread = db.execute(
            "SELECT path, problems FROM logs WHERE problems IS NOT NULL AND session_id IS NULL"
        )
        for path, problems in unread.fetchall():
            if session in (PurePath(path).stem, PurePath(path).parent.name):
                raise StorageError(f"{path} could not be read: {'; '.join(json.loads(problems))}") from None
        raise
