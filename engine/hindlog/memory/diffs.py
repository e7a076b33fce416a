"""The difference between two entries: by word, and by character where words have no spaces."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

from hindlog.text.placeholders import PLACEHOLDER

_TOKEN = re.compile(rf"{PLACEHOLDER.pattern}|[0-9A-Za-z_À-ӿ]+|.", re.DOTALL)
_MOST_COMPARISONS = 1_000_000  # Past this many pairs of tokens, whole lines are compared.


class Span(NamedTuple):
    kind: str  # `same`, `removed` or `added`
    text: str


def diff(before: str, after: str) -> list[Span]:
    """Without the `added` spans it spells `before`, and without the `removed` ones `after`."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    is_long = len(old) * len(new) > _MOST_COMPARISONS
    if is_long:
        old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    spans, old_at, new_at = [], 0, 0
    for old_start, new_start, size in SequenceMatcher(None, old, new, autojunk=is_long).get_matching_blocks():
        same = "".join(old[old_start : old_start + size])
        if len(same) == 1 and old_start > 0 and old_start + size < len(old):
            continue  # One space or character shared by chance would only chop up the change around it.
        spans += [
            Span("removed", "".join(old[old_at:old_start])),
            Span("added", "".join(new[new_at:new_start])),
            Span("same", same),
        ]
        old_at, new_at = old_start + size, new_start + size
    return [span for span in spans if span.text]
