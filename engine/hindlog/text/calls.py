"""Tool calls are stored as logged, a name and JSON, and are searched and shown decoded."""

import json
from collections.abc import Callable, Iterator
from typing import Any


def readable_call(text: str) -> str:
    tool, _, arguments = text.partition("\n")
    try:
        lines = "\n".join(_lines(_parse(arguments)))
    except (ValueError, RecursionError):
        return text
    return f"{tool}\n{_encodable(lines)}"


def rewrite_arguments(text: str, rewrite: Callable[[str], str]) -> str:
    """Apply `rewrite` to each decoded string of a call. The call keeps its bytes if none changes."""
    tool, _, arguments = text.partition("\n")
    try:
        before = _parse(arguments)
        after = _rewritten(before, rewrite)
        return text if after == before else f"{tool}\n{_encodable(json.dumps(after, ensure_ascii=False))}"
    except (ValueError, RecursionError):
        return text


_parse = json.JSONDecoder(strict=False).decode


def _lines(value: Any, key: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            yield from _lines(item, f"{name}: ")
    elif isinstance(value, list):
        if all(isinstance(item, str) for item in value):
            yield key + " ".join(value)
        else:
            for item in value:
                yield from _lines(item, key)
    else:
        yield key + (value if isinstance(value, str) else json.dumps(value))


def _rewritten(value: Any, rewrite: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {name: _rewritten(item, rewrite) for name, item in value.items()}
    if isinstance(value, list):
        return [_rewritten(item, rewrite) for item in value]
    return rewrite(_encodable(value)) if isinstance(value, str) else value


def _encodable(text: str) -> str:
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
