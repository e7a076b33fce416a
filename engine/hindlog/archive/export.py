"""A whole session as Markdown or JSON, one event at a time."""

import re
import sqlite3
from collections.abc import Iterator

from hindlog.archive.reading import EventReader, Transcript
from hindlog.errors import InputError
from hindlog.plain import as_json, plain
from hindlog.text.terminal import inert, inert_line
from hindlog.text.times import local_time

_MARKUP = re.compile(r"[\\`*_\[\]<>&#|~$!]")
_BACKTICKS = re.compile("`{3,}")


def export_session(db: sqlite3.Connection, session_id: int, format: str, reveal: bool) -> Iterator[str]:
    if format not in ("markdown", "json"):
        raise InputError(f"Cannot export as {format!r}. Use markdown or json.")
    return (_as_json if format == "json" else _as_markdown)(EventReader(db, session_id, reveal))


def _as_json(reader: EventReader) -> Iterator[str]:
    frame = plain(Transcript(reader.about.id, reader.about, []))
    del frame["events"]
    yield f'{as_json(frame)[:-1]}, "events": ['
    for index, event in enumerate(reader.all()):
        yield f"{',' if index else ''}\n{as_json(event)}"
    yield "\n]}\n"


def _as_markdown(reader: EventReader) -> Iterator[str]:
    about = reader.about
    yield f"# {_inline(about.title)}\n\n"
    details = {
        "Session": about.id,
        "Agent": about.agent,
        "Project": about.project,
        "Parent": about.parent,
        "Begun": local_time(about.created),
    }
    yield "".join(f"- {name}: {_inline(value)}\n" for name, value in details.items() if value)
    for event in reader.all():
        remarks = [event.ref, local_time(event.time), event.inherited and "inherited", event.reason]
        if event.replaced_by is not None:
            remarks.append(f"replaced by {event.replaced_by}")
        yield f"\n## {event.seq} · {_inline(event.role or event.type)} · {event.surface}\n"
        yield f"\nEvent {_inline(' · '.join(remark for remark in remarks if remark))}\n"
        for part in event.parts:
            yield f"\n**{part.kind}**{f' ({_inline(part.tool)})' if part.tool else ''}\n\n{_block(part.text)}"


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", inert_line(text))


def _block(text: str) -> str:
    """Fenced by more backticks than the text has in a row, so that nothing in it can end the block."""
    text = inert(text)
    fence = "`" * (max(map(len, _BACKTICKS.findall(text)), default=2) + 1)
    return f"{fence}text\n{text}\n{fence}\n"
