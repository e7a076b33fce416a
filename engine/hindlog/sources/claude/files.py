"""The files that Claude Code keeps beside a transcript. No path that a log names is ever opened."""

import re
import stat
from pathlib import Path

from hindlog.sources.lines import parse_line
from hindlog.sources.reader import optional_string

MAX_SIDE_FILE_BYTES = 8 << 20
SPILL_OPENING = "<persisted-output>"
_SPILL_NAME = re.compile(r"saved to: [^\n]*[/\\](\w[\w.-]*)[ \r]*$", re.MULTILINE)
_PLAIN_NAME = re.compile(r"\w[\w.-]*")


class TooLarge(Exception):
    """A file beside the transcript is over the limit."""


def stem(transcript: str) -> str:
    return Path(transcript).name.partition(".")[0]


def spilled_output(transcript: str, session_id: str, preview: str) -> str | None:
    """The whole of an output that the model saw a preview of. Subagents spill into their parent's folder."""
    name = _SPILL_NAME.search(preview, 0, 2000)
    if not name or not _PLAIN_NAME.fullmatch(session_id):
        return None
    path = Path(transcript)
    nested = (above.parent for above in path.parents[:3] if above.name == "subagents")
    folder = next(nested, path.parent / session_id) / "tool-results"
    data = _read(folder / name[1], folder, folder.parent)
    return data.decode("utf-8-sig", "replace") if data else None


def subagent_description(transcript: str) -> str | None:
    try:
        meta = parse_line(_read(Path(transcript).with_name(f"{stem(transcript)}.meta.json")))
    except (ValueError, TooLarge):
        return None
    return optional_string(meta.get("description")) if isinstance(meta, dict) else None


def _read(path: Path, *folders: Path) -> bytes:
    """Nothing unless it is a regular file, and neither it nor one of `folders` is a link."""
    try:
        status = path.lstat()
        if not stat.S_ISREG(status.st_mode) or any(folder.is_symlink() for folder in folders):
            return b""
        if status.st_size > MAX_SIDE_FILE_BYTES:
            raise TooLarge
        with path.open("rb") as file:
            return file.read(MAX_SIDE_FILE_BYTES)
    except OSError:
        return b""
