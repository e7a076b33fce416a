"""The ways in which Codex edits its context."""

from collections import defaultdict

from hindlog.sources.codex.items import Item, read_item, system_item
from hindlog.sources.codex.requests import forget_request, mark_compaction
from hindlog.sources.codex.state import INJECTED, PROMPT, SUMMARY, SYSTEM, Mark, Rollout
from hindlog.sources.reader import Record, count, optional_string
from hindlog.sources.records import Part

Entry = tuple[int, Mark]

_NO_SUMMARY = "[The log does not hold the summary of this compaction.]"
_KEPT_PROMPT_CHARACTERS = 80_000  # Codex's budget of 20,000 tokens.


def entries(reader: Rollout) -> list[Entry]:
    return list(zip(reader.context.seqs, reader.state.marks, strict=True))


def become(reader: Rollout, wanted: list[Entry], at: int, reason: str, summary: int | None = None) -> None:
    reader.context.become([seq for seq, _ in wanted], at, reason, summary)
    reader.state.marks = [mark for _, mark in wanted]


def store(reader: Rollout, item: Item, time: int) -> int:
    seq = reader.next_seq()
    reader.add_event(seq, item.type, item.role, time, item.id, item.parts)
    return seq


def set_system_prompt(reader: Rollout, text: str, time: int) -> None:
    item, marks = system_item(text), reader.state.marks
    if not marks or marks[0][0] != SYSTEM:
        seq = store(reader, item, time)
        become(reader, [(seq, item.mark), *entries(reader)], seq, "replaced")
    elif tuple(marks[0]) != item.mark:
        reader.context.replace(0, 1, store(reader, item, time), "replaced")
        marks[0] = item.mark


def compact(reader: Rollout, payload: Record, time: int) -> list[Item]:
    """Returns the items that the context holds from now on."""
    state, message = reader.state, optional_string(payload.get("message"))
    history, before = payload.get("replacement_history"), entries(reader)
    wanted = [entry for entry in before[:1] if entry[1][0] == SYSTEM]
    if history is None:
        wanted += _recent_prompts(before)
        history = [{"type": "message", "role": "user", "content": message}] if message else []
    items = [item for each in history if (item := read_item(reader, each, message)).parts]
    mark_compaction(reader)
    forget_request(reader)
    at, summary = reader.session.length, None
    for item, seq in zip(items, _originals(items, before), strict=True):
        seq = store(reader, item, time) if seq is None else seq
        wanted.append((seq, item.mark))
        if item.parts[0].kind == "summary":
            summary = seq
    if summary is None:  # A migration applied a later rollback here, or the ciphertext was stripped.
        parts = [Part("summary", message or _NO_SUMMARY)]
        summary = store(reader, Item("compacted", None, None, parts, ()), time)
    elif at == reader.session.length:
        reader.next_seq()
    become(reader, wanted, at, "compacted", summary)
    for draft in state.summary_drafts if message else ():
        reader.retract(draft)
    state.summary_drafts, state.compacted_in_turn = [], True
    return items


def roll_back(reader: Rollout, payload: Record) -> None:
    marks, undone = reader.state.marks, count(payload["num_turns"])
    turns = [index for index, mark in enumerate(marks) if mark[0] in (PROMPT, SUMMARY)]
    if not undone or not turns:
        return
    start = turns[-undone:][0]
    while start > turns[0] and marks[start - 1][0] == INJECTED:
        start -= 1
    reader.context.cut(start, reader.next_seq(), "rewound")
    del marks[start:]
    forget_request(reader)


def _originals(items: list[Item], before: list[Entry]) -> list[int | None]:
    """For each item that a compaction keeps unchanged, its event. The newest are matched first."""
    alike: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for seq, (_, content, id_, _) in before:
        alike[content].append((seq, id_))
    found: list[int | None] = []
    for item in reversed(items):
        _, content, id_, _ = item.mark
        others = alike[content]
        fitting = (i for i in reversed(range(len(others))) if not id_ or others[i][1] in (0, id_))
        index = next(fitting, None)
        found.append(None if index is None else others.pop(index)[0])
    return found[::-1]


def _recent_prompts(before: list[Entry]) -> list[Entry]:
    kept, room = [], _KEPT_PROMPT_CHARACTERS
    for seq, mark in reversed(before):
        if mark[0] == PROMPT and room > 0:
            kept.append((seq, mark))
            room -= mark[3]
    return kept[::-1]
