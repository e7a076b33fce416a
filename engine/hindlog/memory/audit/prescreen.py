"""Sorts archived entries by whether a live entry, in any track, already says what they do."""

import re
from collections.abc import Iterator, Sequence

from hindlog.memory.audit.clustering import Statement
from hindlog.memory.audit.coverage import is_restated, leftover, uncovered
from hindlog.memory.audit.findings import Rows, Screened
from hindlog.memory.audit.neighbours import Neighbours
from hindlog.memory.audit.wording import Wording
from hindlog.memory.entries import Entry

BUCKETS = ("ingested", "undecided", "archive-only")
_WORTH_A_LOOK = 0.3
_ARCHIVING_REASON = re.compile(r"\n（归档理由：[^\n]*）$")


def screen(archived: Sequence[Entry], live: Sequence[Statement], rows: Rows) -> Iterator[Screened]:
    index = Neighbours([each.wording.terms for each in live] if archived else [], len(archived))
    for entry in archived:
        wording, row = Wording(_ARCHIVING_REASON.sub("", entry.body)), rows[entry]
        terms = wording.terms
        near = [live[number] for number in index.near(terms)]
        near = [each for each in near if not entry.file.project or each.project in (None, entry.file.project)]
        near.sort(key=lambda each: -len(terms & each.wording.terms))
        whole = next(
            (each for each in near if _stands_for(each, entry) and is_restated(wording, each.wording)), None
        )
        best = whole or next(iter(near), None)
        share = len(terms & best.wording.terms) / len(terms) if best else 0
        if not best or share < _WORTH_A_LOOK:
            yield Screened("archive-only", row, None, round(share, 2), [])
            continue
        match = rows[best.entries[-1]]
        if whole:
            left = []
        elif row.text == entry.text:
            left = leftover(wording, [best.wording])
        else:  # A clause on its own may not show that it holds a secret.
            left = uncovered(row.text, [match.text])
        yield Screened("ingested" if whole else "undecided", row, match, round(share, 2), left)


def _stands_for(live: Statement, archived: Entry) -> bool:
    """What holds on one branch, or is known to another agent, is not the same fact."""
    on_its_branches = not live.branches or frozenset() < archived.branches <= live.branches
    return on_its_branches and live.store == archived.file.store
