"""Each input is a memory file of both formats, a note to cut and a proposal."""

import json
import zlib
from contextlib import suppress
from pathlib import Path

from benchmarks.fuzz.mutating import Target, json_lines, with_words
from hindlog import Steward
from hindlog.errors import InputError
from hindlog.memory.documents import Document, parse
from hindlog.memory.entries import LIVE, MemoryFile
from hindlog.memory.snapshot.cutting import Body
from tests.memory.test_markdown_memory import NOTES
from tests.memory_helpers import op, write_track

_ENTRIES = (
    "[id:0123abcd] [2026-01-02] Use port 8080 for src/app.py",
    "[2026-02-03] [branch:main] Do not use port 8080, now 9090 since v1.2",
    "[dsh-only] 提交前先跑测试",
    "提交前先跑测试",
)
_WORDS = [
    *(
        "\n§\n",
        "§",
        "\n",
        "\r\n",
        "\r",
        "\n- ",
        "\n# ",
        "\n```\n",
        "\n---\n",
        "> ",
        "    ",
        "\n1. ",
        "[a]: b\n",
    ),
    *(
        "\ufeff",
        "\x85",
        "\x0c",
        "\0",
        "[2026-13-45] ",
        "[0000-00-00] ",
        "[summary:",
        "[branch:",
        "9",
        "²",
        "。",
    ),
]
_text_mutator = with_words(_WORDS)


def _words(document: Document) -> list[str]:
    return sorted(document.text().replace("\ufeff", "").split())


def _edit_and_revert(file: MemoryFile, data: bytes) -> None:
    before, edited = parse(file, data), parse(file, data)
    if file.is_markdown:
        assert before.text().encode() == data
    if not before.entries:
        return
    number = zlib.crc32(data)
    entry = edited.entries[number % len(edited.entries)]
    edited.change([(entry, "- Something new" if number & 256 else None)])
    after, reverted = (parse(file, edited.text().encode()) for _ in range(2))
    reverted.revert(before, after)
    assert _words(reverted) == _words(before)


def memory(scratch: Path) -> Target:
    steward = Steward(project=scratch)

    def check(data: bytes) -> None:
        if data.startswith(b"{"):
            write_track("MEMORY.md", *_ENTRIES)
            with suppress(InputError):
                for id_ in steward.propose(data).ids:
                    steward.review(id_)
                    steward.reject(id_)
            return
        text = data.decode(errors="replace")
        write_track("MEMORY.md", text)
        if zlib.crc32(data) % 4 == 0:  # The audit is by far the slowest step.
            steward.audit(track="memory", older_than_days=1)
        for keep_end in (False, True):
            cut = Body(text).within(limit := zlib.crc32(data) % (len(data) + 1), keep_end)
            assert cut in text and len(cut.encode()) <= limit
        for store in ("evolve", "claude"):
            _edit_and_revert(MemoryFile(store, "memory", LIVE, scratch / "MEMORY.md"), text.encode())

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        return (json_lines if data.startswith(b"{") else _text_mutator)(data, most, seed)

    proposal = {
        "summary": "s",
        "reason": "r",
        "cwd": ".",
        "ops": [op("replace", "9090", "x"), op("archive", "app")],
    }
    seeds = [NOTES, "\n§\n".join(_ENTRIES), json.dumps(proposal), json.dumps({"proposals": [proposal]})]
    return Target(check, [each.encode() for each in seeds], mutate, 4000)
