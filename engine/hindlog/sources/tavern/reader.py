"""Reads a Tavern playthrough as one session: floors, then summaries in floor order, then state."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from hindlog.plain import field
from hindlog.sources.reader import MAX_PROBLEMS, count, iso_time, optional_string, string
from hindlog.sources.records import (
    CURRENT,
    LOG_ONLY,
    SHADOWED,
    UNKNOWN,
    Changes,
    Event,
    Label,
    Naming,
    Part,
    Reading,
    SessionInfo,
    Title,
)
from hindlog.sources.tavern.files import MAX_FILE_BYTES, Files, identify, records

_FLOOR_NAME = re.compile(r"(\d{1,8})\.json")
_FLOORS_AT_ONCE = 500
_KINDS = {"user": "prompt", "assistant": "reply"}
_BELOW_ANY_TITLE = 0


class _Summary(NamedTuple):
    first: int
    last: int
    id: str
    superseded_by: str | None
    partial: bool
    time: int
    text: str


class Playthrough:
    def __init__(self, folder: str) -> None:
        self._files = Files(folder)
        self._identity = identify(self._files)

    def namings(self) -> list[Naming]:
        identity, timeline = self._identity, self._files.json("timeline.json")
        variants = [
            variant for node in records(field(timeline, "nodes")) for variant in records(node.get("variants"))
        ]
        sessions = [
            identity.root_session,
            *(field(each, "sessionId") for each in [*variants, field(timeline, "head")]),
        ]
        title = Title(identity.title, "playthrough", _BELOW_ANY_TITLE)
        return [
            Naming("dsh", session, title, identity.id, identity.precedence)
            for session in dict.fromkeys(filter(None, map(optional_string, sessions)))
        ]

    def read(self) -> Iterator[Reading]:
        files, identity = self._files, self._identity
        self.namings()  # For the faults of the timeline.
        named = (_FLOOR_NAME.fullmatch(path.name) for path in files.folder.glob("archive/floors/*"))
        floors = sorted({int(match[1]): match[0] for match in named if match}.items())
        after_floors = floors[-1][0] + 1 if floors else 0
        summaries = dict(enumerate(self._summaries(), after_floors))
        visibility = field(files.json("archive/visibility.json"), "floors")
        session = SessionInfo(
            "tavern",
            identity.id,
            project=str(files.folder.parent.parent),
            playthrough=identity.id,
            character=identity.character,
        )
        changes = Changes(title=Title(identity.title, "playthrough", 1), names_others=True)
        fresh = True
        for number, name in floors:
            if floor := self._floor(number, f"archive/floors/{name}"):
                _add(
                    session,
                    changes,
                    floor,
                    _floor_label(number, field(visibility, str(number), "sent"), summaries),
                )
            if len(changes.events) >= _FLOORS_AT_ONCE:
                yield Reading(session, changes, None, [], fresh, False, 0)
                changes, fresh = Changes(names_others=True), False
        seqs = {summary.id: seq for seq, summary in summaries.items()}
        for seq, summary in summaries.items():
            caption = f"floors {summary.first}–{summary.last}" + (" (partial)" if summary.partial else "")
            event = Event(
                seq,
                "summary",
                "assistant",
                summary.time,
                summary.id,
                [Part("summary", summary.text)],
                caption,
            )
            later = summary.superseded_by
            _add(
                session,
                changes,
                event,
                Label(SHADOWED, "superseded", seqs.get(later)) if later else Label(CURRENT),
            )
        if state := self._state():
            part = Part("note", state)
            event = Event(after_floors + len(summaries), "state", "system", files.modified, "state", [part])
            _add(session, changes, event, Label(UNKNOWN))
        problems = list(dict.fromkeys(files.problems))
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS:] = [f"and {len(problems) - MAX_PROBLEMS} more problems"]
        yield Reading(session, changes, None, problems, fresh, True, None)

    def _state(self) -> str | None:
        """Indented, unless it is nested so deeply that the indentation would swamp it."""
        name, text = "archive/state/current.json", io.StringIO()
        if (state := self._files.json(name)) is None:
            return None
        with suppress(RecursionError):
            for piece in json.JSONEncoder(ensure_ascii=False, indent=2).iterencode(state):
                text.write(piece)
                if text.tell() > 2 * MAX_FILE_BYTES:
                    break
            else:
                return text.getvalue()
        return self._files.text(name)

    def _floor(self, number: int, name: str) -> Event | None:
        known = len(self._files.problems)
        floor = self._files.json(name)
        if not isinstance(text := field(floor, "mes"), str):
            if len(self._files.problems) == known:
                self._files.report(name, "holds no message")
            return None
        role = optional_string(floor.get("_role")) or ("user" if floor.get("is_user") else "assistant")
        time = _time(floor.get("send_date")) or self._files.modified
        part = Part(_KINDS.get(role, "reply"), text)
        return Event(
            number, "floor", role, time, f"floor-{number}", [part], optional_string(floor.get("name"))
        )

    def _summaries(self) -> list[_Summary]:
        summaries = []
        for entry in records(field(self._files.json("archive/summaries/index.json"), "entries")):
            name = optional_string(entry.get("file")) or ""
            if not re.fullmatch(r"[^/\\:\0]+", name) or name in (".", ".."):
                self._files.report("archive/summaries/index.json", "names a file outside its folder")
            elif (text := self._files.text(f"archive/summaries/{name}")) is None:
                self._files.report("archive/summaries/index.json", f"lists {name}, which was not read")
            else:
                floors = count(entry.get("fromFloor")), count(entry.get("toFloor"))
                id_, later = (
                    optional_string(entry.get("id")) or name,
                    optional_string(entry.get("supersededBy")),
                )
                time = _time(entry.get("createdAt")) or self._files.modified
                summaries.append(
                    _Summary(*floors, id_, later, bool(entry.get("partial")), time, text.strip())
                )
        return sorted(summaries, key=lambda summary: summary[:3])


def _floor_label(number: int, sent: object, summaries: dict[int, _Summary]) -> Label:
    if sent is not True:
        return Label(LOG_ONLY if sent is False else UNKNOWN)
    covering = (
        seq for seq, each in summaries.items() if each.first <= number <= each.last and not each.superseded_by
    )
    summary = next(covering, None)
    return Label(CURRENT) if summary is None else Label(SHADOWED, "summarised", summary)


def _add(session: SessionInfo, changes: Changes, event: Event, label: Label) -> None:
    changes.events[event.seq], changes.labels[event.seq] = event, label
    session.created = min(session.created or event.time, event.time)
    session.updated, session.length = max(session.updated, event.time), event.seq + 1


def _time(value: object) -> int:
    """SillyTavern has written epoch milliseconds, ISO times and `June 5, 2024 3:07pm`."""
    try:
        return count(datetime.strptime(string(value), "%B %d, %Y %I:%M%p").timestamp() * 1000)
    except (TypeError, ValueError, OSError):
        return count(value) or iso_time(value)
