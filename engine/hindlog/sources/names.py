"""What the names of files say about the logs among them. Every search imports this, and no reader."""

import os
import re

from hindlog.paths import agent_home

LOOKED_FOR = (
    "DSH logs (session*.jsonl, .zstd) and exports (dsh-session-*.zip), Claude Code transcripts (*.jsonl), "
    "Codex rollouts (rollout-*.jsonl, .zst) and Tavern playthroughs (timeline.json or archive/floors)"
)
REMOVED_FOLDER = "removed"  # In Hindlog's home.
# A note goes by this and its path, since any file may be one, a log too.
NOTES_ROOT = "notes:"
NOTE = f"{NOTES_ROOT}//"
THREAD_NAMES = "session_index.jsonl"
_DSH_NAME = re.compile(r"session(?:\.v([1-9][0-9]*))?\.jsonl(?:\.zstd)?")
_NOT_LOGS = frozenset({"history.jsonl"})  # Typed prompts over again.


def default_roots() -> list[str]:
    codex = agent_home("codex")
    roots = [agent_home("dsh") / "sessions", agent_home("claude") / "projects"]
    roots += [codex / "sessions", codex / "archived_sessions", codex / THREAD_NAMES]
    return [os.path.realpath(root) for root in roots]


def log_names(names: list[str]) -> list[str]:
    """Those of one folder's files that may be logs. Their content decides which format each is."""
    generations = [(int(match[1] or 0), name) for name in names if (match := _DSH_NAME.fullmatch(name))]
    if generations and len(names) == 1:
        return names
    present = set(names)
    others = [
        name
        for name in names
        if (name.endswith(".jsonl") and name not in _NOT_LOGS)
        or (name.endswith(".jsonl.zst") and name.removesuffix(".zst") not in present)
        or (name.startswith("dsh-session-") and name.endswith(".zip"))
    ]
    if not generations:
        return others
    return [max(generations)[1], *(name for name in others if not name.startswith("session."))]


def must_be_a_log(path: str) -> bool:
    """Whether the name alone promises a session. Any other .jsonl file may be somebody else's data."""
    name = os.path.basename(path)
    return name.startswith("rollout-") or _DSH_NAME.fullmatch(name) is not None


def is_playthrough(folder: str, files: list[str], subfolders: list[str]) -> bool:
    if "archive" in subfolders and os.path.isdir(os.path.join(folder, "archive", "floors")):
        return True
    catalogued = "timeline.json" in files and os.path.isfile(tavern_catalog(folder))
    return catalogued or (
        os.path.basename(folder).startswith("playthrough-")
        and ("timeline.json" in files or "archive" in subfolders)
    )


def tavern_catalog(playthrough: str) -> str:
    return os.path.join(os.path.dirname(os.path.dirname(playthrough)), "catalog.json")


def split_zip_path(path: str) -> tuple[str, str] | None:
    """A log inside an export goes by the zip's path followed by the member's name."""
    found = re.match(r"(?is)(.+?\.zip)[/\\](.+)", path) if ".zip" in path.lower() else None
    return (found[1], found[2].replace(os.sep, "/")) if found and os.path.isfile(found[1]) else None
