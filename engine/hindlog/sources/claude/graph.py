"""The tree of a Claude Code transcript's records, packed so that saving and loading it stay cheap."""

from array import array
from base64 import b64decode, b64encode
from typing import Any

from xxhash import xxh3_64_intdigest

NONE = -1
RECORD, RESPONSE, CALL, RESULT = range(4)  # The kinds of id that lead to a node.
_SCANS_BEFORE_INDEXING = 64


class Graph:
    """A node is a seq. Its group is the first line of the response that it is part of, or answers.

    Ids are kept as 64-bit hashes. Parents never form a cycle.
    """

    def __init__(self, saved: dict[str, Any] | None = None) -> None:
        self.parents, self.groups, self.flags = array("i"), array("i"), array("B")
        self._keys, self._named = array("Q"), array("i")
        self._orphans: dict[str, list[int]] = saved["orphans"] if saved else {}
        self._index: dict[int, int] | None = None if saved else {}
        self._scans = 0
        if saved:
            for column, packed in zip(self._columns(), saved["columns"], strict=True):
                column.frombytes(b64decode(packed))

    def save(self) -> dict[str, Any]:
        columns = [b64encode(column).decode() for column in self._columns()]
        return {"columns": columns, "orphans": self._orphans}

    def add(self, parent: int = NONE, group: int = NONE, flags: int = 0) -> int:
        self.parents.append(parent)
        self.groups.append(group)
        self.flags.append(flags)
        return len(self.flags) - 1

    def name(self, kind: int, id_: str, node: int) -> None:
        key = xxh3_64_intdigest(id_.encode(), kind)
        self._keys.append(key)
        self._named.append(node)
        if self._index is not None:
            self._index[key] = node

    def find(self, kind: int, id_: object) -> int:
        """The node that was last given this id."""
        if not isinstance(id_, str):
            return NONE
        key = xxh3_64_intdigest(id_.encode(), kind)
        if self._index is None:
            self._scans += 1
            if self._scans <= _SCANS_BEFORE_INDEXING:  # A short append does not repay an index.
                return self._scan(key)
            self._index = dict(zip(self._keys, self._named, strict=True))
        return self._index.get(key, NONE)

    def find_all(self, kind: int, ids: object) -> list[int]:
        nodes = (self.find(kind, id_) for id_ in ids) if isinstance(ids, list) else ()
        return [node for node in nodes if node != NONE]

    def ancestry(self, node: int, lowest: int = 0) -> list[int]:
        """The node and its ancestors, up to the first that lies before `lowest`."""
        nodes = []
        while node >= lowest:
            nodes.append(node)
            node = self.parents[node]
        return nodes

    def await_parent(self, uuid: str, child: int) -> None:
        self._orphans.setdefault(_orphan_key(uuid), []).append(child)

    def late_children(self, uuid: str, node: int) -> list[int]:
        """The records that were written before this parent of theirs, but for its own ancestors."""
        children = self._orphans.pop(_orphan_key(uuid), None) if self._orphans else None
        return sorted(set(children).difference(self.ancestry(node))) if children else []

    def _columns(self) -> "tuple[array[int], ...]":
        return self.parents, self.groups, self.flags, self._keys, self._named

    def _scan(self, key: int) -> int:
        keys, wanted = self._keys.tobytes(), array("Q", [key]).tobytes()
        at = keys.rfind(wanted)
        while at > 0 and at % len(wanted):
            at = keys.rfind(wanted, 0, at + len(wanted) - 1)
        return self._named[at // len(wanted)] if at >= 0 else NONE


def _orphan_key(uuid: str) -> str:
    return str(xxh3_64_intdigest(uuid.encode()))
