"""What compaction and pruning took out of the context, and nothing there still says."""

import re
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from hindlog.archive.keys import event_id, session_range
from hindlog.archive.reading import Event, EventReader, Part
from hindlog.archive.requests import context_before
from hindlog.errors import InputError, NotFoundError
from hindlog.paths import is_within
from hindlog.text.facts import Fact, call_facts, text_facts
from hindlog.text.mentions import Mentions, Words, words_of

LISTS = {
    "prompts": "prompt",
    "files": "file",
    "commands": "command",
    "errors": "error",
    "identifiers": "identifier",
}

# Who named a thing says how much it matters. Kinds that are not here are never a source.
_WEIGHTS = {"prompt": 4, "summary": 3, "tool-call": 3, "reply": 2, "tool-output": 1}
_RULE = re.compile(
    r"(?i)\b(?:never|always|must|only|remember|do not|don['’]t)\b|不要|不能|不许|必须|务必|禁止|记住"
)
_MERE_LOOK = re.compile(r"(?:ls|cat|cd|pwd|echo|head|tail|wc|find|grep|rg|sed -n|git (?:status|diff|log))\b")
_FEW_WORDS = 3


class Item(NamedTuple):
    text: str
    ref: str
    seq: int
    source: str  # The kind of part that `ref` leads to.
    mentions: int


class Loss(NamedTuple):
    """One compaction, or all the pruning between two. Each list has the most valuable first."""

    reason: str
    seq: int
    summary_ref: str | None
    events: int
    totals: dict[str, int]
    prompts: list[Item]
    files: list[Item]
    commands: list[Item]
    errors: list[Item]
    identifiers: list[Item]


class LostReport(NamedTuple):
    session: str
    name: str
    total_compactions: int
    compactions: list[Loss]


@dataclass
class Departure:
    reason: str
    seq: int
    moments: list[int] = field(default_factory=list)
    events: list[int] = field(default_factory=list)
    replacements: set[int] = field(default_factory=set)


_Found = dict[tuple[str, Words], Item]


def find_lost(
    db: sqlite3.Connection, session_id: int, last: int | None, at: Iterable[int] | None, limit: int | None
) -> LostReport:
    if min(last or 0, limit or 0) < 0:
        raise InputError("The number of compactions and the limit cannot be negative.")
    reader = EventReader(db, session_id)
    departures = list_departures(db, session_id)
    compactions = [each for each in departures if each.reason == "compacted"]
    chosen = _choose(departures, compactions, last, at)
    losses = []
    if chosen:
        comparison = _Comparison(reader, context_before(db, session_id, None))
        previous = {later.seq: earlier for earlier, later in pairwise(compactions)}
        _read_members(
            db, session_id, chosen + [previous[each.seq] for each in chosen if each.seq in previous]
        )
        for departure in chosen:
            losses.append(comparison.loss(departure, previous.get(departure.seq), limit))
    return LostReport(reader.about.id, reader.about.name, len(compactions), losses)


def list_departures(db: sqlite3.Connection, session_id: int) -> list[Departure]:
    """When messages left, without saying which: a long session has too many to read them all."""
    rows = db.execute(
        "SELECT DISTINCT departed, reason FROM spans"
        " WHERE event_id BETWEEN ? AND ? AND reason IN ('compacted', 'pruned')",
        (event_id(session_id, 0), session_range(session_id)[1]),
    )
    departures: list[Departure] = []
    for departed, reason in sorted(rows):
        if not (departures and reason == departures[-1].reason == "pruned"):
            departures.append(Departure(reason, departed))
        departures[-1].moments.append(departed)
    return departures


def _read_members(db: sqlite3.Connection, session_id: int, departures: list[Departure]) -> None:
    wanted = {(moment, each.reason): each for each in departures for moment in each.moments}
    rows = db.execute(
        "SELECT departed, reason, event_id - ?1, replaced_by,"
        " EXISTS (SELECT 1 FROM spans WHERE event_id = s.event_id AND entered > s.entered)"
        " FROM spans s WHERE event_id BETWEEN ?1 AND ?2 AND departed BETWEEN ?3 AND ?4 ORDER BY 1, 2",
        (event_id(session_id, 0), session_range(session_id)[1], min(wanted)[0], max(wanted)[0]),
    )
    for departed, reason, seq, replaced_by, came_back in rows:
        if departure := wanted.get((departed, reason)):
            if not came_back:
                departure.events.append(seq)
            if replaced_by is not None:
                departure.replacements.add(replaced_by)


