"""Changes a JSON file's text only where its value changes, so that the user's layout stays."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_SEPARATOR = re.compile(r"\s*[:,]?\s*")


class _Member(NamedTuple):
    key: str | None  # None in a list.
    value: Any
    lead: str  # What stands between the comma and the value.
    text: str


def json_change(change: Callable[[dict[str, Any]], None]) -> Callable[[str], str]:
    """Turn a function that alters a JSON object into one from text to text."""

    def changed(text: str) -> str:
        source = text if text.strip() else "{}\n"
        try:
            old, new = (json.loads(source, object_pairs_hook=_without_repeats) for _ in range(2))
        except (json.JSONDecodeError, RecursionError) as error:
            raise ValueError(f"it is not valid JSON ({error})") from error
        if not isinstance(new, dict):
            raise ValueError("it is not a JSON object")
        change(new)
        if new == old:
            return text
        body = source.strip()
        first_line = re.search(r'\n([ \t]*)"', body)
        indent = first_line[1] if first_line else None if old else "  "
        return source.replace(body, _rewritten(body, old, new, indent, 0), 1)

    return changed


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"it has the key {key!r} twice in one object")
        found[key] = value
    return found


def _rewritten(text: str, old: Any, new: Any, indent: str | None, depth: int) -> str:
    if old == new:
        return text
    if not (old and new and isinstance(old, dict | list) and type(old) is type(new)):
        return _dumped(new, indent, depth)
    members, parts = list(_members(text)), []
    gap = " " if indent is None else "\n" + indent * (depth + 1)
    for index, (key, value) in enumerate(new.items() if isinstance(new, dict) else enumerate(new)):
        if isinstance(new, dict):
            member = next((each for each in members if each.key == key), None)
        elif len(new) == len(old):
            member = members[index]
        else:
            member = next((each for each in members if each.value == value), None)
        if member:
            parts.append(member.lead + _rewritten(member.text, member.value, value, indent, depth + 1))
        else:
            name = f"{json.dumps(key)}: " if isinstance(new, dict) else ""
            parts.append(gap + name + _dumped(value, indent, depth + 1))
    return text[0] + ",".join(parts) + text[len(text[:-1].rstrip()) :]


def _dumped(value: Any, indent: str | None, depth: int) -> str:
    return json.dumps(value, indent=indent, ensure_ascii=False).replace("\n", "\n" + (indent or "") * depth)


def _members(text: str) -> Iterator[_Member]:
    """Of a valid object or list that is not empty."""

    def next_token(position: int) -> int:
        separator = _SEPARATOR.match(text, position)
        return separator.end() if separator else position

    begin = 1
    while begin:
        key, start = None, next_token(begin)
        if text[0] == "{":
            key, end = _DECODER.raw_decode(text, start)
            start = next_token(end)
        value, end = _DECODER.raw_decode(text, start)
        yield _Member(key, value, text[begin:start], text[start:end])
        begin = text.find(",", end) + 1
