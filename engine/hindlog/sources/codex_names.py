"""Reads the names that Codex gives its threads."""

from hindlog.sources.records import Naming


def read_thread_names(path: str) -> list[Naming]:
    return []