def _choose(
    departures: list[Departure], compactions: list[Departure], last: int | None, at: Iterable[int] | None
) -> list[Departure]:
    if at is not None:
        wanted = set(at)
        if missing := wanted - {each.seq for each in departures}:
            raise NotFoundError(f"No compaction or pruning happened at event {min(missing)}.")
        departures = [each for each in departures if each.seq in wanted]
    if last is not None and last < len(compactions):
        departures = [each for each in departures if each.seq > compactions[-last - 1].seq]
    return departures


class _Comparison:
    def __init__(self, reader: EventReader, context: list[int]) -> None:
        self._reader = reader
        self._current = _mentions(reader.these(context))
        # By the seq of a summary: what it kept, which is lost when a later summary drops it.
        self._kept: dict[int, _Found] = {}
        self._compared: set[int] = set()

    def loss(self, departure: Departure, previous: Departure | None, limit: int | None) -> Loss:
        if previous and previous.seq not in self._compared:
            # Other facts can be told from the summary's own text; a quoted prompt or command cannot.
            self._compare(previous, ("prompt", "tool-call"))
        lost, replacements = self._compare(departure, _WEIGHTS)
        lists: dict[str, list[Item]] = {kind: [] for kind in LISTS.values()}
        for (kind, _), item in sorted(lost.items(), key=_value, reverse=True):
            lists[kind].append(item)
        summary = replacements[0].ref if replacements and departure.reason == "compacted" else None
        totals = {name: len(lists[kind]) for name, kind in LISTS.items()}
        cut = {name: lists[kind][:limit] for name, kind in LISTS.items()}
        return Loss(departure.reason, departure.seq, summary, len(departure.events), totals, **cut)

    def _compare(self, departure: Departure, kinds: Iterable[str]) -> tuple[_Found, list[Event]]:
        found: _Found = {}
        for event in self._reader.these(departure.events):
            for key, item in self._kept.pop(event.seq, {}).items():
                found.setdefault(key, item)
            for part in event.parts:
                if part.kind in kinds:
                    self._collect(event, part, found)
        replacements = list(self._reader.these(departure.replacements))
        summary = _mentions(replacements)
        lost: _Found = {}
        kept: _Found = {}
        for (kind, words), item in found.items():
            fact = Fact(kind, item.text)
            if not self._current.hold(fact, words):
                (kept if summary.hold(fact, words) else lost)[kind, words] = item
        if replacements and departure.reason == "compacted":
            self._kept[replacements[0].seq] = kept
        self._compared.add(departure.seq)
        return lost, replacements

    def _collect(self, event: Event, part: Part, found: _Found) -> None:
        project = self._reader.about.project
        for kind, text in dict.fromkeys(_facts(part)):
            if kind == "file":
                if project and is_within(text, project):
                    text = text[len(project) :].lstrip("/\\")
                text = text.removeprefix("./")
            key = kind, words_of(text)
            known = found.get(key)
            if known and _WEIGHTS[known.source] > _WEIGHTS[part.kind]:
                found[key] = known._replace(mentions=known.mentions + 1)
            else:
                found[key] = Item(text, event.ref, event.seq, part.kind, known.mentions + 1 if known else 1)


def _mentions(events: Iterable[Event]) -> Mentions:
    return Mentions(part.text for event in events for part in event.parts)


def _facts(part: Part) -> Iterator[Fact]:
    if part.kind == "prompt":
        yield Fact("prompt", part.text.strip())
    yield from call_facts(part.arguments or "") if part.kind == "tool-call" else text_facts(part.text)


def _value(found: tuple[tuple[str, Words], Item]) -> tuple[int, ...]:
    (kind, words), item = found
    if kind == "prompt":
        return len(words) > _FEW_WORDS, bool(_RULE.search(item.text)), item.seq
    if kind == "error":  # What a tool reported outranks talk about it.
        return item.source in ("prompt", "tool-output"), item.mentions, item.seq
    changes_something = not (kind == "command" and _MERE_LOOK.match(item.text))
    return changes_something, _WEIGHTS[item.source], item.mentions, item.seq
