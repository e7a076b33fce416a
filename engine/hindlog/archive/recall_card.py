"""The short form of a report of losses, small enough to hand back to a model."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from hindlog.archive.lost import LISTS, LostReport
from hindlog.errors import InputError
from hindlog.text.terminal import inert_line

_LABELS = {
    "en": {
        "prompts": "User said",
        "files": "File",
        "commands": "Command",
        "errors": "Error",
        "identifiers": "Name",
    },
    "zh": {"prompts": "用户说", "files": "文件", "commands": "命令", "errors": "错误", "identifiers": "名称"},
}
_PROMPT_BYTES, _FACT_BYTES, _SHORTEST_BYTES = 300, 160, 24
_PROMPTS_SHARE = 0.6
_ELLIPSIS = "…"


def recall_card(report: LostReport, max_bytes: int, language: str = "en") -> str:
    """One line for each item, in at most `max_bytes` of UTF-8. Empty if nothing was lost or nothing fits."""
    if language not in _LABELS:
        raise InputError(f"A card can be in {' or '.join(_LABELS)}, not {language!r}.")
    prompts, *others = (_candidates(report, name) for name in LISTS)
    in_turn = filter(None, chain.from_iterable(zip_longest(*others)))
    lines: dict[bool, list[str]] = {True: [], False: []}
    used = -1  # The last line needs no line break.
    # Prompts come first but leave room for the rest, and then take whatever that did not need.
    waiting: list[tuple[str, str, str]] = []
    for candidates, cap in (
        (prompts, int(max_bytes * _PROMPTS_SHARE)),
        (in_turn, max_bytes),
        (chain(waiting, prompts), max_bytes),
    ):
        for name, text, ref in candidates:
            is_prompt = name == "prompts"
            opening, closing = f"- {_LABELS[language][name]}: ", f" [{inert_line(ref)}]"
            room = (cap if used >= 0 else max_bytes) - used - 1 - len((opening + closing).encode())
            text = _within(inert_line(text), _PROMPT_BYTES if is_prompt else _FACT_BYTES)
            if len(text.encode()) > room:
                if used >= 0 or room < _SHORTEST_BYTES:
                    if candidates is prompts:
                        waiting.append((name, text, ref))
                    break
                text = _within(text, room)
            line = opening + text + closing
            lines[is_prompt].append(line)
            used += len(line.encode()) + 1
    return "\n".join(lines[True] + lines[False])


def _candidates(report: LostReport, name: str) -> Iterator[tuple[str, str, str]]:
    """Each compaction's best, the newest first, then each one's second best, and so on."""
    newest_first = sorted(report.compactions, key=lambda loss: (loss.reason == "pruned", -loss.seq))
    seen = set()
    for item in chain.from_iterable(zip_longest(*(getattr(loss, name) for loss in newest_first))):
        if item and item.text not in seen:
            seen.add(item.text)
            yield name, item.text, item.ref


def _within(text: str, size: int) -> str:
    encoded = text.encode()
    if len(encoded) <= size:
        return text
    return encoded[: size - len(_ELLIPSIS.encode())].decode(errors="ignore") + _ELLIPSIS
