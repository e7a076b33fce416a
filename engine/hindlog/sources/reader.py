"""What the readers of line-based logs have in common."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, Generic, TypeVar

import orjson

from hindlog.sources.context import Context
from hindlog.sources.lines import Position
from hindlog.sources.records import Changes, Event, Part, Request, SessionInfo, Title

Record = dict[str, Any]

MAX_PROBLEMS = 20
_OWN_TOOL = re.compile(r"(?:^|[_.])(?:history_(?:search|read)|memory_(?:audit|propose|sweep_status))$")
# Alone or in a pipe: beside other commands, hiding the result would hide theirs too.
_OWN_COMMAND = re.compile(
    r'"(?:cd [^;&"]+&& *)?(?:[^\s"]*/)?'
    r"hindlog (?:search|show|lost|prompt|export|sql|sessions|forget)\b(?!.*(?:&&|;))"
)


class UnreadableLog(Exception):
    """Nothing more can be read from this log."""


@dataclass(slots=True)
class State:
    """What a reader needs in order to go on later. It is stored unmasked, so it never holds text."""

    seqs: list[int] = field(default_factory=list)
    positions: list[int] = field(default_factory=list)
    open_calls: dict[str, str] = field(default_factory=dict)
    own_calls: dict[str, bool] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    unlisted_problems: int = 0


StateT = TypeVar("StateT", bound=State)


class LineReader(Generic[StateT]):
    """Turns a log's JSON records into changes. A subclass implements `recognises` and `feed`.

    `feed` may raise on a record of the wrong shape: that costs the one line and is reported.
    """

    version: ClassVar[int] = 1  # Raise it when the state's meaning changes: the log is then read anew.
    state_class: type[StateT]

    def __init__(self, path: str, saved: Record | None = None) -> None:
        self.path = path
        self.state = self.state_class(**saved["state"]) if saved else self.state_class()
        self.session = SessionInfo(**saved["session"]) if saved and saved["session"] else None
        self.request = Request(**saved["request"]) if saved and saved["request"] else None
        self.changes = Changes()
        self.context = Context(self.state.seqs, self.state.positions, self.changes)
        self.block_start = Position()

    @classmethod
    def recognises(cls, record: Record) -> bool:
        raise NotImplementedError

    def feed(self, record: Record) -> None:
        raise NotImplementedError

    def start(self, record: Record) -> Iterator[int]:
        """Take the first record. A log that continues others reads them here, and yields the bytes read."""
        self.feed(record)
        yield from ()

    def resume(self, records_from: Callable[[Position], Iterator[Record]]) -> None:
        """Read again whatever text was still being put together when the last reading ended."""

    def finish(self) -> None:
        """The log ends here, for now."""

    def save(self) -> Record:
        return {"state": self.state, "session": self.session, "request": self.request}

    def take_changes(self) -> Changes:
        taken, self.changes = self.changes, Changes()
        self.context.write_to(self.changes)
        return taken

    def add_event(
        self, seq: int, type_: str, role: str | None, time: int, message_id: str | None, parts: list[Part]
    ) -> None:
        self.changes.events[seq] = Event(seq, type_, role, time, message_id, parts)
        if self.session and time > self.session.updated:
            self.session.updated = time

    def retract(self, seq: int) -> None:
        """Withdraw a log-only event whose text has now turned up in a proper message."""
        if self.changes.events.pop(seq, None) is None:
            self.changes.retractions.append(seq)

    def add_request(self, request: Request) -> None:
        """Record a request, or its newer details."""
        self.changes.requests[request.seq] = request

    def set_title(self, title: str, source: str, rank: int) -> None:
        if title.strip() and rank >= (self.changes.title.rank if self.changes.title else 0):
            self.changes.title = Title(title, source, rank)

    def call_part(self, call_id: str | None, tool: str, arguments: object) -> Part:
        written = arguments if isinstance(arguments, str) else orjson.dumps(arguments).decode()
        own = bool(_OWN_TOOL.search(tool) or ("hindlog " in written and _OWN_COMMAND.search(written, 0, 400)))
        if call_id:
            self.state.open_calls[call_id] = tool
            if own:
                self.state.own_calls[call_id] = True
        return Part("tool-call", f"{tool}\n{written}", tool, call_id, own)

    def result_parts(self, call_id: str | None, texts: list[str]) -> list[Part]:
        tool = self.state.open_calls.pop(call_id or "", None)
        own = call_id in self.state.own_calls
        return [Part("tool-output", text, tool, call_id, own) for text in texts or [""]]

    def report(self, problem: str) -> None:
        """Note a problem. The message must not quote the log's text, which may hold a secret."""
        if problem in self.state.problems:
            return
        if len(self.state.problems) < MAX_PROBLEMS:
            self.state.problems.append(problem)
        else:
            self.state.unlisted_problems += 1

    def problems(self) -> list[str]:
        more = self.state.unlisted_problems
        return [*self.state.problems, *([f"and {more} more problems"] if more else [])]


def string(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return value


def optional_string(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def iso_time(value: object) -> int:
    try:
        return count(round(datetime.fromisoformat(string(value)).timestamp() * 1000))
    except (TypeError, ValueError, OverflowError, OSError):
        return 0


def count(value: object) -> int:
    """A count or a time in milliseconds; zero for whatever is neither."""
    return int(value) if isinstance(value, int | float) and 0 <= value < 2**47 else 0
