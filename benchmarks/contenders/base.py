"""What the measures ask of a contender."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import ClassVar

from benchmarks.log_text import CLAUDE_CODEX, DSH
from benchmarks.queries import Query

HITS_WANTED = 10

# Answers a query with the seconds that it took and the number of hits.
Searcher = Callable[[Query], tuple[float, int]]


class Contender(ExitStack, ABC):
    """One tool on one folder of logs, in a process whose home folders are scratch.

    Closing it stops whatever it started.
    """

    name: ClassVar[str]
    requirement: ClassVar[str | None] = None  # a peer's package, which gets its own virtual environment
    is_whole_tool: ClassVar[bool] = True  # False for a yardstick, which only ingests
    takes_filters: ClassVar[bool] = False
    reads: ClassVar[tuple[str, ...]] = (DSH, CLAUDE_CODEX)
    notes: ClassVar[dict[str, str]] = {}  # by corpus: how its work differs from Hindlog's

    def __init__(self, logs: Path, venv: Path | None):
        super().__init__()
        self.logs = logs
        self.venv = venv

    @abstractmethod
    def ingest(self) -> float:
        """Bring the store up to date with the logs, and return the seconds that it took."""

    @abstractmethod
    def store_bytes(self) -> int: ...

    def sessions_indexed(self) -> int | None:
        return None

    def command_search(self) -> AbstractContextManager[Searcher | None]:
        return nullcontext()

    def in_process_search(self) -> AbstractContextManager[Searcher | None]:
        return nullcontext()
