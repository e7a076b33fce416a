"""Finds the texts that are most like a given one, at a cost that does not grow with their number."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain


class Neighbours:
    """An inverted index that follows a text's rarest terms. Few texts are searched more thoroughly."""

    def __init__(self, terms: Sequence[frozenset[str]], searches: int) -> None:
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, each in enumerate(terms):
            for term in each:
                self._holders[term].append(number)
        self.effort = max(1, min(10, 4000 // max(searches, 1)))

    def near(self, terms: frozenset[str], before: int | None = None) -> list[int]:
        """Those that share most rare terms first. With `before`, only texts of a lower number."""
        holders, reach = self._holders, 4 * self.effort
        rarest = sorted(
            (len(found), term)
            for term in terms
            if (found := holders.get(term)) and (before is None or found[0] < before)
        )
        lists = []
        for count, term in rarest[:reach]:
            end = count if before is None else bisect_left(holders[term], before)
            lists.append(holders[term][max(end - reach, 0) : end])
        shared = Counter(chain.from_iterable(lists))
        return sorted(shared, key=shared.__getitem__, reverse=True)[:reach]
