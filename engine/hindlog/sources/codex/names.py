"""Reads the names that Codex gives its threads."""

from hindlog.sources.line_log import records_from
from hindlog.sources.lines import Position
from hindlog.sources.reader import optional_string
from hindlog.sources.records import Naming, Title

INHERITED_PROMPT_RANK, PROMPT_RANK, RENAME_RANK, INDEX_RANK = range(4)


def read_thread_names(path: str) -> list[Naming]:
    """The names in session_index.jsonl, where the last line about a thread wins."""
    names: dict[str, str] = {}
    with open(path, "rb") as file:
        for record in records_from(file, path, Position()):
            thread, name = optional_string(record.get("id")), record.get("thread_name")
            if thread and isinstance(name, str):
                names[thread] = name
    return [
        Naming("codex", id_, Title(name, "user", INDEX_RANK)) for id_, name in names.items() if name.strip()
    ]
