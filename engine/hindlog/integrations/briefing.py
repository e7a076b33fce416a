"""The text that an agent is given at a session's start and after a compaction."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path

from hindlog.archive.facade import Archive
from hindlog.config import Settings, load_settings
from hindlog.errors import HindlogError
from hindlog.memory.facade import Steward
from hindlog.memory.snapshot.facade import snapshot
from hindlog.memory.stores import claude_files, evolve_files
from hindlog.paths import agent_home
from hindlog.templates import CARD_PREAMBLE, in_language

# Past 10,000 characters or bytes, Claude Code and Codex put a hook's text into a file instead.
HOOK_BYTES = 9_500
_COMPACTIONS_ON_CARD = 3
_LOG_PATIENCE_SECONDS = 1.0
_FRESH_COMPACTION_MS = 30_000
_CLEAN_UP_RULE = {
    "en": "A clean-up is a proposal (memory_propose), never a memory entry.",
    "zh": "整理记忆只能通过提案（memory_propose），不要把整理情况写成记忆条目。",
}


class Briefing:
    """One part that fails is left out and noted in `faults`; the others are still given."""

    def __init__(self, home: Path, agent: str, session: str | None, project: Path | None) -> None:
        self._home, self._agent, self._session, self._project = home, agent, session, project
        self._settings: Settings = load_settings(home)
        self.faults: list[str] = []

    def text(self, source: str, with_nudge: bool = True) -> str:
        """`source` says why it is asked for: `startup`, `compact`, `resume` and so on."""
        nudge = self._safely(self._nudge) if with_nudge else ""
        card = "" if source in ("startup", "clear") else self._safely(lambda: self._card(source == "compact"))
        rest = "\n\n".join(filter(None, [nudge, card]))
        notes = self._safely(lambda: self._notes(len(rest.encode()) + 2))
        self._safely(self._mirror_logs)
        return "\n\n".join(filter(None, [notes, rest]))

    def _safely(self, part: Callable[[], str]) -> str:
        try:
            return part()
        except (HindlogError, OSError) as error:
            self.faults.append(str(error))
            return ""

    def _mirror_logs(self) -> str:
        """Claude Code deletes its logs after 30 days, whether or not anybody has searched."""
        with Archive(self._home) as archive:
            archive.mirror.sweep_in_background_if_due()
        return ""

    def _nudge(self) -> str:
        with Steward(self._home, project=self._project, agent=self._agent) as steward:
            line = steward.nudge(self._settings.language)
        return f"{line} {_CLEAN_UP_RULE[self._settings.language]}" if line else ""

    def _notes(self, taken: int) -> str:
        if not self._settings.snapshot.files:
            return ""
        cap = self._settings.snapshot.total_max_bytes
        if self._agent != "dsh":
            cap = min(cap or HOOK_BYTES, HOOK_BYTES - taken)
        loaded = list(self._loaded_by_agent())
        notes = snapshot(
            home=self._home, already_loaded=loaded, for_dsh=self._agent == "dsh", total_max_bytes=cap
        )
        return notes.text.rstrip()

    def _card(self, just_compacted: bool) -> str:
        from hindlog.archive.recall_card import recall_card

        settings, deadline = self._settings, time.monotonic() + _LOG_PATIENCE_SECONDS
        with Archive(self._home) as archive:
            while self._session:
                archive.catch_up()
                compacted = archive.last_compaction(self._agent, self._session)
                # The agent may call before it has written the compaction down.
                is_fresh = compacted and time.time() * 1000 - compacted < _FRESH_COMPACTION_MS
                if is_fresh or not just_compacted or time.monotonic() > deadline:
                    break
                time.sleep(0.05)
            if not self._session or not compacted:
                return ""
            report = archive.lost(self._session, last=_COMPACTIONS_ON_CARD)
        preamble = in_language(settings.recall.card_preamble, CARD_PREAMBLE, settings.language)[:1000]
        card = recall_card(report, settings.recall.card_bytes, settings.language)
        return f"{preamble}\n{card}".strip() if card else ""

    def _loaded_by_agent(self) -> Iterator[Path]:
        project, home = self._project, agent_home(self._agent)
        upward = [project, *project.parents] if project else []
        if self._agent == "claude":
            names = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
            yield from (folder / name for folder in upward for name in names)
            yield from (
                path
                for folder in (home, *(each / ".claude" for each in upward[:1]))
                for path in folder.glob("rules/*.md")
            )
            yield from (file.path for file in claude_files(project) if file.archive)
            return
        top = next((index for index, folder in enumerate(upward) if (folder / ".git").exists()), 0)
        if self._agent == "codex":
            for folder in (home, *upward[: top + 1]):
                override = folder / "AGENTS.override.md"
                yield override if override.exists() else folder / "AGENTS.md"
            return
        names_ = ("AGENTS.md", "CLAUDE.md", "AGENTS.local.md", "CLAUDE.local.md")
        yield from (folder / name for folder in upward[: top + 1] for name in names_)
        with Steward(self._home, project=project, read_only=True) as steward:
            yield from (file.path for file in evolve_files(steward.directory, project) if file.archive)
