"""Groups live entries. A cluster is one wording or a pair of them, so likeness never chains."""

from collections.abc import Sequence
from typing import NamedTuple

from hindlog.memory.audit.findings import Cluster, Rows
from hindlog.memory.audit.neighbours import Neighbours
from hindlog.memory.audit.relations import KINDS, Relation, relate
from hindlog.memory.audit.wording import Wording, likeness
from hindlog.memory.entries import Entry

_TWINS_IN_A_PAIR = 3


class Statement(NamedTuple):
    wording: Wording
    entries: list[Entry]  # All that are worded so for the same readers, oldest first.
    store: str
    project: str | None
    branches: frozenset[str]


def statements_of(oldest_first: Sequence[Entry]) -> list[Statement]:
    found: dict[object, Statement] = {}
    for entry in oldest_first:
        wording, scope = Wording(entry.body), (entry.file.store, entry.file.project, entry.branches)
        key = (wording.words or wording.text, scope)
        found.setdefault(key, Statement(wording, [], *scope)).entries.append(entry)
    return list(found.values())


def find_clusters(statements: Sequence[Statement], rows: Rows) -> list[Cluster]:
    clusters = [
        Cluster("duplicate", "same wording", [rows[entry] for entry in each.entries])
        for each in statements
        if len(each.entries) > 1
    ]
    index = Neighbours([each.wording.terms for each in statements], len(statements))
    for number, newer in enumerate(statements):
        terms = newer.wording.terms
        near = [statements[other] for other in index.near(terms, before=number)]
        near = [other for other in near if _share_readers(other, newer)]
        near.sort(key=lambda other: -likeness(other.wording.terms, terms))
        for rank, older in enumerate(near[: index.effort]):
            relation = _relation(older, newer)
            if relation and (relation.kind != "related" or rank == 0):
                members = older.entries[:_TWINS_IN_A_PAIR] + newer.entries[:_TWINS_IN_A_PAIR]
                clusters.append(Cluster(*relation, [rows[entry] for entry in members]))
    return sorted(clusters, key=lambda cluster: KINDS.index(cluster.kind))


def _share_readers(a: Statement, b: Statement) -> bool:
    if a.project and b.project and a.project != b.project:
        return False
    return not (a.branches and b.branches and a.branches.isdisjoint(b.branches))


def _relation(older: Statement, newer: Statement) -> Relation | None:
    relation = relate(older.wording, newer.wording)
    if relation and older.store != newer.store:  # Each agent needs its own copy.
        return relation if relation.kind in ("contradiction", "superseded") else None
    if relation and older.branches != newer.branches:
        is_wider = not (older.branches and newer.branches) and relation.kind == "duplicate"
        return relation if is_wider else Relation("related", "for different branches: keep both")
    return relation
