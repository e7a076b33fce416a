"""Cuts the best window out of a text."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hindlog.text.matching import Span
from hindlog.text.tokens import fold

WIDTH = 220
_LEAD = 40


class Snippet(NamedTuple):
    text: str
    highlights: list[Span]


def best_window(occurrences: Sequence[Sequence[Span]], weights: Sequence[float]) -> list[Span]:
    """The occurrences inside the window whose distinct words weigh the most."""
    marks = sorted((span, word) for word, spans in enumerate(occurrences) for span in spans)
    inside: Counter[int] = Counter()
    best, best_weight, weight, first = (0, 0), 0.0, 0.0, 0
    for last, ((_, end), word) in enumerate(marks):
        inside[word] += 1
        weight += weights[word] if inside[word] == 1 else 0
        while first < last and end - marks[first][0][0] > WIDTH - _LEAD:
            leaving = marks[first][1]
            inside[leaving] -= 1
            weight -= 0 if inside[leaving] else weights[leaving]
            first += 1
        if weight > best_weight + 1e-9:
            best, best_weight = (first, last + 1), weight
    if not best_weight:
        return []
    start = marks[best[0]][0][0]
    return [span for span, _ in marks[best[0] :] if span[0] < start + WIDTH]


def unfolded(spans: list[Span], text: str, folded: str) -> list[Span]:
    """Move spans of the folded text to the original, where folding changed its length."""
    if len(text) == len(folded) or not spans:
        return spans
    # Skip ahead in large steps, so that only the window itself is measured a character at a time.
    origin = consumed = 0
    step = 256
    while origin < len(text) and consumed + (length := len(fold(text[origin : origin + step]))) < spans[0][0]:
        origin, consumed = origin + step, consumed + length
    window = text[origin : origin + step + 3 * WIDTH]

    def original(offset: int) -> int:
        return origin + bisect_left(
            range(len(window)), offset - consumed, key=lambda n: len(fold(window[:n]))
        )

    return [(original(start), original(end)) for start, end in spans]


def snippet(text: str, spans: list[Span]) -> Snippet:
    """One line around the spans, which are in order, with their places in that line."""
    start = max(0, min(spans[0][0] - _LEAD, len(text) - WIDTH)) if spans else 0
    end = start + WIDTH
    if start and spans and (space := text.find(" ", start, min(start + 15, spans[0][0]))) >= 0:
        start = space + 1
    line, at = "…" if start else "", start
    highlights: list[Span] = []
    for first, last in spans:
        first, last = max(first, at), min(last, end)
        if first < last:
            line += _one_line(text[at:first], trim_start=at == start)
            opening = highlights.pop()[0] if highlights and first == at else len(line)
            line += _one_line(text[first:last])
            highlights.append((opening, len(line)))
            at = last
    line += _one_line(text[at:end], trim_start=at == start).rstrip()
    return Snippet(line + ("…" if end < len(text) else ""), highlights)


def _one_line(text: str, trim_start: bool = False) -> str:
    squeezed = " ".join(f"x{text}x".split())[1:-1]
    return squeezed.lstrip() if trim_start else squeezed
