"""Lays out the chart of context sizes, in percent of its width and height."""

from itertools import pairwise
from math import ceil, log10
from typing import NamedTuple

from hindlog.archive.viewing.growth import Growth, Size

_MOST_POINTS = 300
_STEPS = 4


class Point(NamedTuple):
    x: float
    y: float
    left: float  # A click anywhere in this column counts as one on the point.
    width: float
    size: Size


class Chart(NamedTuple):
    points: list[Point]
    levels: list[tuple[float, str]]
    ticks: list[tuple[float, int]]
    compactions: list[tuple[float, int]]


def lay_out(growth: Growth) -> Chart | None:
    if not growth.sizes:
        return None
    sizes = _thinned(growth.sizes)
    step = _round_step(max(size.tokens for size in sizes) / _STEPS)
    steps = ceil(max(size.tokens for size in sizes) / step)

    def x(number: float) -> float:
        return round((number - 0.5) / growth.requests * 100, 2)

    def y(tokens: int) -> float:
        return round(100 - tokens / (step * steps) * 100, 2)

    xs = [x(size.number) for size in sizes]
    bounds = [0, *(round((left + right) / 2, 2) for left, right in pairwise(xs)), 100]
    every = _round_step(growth.requests / 6)
    return Chart(
        [
            Point(xs[at], y(size.tokens), bounds[at], round(bounds[at + 1] - bounds[at], 2), size)
            for at, size in enumerate(sizes)
        ],
        [(y(tokens), _short(tokens)) for tokens in range(0, step * steps + 1, step)],
        [(x(number), number) for number in sorted({1, *range(every, growth.requests + 1, every)})],
        [
            (x(each.after_request + 0.5), each.seq)
            for each in growth.shrinkings
            if each.reason == "compacted" and each.seq >= growth.about.inherited_below
        ],
    )


def _thinned(sizes: list[Size]) -> list[Size]:
    """The smallest and the largest of each stretch, so that no peak or drop is smoothed away."""
    if len(sizes) <= _MOST_POINTS:
        return sizes
    length = ceil(len(sizes) / (_MOST_POINTS // 2))
    kept = {sizes[0], sizes[-1]}
    for start in range(0, len(sizes), length):
        stretch = sorted(sizes[start : start + length], key=lambda size: size.tokens)
        kept |= {stretch[0], stretch[-1]}
    return sorted(kept)


def _round_step(least: float) -> int:
    unit: int = 10 ** int(log10(max(least, 1)))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)


def _short(tokens: int) -> str:
    return next(
        (f"{tokens / unit:g}{sign}" for unit, sign in ((1e6, "M"), (1e3, "k")) if tokens >= unit), str(tokens)
    )
