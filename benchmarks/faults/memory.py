"""A memory store with proposals that each change three files, and what those files must then hold."""

import json

from benchmarks.faults.checks import rows
from benchmarks.faults.stage import Stage

_FILES = ("MEMORY.md", "MEMORY-archive.md", "USER.md")
_BETWEEN = "\n§\n"


class Store:
    def __init__(self, stage: Stage, proposals: int, word: str = "tidy"):
        self._stage, self._folder, self._word = stage, stage.dsh / "memories", word
        self._folder.mkdir()
        for name, entries in self._expected([False] * proposals).items():
            if entries:
                (self._folder / name).write_text(_BETWEEN.join(entries) + "\n", "utf-8")
        batch = [
            {
                "summary": f"Tidy {number}",
                "ops": [
                    {"op": "archive", "target": "memory", "match": f"Old fact {number}."},
                    {"op": "remove", "target": "memory", "match": f"Wrong fact {number} "},
                    {
                        "op": "replace",
                        "target": "user",
                        "match": f"Tea {number}.",
                        "content": f"Coffee {number}.",
                    },
                ],
            }
            for number in range(proposals)
        ]
        (path := stage.scratch / "proposals.json").write_text(json.dumps({"proposals": batch}))
        stage.run("memory", "propose", path)

    def statuses(self) -> dict[str, str]:
        query = "SELECT printf('p%04d', id), status FROM proposals ORDER BY id"
        return dict(rows(self._stage.home / "steward.db", query))

    def having(self, *statuses: str) -> list[str]:
        return [id_ for id_, status in self.statuses().items() if status in statuses]

    def expect_none_lost(self):
        """Even before any recovery, an entry on its way to the archive is in one of the two files."""
        held = [entry for name in _FILES for entry in self._entries(name)]
        lost = [n for n in range(len(self.statuses())) if f"Old fact {n}." not in held]
        self._stage.expect(not lost, f"entries {lost} are in no memory file")

    def expect_whole_proposals(self):
        """Any memory command first takes back what a killed one left."""
        self._stage.run("memory", "list")
        applied = [status == "applied" for status in self.statuses().values()]
        for name, entries in self._expected(applied).items():
            odd = sorted(self._entries(name)) != sorted(entries)
            self._stage.expect(not odd, f"{name} does not match {self.statuses()}: {self._entries(name)}")
        kept = rows(self._stage.home / "steward.db", "SELECT count(*) FROM removed")[0][0]
        self._stage.expect(kept == 3 * sum(applied), f"{kept} removed entries for {sum(applied)} proposals")
        self._stage.expect(not list(self._folder.glob(".hindlog-*")), "a temporary file is left in the store")
        self._stage.done["memory checks"] += 1

    def _expected(self, applied: list[bool]) -> dict[str, list[str]]:
        live, archived, user = ["This stays."], [], []
        for number, is_applied in enumerate(applied):
            (archived if is_applied else live).append(f"Old fact {number}.")
            live += [] if is_applied else [f"Wrong fact {number} about {self._word}."]
            user.append(f"Coffee {number}." if is_applied else f"Tea {number}.")
        return dict(zip(_FILES, (live, archived, user), strict=True))

    def _entries(self, name: str) -> list[str]:
        text = path.read_text("utf-8").strip() if (path := self._folder / name).exists() else ""
        return [entry.rpartition("] ")[2] for entry in text.split(_BETWEEN) if entry]  # Without date stamps.
