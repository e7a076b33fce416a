"""The records that every reader produces, whatever the log's format."""

from dataclasses import dataclass, field
from typing import NamedTuple

CURRENT, SHADOWED, LOG_ONLY, UNKNOWN = "current", "shadowed", "log-only", "unknown"
MAX_SEQ = 2**31 - 1
GAP = "gap"  # The type of an event that stands for history which the log refers to, but which is missing.


class Part(NamedTuple):
    """A piece of an event's text.

    Beside the public kinds there is `tools`, a request's tool list as JSON. The text of a `tool-call`
    is the tool's name, a newline and the arguments as they were logged.
    """

    kind: str
    text: str
    tool: str | None = None
    call_id: str | None = None
    own: bool = False  # A call to Hindlog itself, or its result.


class Event(NamedTuple):
    seq: int
    type: str
    role: str | None
    time: int
    message_id: str | None
    parts: list[Part]
    caption: str | None = None  # A speaker's name, or what a summary covers.


class Label(NamedTuple):
    surface: str
    reason: str | None = None
    replaced_by: int | None = None


class Span(NamedTuple):
    """One stay of an event in the context. `entered` and `left` are the seqs that caused each move."""

    seq: int
    entered: int
    position: int
    left: int | None = None
    reason: str | None = None
    replaced_by: int | None = None


@dataclass(slots=True)
class Request:
    """A request to the model: the context as it stood before `cut`, unless `members` lists the seqs."""

    seq: int
    purpose: str
    cut: int | None = None  # None while the log ends inside the request.
    model: str | None = None
    header: int | None = None  # The event that holds the tool list and, in some formats, the system text.
    members: list[int] | None = None
    note: str | None = None  # What the log does not hold about this request.
    response_id: str | None = None  # Lets usage that forks copied be counted once.
    input_tokens: int | None = None  # The whole prompt, cached tokens included.
    cached_tokens: int | None = None
    output_tokens: int | None = None


@dataclass(slots=True)
class SessionInfo:
    """What is known of a session so far. It is saved with the cursor, so it holds no conversation."""

    agent: str
    id: str
    incarnation: str = ""  # Tells apart two sessions that one agent gave the same id.
    created: int = 0
    updated: int = 0
    project: str | None = None
    parent: str | None = None
    relation: str | None = None  # `fork` or `subagent`
    inherited_below: int = 0
    generation: int = 0  # Of two copies the higher generation owns the session, then the longer.
    length: int = 0  # One more than the highest seq.
    playthrough: str | None = None
    character: str | None = None
    keeps_dropped_text: bool = True  # False for notes, where what was deleted is no longer true.


class Title(NamedTuple):
    text: str
    source: str
    rank: int  # A title replaces an earlier one of the same rank or lower.


class Naming(NamedTuple):
    """What one log says about a session that another holds."""

    agent: str
    session: str
    title: Title
    playthrough: str | None = None
    precedence: int = 0  # The lowest wins.


@dataclass(slots=True)
class Changes:
    """What a stretch of a log adds to the archive. Retractions and departures concern earlier stretches."""

    events: dict[int, Event] = field(default_factory=dict)
    labels: dict[int, Label] = field(default_factory=dict)
    spans: list[Span] = field(default_factory=list)
    departures: list[tuple[int, int, str, int | None]] = field(default_factory=list)
    retractions: list[int] = field(default_factory=list)
    requests: dict[int, Request] = field(default_factory=dict)
    title: Title | None = None
    names_others: bool = False


class Reading(NamedTuple):
    """A bounded stretch of one log, and the cursor from which to go on after it."""

    session: SessionInfo | None
    changes: Changes
    cursor: bytes | None
    problems: list[str]  # Every problem of the log so far.
    fresh: bool  # The first stretch of a reading that began at the start of the log.
    done: bool
    progress: int | None  # Bytes of the file that are behind the cursor; None for all.
