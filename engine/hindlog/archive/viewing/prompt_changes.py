"""What changed from one request to a later one."""

import difflib
import json
import sqlite3
from itertools import islice
from typing import Any, NamedTuple

from hindlog.archive.keys import event_id
from hindlog.archive.requests import Outline, Request, cut_of

Diff = list[tuple[str, str]]  # Lines, each marked `+`, `-` or ` `; `@` stands for lines that are left out.


class Changes(NamedTuple):
    since: Request
    added: list[int]
    removed: dict[str | None, list[int]]  # By the reason for which they left, if the log gives one.
    tools_added: list[str]
    tools_removed: list[str]
    tools_changed: dict[str, Diff]
    system: Diff


def tool_name(tool: dict[str, Any]) -> str:
    return str(tool.get("name") or tool.get("type") or "?")


def tool_text(tool: object) -> str:
    return json.dumps(tool, ensure_ascii=False, indent=2)


def compare(db: sqlite3.Connection, session_id: int, before: Outline, after: Outline) -> Changes:
    had, has = set(before.seqs), set(after.seqs)
    rows = db.execute(
        "SELECT value, (SELECT reason FROM spans WHERE event_id = ? + value AND departed < ?"
        " ORDER BY entered DESC) FROM json_each(?)",
        (
            event_id(session_id, 0),
            cut_of(after.request),
            json.dumps([s for s in before.seqs if s not in has]),
        ),
    )
    removed: dict[str | None, list[int]] = {}
    for seq, reason in rows:
        removed.setdefault(reason, []).append(seq)
    old: dict[str, Any] = {}
    new: dict[str, Any] = {}
    if (
        before.tools is not None and after.tools is not None
    ):  # A list that was not logged is not an empty one.
        old, new = ({tool_name(tool): tool for tool in tools} for tools in (before.tools, after.tools))
    return Changes(
        before.request,
        [seq for seq in after.seqs if seq not in had],
        removed,
        [name for name in new if name not in old],
        [name for name in old if name not in new],
        {
            name: _diff(tool_text(old[name]), tool_text(tool))
            for name, tool in new.items()
            if old.get(name, tool) != tool
        },
        _diff(before.system, after.system)
        if before.system_seq is not None and after.system_seq is not None
        else [],
    )


def _diff(old: str, new: str) -> Diff:
    if old == new:
        return []
    lines = difflib.unified_diff(old.split("\n"), new.split("\n"), n=2, lineterm="")
    return [(line[0], "" if line[0] == "@" else line[1:]) for line in islice(lines, 3, None)]
