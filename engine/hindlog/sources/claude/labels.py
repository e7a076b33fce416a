"""Works out, one record at a time, which records of a Claude Code transcript are in the context.

Selected are the path from the leaf up to the last compaction, what that compaction kept, and every line
and result of a response that has a line among those. A move looks only at the nodes from the lowest one
that it touches, so its cost does not grow with the log.
"""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Any

from hindlog.sources.claude.graph import NONE, RECORD, Graph
from hindlog.sources.reader import LineReader, Record, State, optional_string
from hindlog.sources.records import CURRENT, SHADOWED, Label

SENDABLE, RESPONSE_LINE, _ON_PATH, _KEPT, _SELECTED = 1, 2, 4, 8, 16
_IN_CONTEXT = SENDABLE | _SELECTED


@dataclass(slots=True)
class ChainState(State):
    leaf: int = NONE
    root: int = NONE  # Where the path ends.
    boundary: int = NONE
    summary: int = NONE
    anchor: str | None = None  # The uuid of the record that the preserved ones follow.
    preserved: list[int] = field(default_factory=list)
    kept: list[int] = field(default_factory=list)
    # Events that a compaction takes out name its summary, so the context waits until that has come.
    waiting_from: int | None = None


class Labeller:
    def __init__(self, graph: Graph, reader: LineReader[Any]) -> None:
        self._graph, self._flags, self._reader, self._context = graph, graph.flags, reader, reader.context
        self._state: ChainState = reader.state

    def advance(self, node: int) -> None:
        """Make a new record the leaf."""
        state, flags, group = self._state, self._flags, self._graph.groups[node]
        responds = flags[node] & RESPONSE_LINE
        if (
            self._graph.parents[node] == state.leaf != NONE
            and state.waiting_from is None
            and (not responds or group == node or flags[group] & _SELECTED)
        ):
            state.leaf = node
            flags[node] |= _ON_PATH | _SELECTED
            if flags[node] & SENDABLE:
                self._context.append(node, node)
        elif responds:
            # What a response's place in the tree shows had happened before its request was sent.
            self._update(self._move(node), node - 1, settle=True)
        else:
            self._update(self._move(node), node)

    def jump(self, leaf: int, at: int) -> None:
        """Make an earlier record the leaf, or with NONE empty the context."""
        self._settle(at)
        self._update(self._move(leaf), at)

    def adopt(self, children: list[int], parent: int) -> None:
        state = self._state
        leaf, lowest = state.leaf, self._move(NONE)
        for child in children:
            self._graph.parents[child] = parent
        self._update(min(lowest, self._move(leaf)), parent)

    def compact(self, boundary: int, metadata: Record) -> None:
        self._settle(boundary - 1)
        state, lowest = self._state, self._move(NONE)
        state.boundary, state.summary = boundary, NONE
        state.preserved, state.anchor = self._preserved(metadata)
        state.waiting_from = min(lowest, self._move(boundary))

    def summarise(self, node: int) -> None:
        if self._state.boundary != NONE and self._state.summary == NONE:
            self._state.summary = node
        self._update(self._move(node), node, settle=True)

    def drop(self, nodes: list[int], at: int, reason: str) -> None:
        """Take records out for good, wherever the leaf goes later."""
        self._settle(at)
        present = {node for node in nodes if self._is_in(node)}
        for node in nodes:
            self._flags[node] &= ~SENDABLE
        if present:
            self._context.remove(present, at, reason)

    def label_waiting(self) -> None:
        """Set the labels, but no spans, while a compaction's summary has yet to come."""
        state = self._state
        if state.waiting_from is None:
            return
        newer = (node for node in range(state.boundary, len(self._flags)) if self._flags[node] & SENDABLE)
        self._reader.changes.labels |= {
            node: Label(CURRENT) if self._is_in(node) else Label(SHADOWED, *self._why_out(node))
            for node in (*self._context.seqs, *newer)
        }

    def _is_in(self, node: int) -> bool:
        return self._flags[node] & _IN_CONTEXT == _IN_CONTEXT

    def _is_cleared(self) -> bool:
        state = self._state
        if state.leaf == NONE:
            return True
        return state.root > max(state.boundary, state.summary) and self._graph.parents[state.root] == NONE

    def _why_out(self, node: int) -> tuple[str, int | None]:
        state = self._state
        if state.waiting_from is not None and node < state.boundary:
            return "compacted", None if state.summary == NONE else state.summary
        cleared = state.leaf == NONE or (node < state.root and self._is_cleared())
        return "cleared" if cleared else "rewound", None

    def _preserved(self, metadata: Record) -> tuple[list[int], str | None]:
        graph = self._graph
        listed, segment = (metadata.get(key) for key in ("preservedMessages", "preservedSegment"))
        listed, segment = (found if isinstance(found, dict) else {} for found in (listed, segment))
        anchor = optional_string(listed.get("anchorUuid") or segment.get("anchorUuid"))
        if "uuids" in listed:
            return graph.find_all(RECORD, listed["uuids"]), anchor
        head, tail = (graph.find(RECORD, segment.get(end)) for end in ("headUuid", "tailUuid"))
        nodes = graph.ancestry(tail)
        return nodes[: nodes.index(head) + 1] if head in nodes else [], anchor

    def _move(self, leaf: int) -> int:
        """Lay the path to another leaf and select anew. Returns the lowest node that may have changed."""
        state, flags, parents = self._state, self._flags, self._graph.parents
        floor, changed, fork = max(state.boundary, 0), [], leaf
        while fork >= floor and not flags[fork] & _ON_PATH:
            changed.append(fork)
            fork = parents[fork]
        if fork < floor:
            state.root = changed[-1] if changed else NONE
        node = state.leaf
        while node >= floor and node != fork:
            changed.append(node)
            node = parents[node]
        for node in changed:
            flags[node] ^= _ON_PATH
        state.leaf = leaf
        changed += self._keep()
        groups = self._graph.groups
        lowest = min((groups[n] if flags[n] & RESPONSE_LINE else n for n in changed), default=len(flags))
        self._select(lowest)
        return lowest

    def _keep(self) -> list[int]:
        """Mark what the last compaction adds to the path. Returns the nodes whose mark changed."""
        state, kept = self._state, []
        if state.boundary != NONE and not self._is_cleared():
            missed = state.summary != NONE and not self._flags[state.summary] & _ON_PATH
            kept = [*state.preserved, *(range(state.boundary, state.summary + 1) if missed else ())]
        if kept == state.kept:
            return []
        changed, state.kept = list(set(kept).symmetric_difference(state.kept)), kept
        for node in changed:
            self._flags[node] ^= _KEPT
        return changed

    def _select(self, lowest: int) -> None:
        flags, groups = self._flags, self._graph.groups
        nodes = range(lowest, len(flags))
        live = {groups[n] for n in nodes if flags[n] & RESPONSE_LINE and flags[n] & (_ON_PATH | _KEPT)}
        for node in nodes:
            group = groups[node]
            with_group = flags[group] & _SELECTED if NONE < group < lowest else group in live
            if with_group or flags[node] & (_ON_PATH | _KEPT):
                flags[node] |= _SELECTED
            else:
                flags[node] &= ~_SELECTED

    def _settle(self, at: int) -> None:
        if self._state.waiting_from is not None:
            self._update(len(self._flags), at, settle=True)

    def _update(self, lowest: int, at: int, settle: bool = False) -> None:
        """Bring the context into line with the selection from the node `lowest` on."""
        state, context = self._state, self._context
        if state.waiting_from is not None:
            lowest = state.waiting_from = min(lowest, state.waiting_from)
            if not settle:
                return
            self.label_waiting()
        seqs = context.seqs
        anchor = max(
            state.boundary, self._graph.find(RECORD, state.anchor) if state.anchor else state.summary
        )
        if lowest <= anchor:  # Up to the anchor, the context is not in the order of the file.
            lowest, start = min(lowest, min(seqs, default=lowest)), 0
        else:
            start = bisect_left(seqs, lowest)
        wanted = [node for node in range(lowest, len(self._flags)) if self._is_in(node)]
        wanted.sort(key=lambda node: anchor + 0.5 if node < state.boundary else node)
        for index in reversed(range(start, len(seqs))):
            if not self._is_in(seqs[index]):
                context.take_out(index, at, *self._why_out(seqs[index]))
        same = 0
        while start + same < len(seqs) and seqs[start + same] == wanted[same]:
            same += 1
        context.cut(start + same, at, "moved")
        for node in wanted[same:]:
            context.append(node, max(at, node))
        state.waiting_from = None
