"""The model's context as a list that a reader edits."""

from collections.abc import Container, Iterable, Sequence

from hindlog.sources.records import CURRENT, SHADOWED, UNKNOWN, Changes, Label, Span

_IN_CONTEXT = Label(CURRENT)


class Context:
    """Keeps the order of the events in context, and writes each move down as spans and labels.

    `at` is the seq of the record that causes a move. A request cut at a seq sees all moves below it.
    """

    def __init__(self, seqs: list[int], positions: list[int], changes: Changes) -> None:
        self.seqs = seqs
        self.positions = positions
        self.write_to(changes)

    def write_to(self, changes: Changes) -> None:
        self._changes = changes
        self._open_spans: dict[int, int] = {}

    def append(self, seq: int, at: int) -> None:
        self._enter(len(self.seqs), seq, at, self.positions[-1] + 1 if self.positions else 0)

    def replace(self, start: int, stop: int, seq: int, reason: str) -> None:
        """Put `seq` in the place of the events at the indexes from `start` up to `stop`."""
        position = self.positions[start]
        self._leave(start, stop, seq, reason, seq)
        self._enter(start, seq, seq, position)

    def cut(self, start: int, at: int, reason: str, replaced_by: int | None = None) -> None:
        """Take out everything from the index `start` on."""
        self._leave(start, len(self.seqs), at, reason, replaced_by)

    def take_out(self, index: int, at: int, reason: str, replaced_by: int | None = None) -> None:
        self._leave(index, index + 1, at, reason, replaced_by)

    def remove(self, seqs: Container[int], at: int, reason: str, replaced_by: int | None = None) -> None:
        for index in reversed([index for index, seq in enumerate(self.seqs) if seq in seqs]):
            self._leave(index, index + 1, at, reason, replaced_by)

    def become(self, seqs: Sequence[int], at: int, reason: str, replaced_by: int | None = None) -> None:
        """Make the list this one. An event that only moves leaves for the reason `moved` and enters anew."""
        self.remove(set(self.seqs).difference(seqs), at, reason, replaced_by)
        same = next(
            (index for index, pair in enumerate(zip(self.seqs, seqs, strict=False)) if pair[0] != pair[1]),
            len(self.seqs),
        )
        self.cut(same, at, "moved")
        for seq in seqs[same:]:
            self.append(seq, at)

    def insert_unsure(self, seq: int, start: int, stop: int) -> None:
        """Enter an event which replaced some of those from `start` up to `stop`, it is not known which."""
        if start >= stop:
            self.append(seq, seq)
            return
        self.doubt(self.seqs[start:stop])
        self._enter(start, seq, seq, self.positions[start])

    def doubt(self, seqs: Iterable[int]) -> None:
        self._changes.labels.update(dict.fromkeys(seqs, Label(UNKNOWN)))

    def _enter(self, index: int, seq: int, at: int, position: int) -> None:
        self.seqs.insert(index, seq)
        self.positions.insert(index, position)
        self._open_spans[seq] = len(self._changes.spans)
        self._changes.spans.append(Span(seq, at, position))
        self._changes.labels[seq] = _IN_CONTEXT

    def _leave(self, start: int, stop: int, at: int, reason: str, replaced_by: int | None) -> None:
        changes, label = self._changes, Label(SHADOWED, reason, replaced_by)
        for seq in self.seqs[start:stop]:
            changes.labels[seq] = label
            index = self._open_spans.pop(seq, None)
            if index is None:
                changes.departures.append((seq, at, reason, replaced_by))
            else:
                span = changes.spans[index]
                changes.spans[index] = Span(seq, span.entered, span.position, at, reason, replaced_by)
        del self.seqs[start:stop], self.positions[start:stop]
