"""Changes agents' files safely: shown first, backed up, read back, and removable without a trace."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hindlog.errors import HindlogError, InputError, StorageError
from hindlog.files import write_atomically

_BOM = "\ufeff"
_SKILLS = Path(__file__).parents[1] / "skills"


class Options(NamedTuple):
    agent: str
    profile: str | None = None
    preset: str | None = None


class SharedFile(NamedTuple):
    """A file that is the user's. Both functions take text with LF line ends, and must be idempotent.

    They raise ValueError for a file that they cannot safely change.
    """

    path: Path
    install: Callable[[str], str]
    uninstall: Callable[[str], str]


class OwnFile(NamedTuple):
    path: Path
    text: str
    editable: bool = False  # Then the user's edits are kept, on setup and on removal.


Wiring = Sequence[SharedFile | OwnFile]


class Edit(NamedTuple):
    """None is a file that does not exist."""

    path: Path
    before: str | None
    after: str | None


class Plan(NamedTuple):
    edits: list[Edit]
    notes: list[str]
    receipts: dict[str, Any]  # By path: the text before setup, and the text that setup left.


def hindlog_command(*arguments: str) -> list[str]:
    """An agent starts this inside the user's project, whose own modules must not be imported."""
    return [sys.executable, "-P", "-m", "hindlog", *arguments]


def skill_files(folder: Path, names: Iterable[str] = ("history-recall", "memory-cleanup")) -> list[OwnFile]:
    return [
        OwnFile(folder / name / "SKILL.md", (_SKILLS / name / "SKILL.md").read_text("utf-8"), True)
        for name in names
    ]


class Installation:
    """One wiring of one agent, and the receipt that remembers it."""

    def __init__(self, home: Path, name: str) -> None:
        self._home, self._receipt = home, home / "setup" / f"{name}.json"
        try:
            self.saved: dict[str, Any] = json.loads(_read(self._receipt) or "{}")
            if self.saved != {}:
                Options(**self.saved["options"])
        except (ValueError, TypeError, KeyError) as error:
            raise StorageError(f"{self._receipt} is damaged. Delete it and run setup again.") from error

    def plan(self, wiring: Wiring, remove: bool = False) -> Plan:
        plan = Plan([], [], {})
        for file in wiring:
            present, receipt = _read(file.path), self.saved.get("files", {}).get(str(file.path))
            untouched = receipt is not None and receipt["left"] == present
            if isinstance(file, OwnFile):
                if file.editable and present not in (None, file.text) and not untouched:
                    plan.notes.append(f"{file.path} has your edits, and is kept.")
                    continue
                original, wanted = None, None if remove else file.text
            else:
                original = (
                    receipt["original"]
                    if untouched
                    else present and _changed(file.path, present, file.uninstall)
                )
                wanted = original if remove else _changed(file.path, present or "", file.install)
            if wanted != present:
                plan.edits.append(Edit(file.path, present, wanted))
            if not remove:
                plan.receipts[str(file.path)] = {"original": original, "left": wanted}
        return plan

    def apply(self, plan: Plan, options: dict[str, Any]) -> Path | None:
        """All of the edits or none. Returns the folder of the backups, if there were files to back up."""
        backups = self._back_up(plan.edits)
        made = {str(folder) for edit in plan.edits for folder in edit.path.parents if not folder.exists()}
        folders = sorted({*self.saved.get("folders", ()), *made}, reverse=True)
        done: list[Edit] = []
        try:
            for edit in plan.edits:
                if _read(edit.path) != edit.before:
                    raise StorageError(f"{edit.path} changed meanwhile. Run setup again.")
                done.append(edit)
                _write(edit.path, edit.after)
                if _read(edit.path) != edit.after:
                    raise StorageError(f"{edit.path} did not read back as it was written.")
            receipt = {"options": options, "files": plan.receipts, "folders": folders}
            if not plan.receipts:
                _write(self._receipt, None)
            elif receipt != self.saved:
                _write(self._receipt, json.dumps(receipt, indent=1))
        except (HindlogError, KeyboardInterrupt) as error:
            stuck = [str(edit.path) for edit in reversed(done) if not _undo(edit)]
            _remove_if_empty(sorted(made, reverse=True))
            if stuck:
                where = f" The old files are in {backups}." if backups else ""
                raise StorageError(f"{error} Could not put back {', '.join(stuck)}.{where}") from error
            raise
        _remove_if_empty(() if plan.receipts else folders)
        return backups

    def _back_up(self, edits: list[Edit]) -> Path | None:
        # The random end keeps two runs within one second apart.
        name = f"{self._receipt.stem}-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(3).hex()}"
        folder = self._home / "backups" / name
        existing = [edit for edit in edits if edit.before is not None]
        for number, edit in enumerate(existing, 1):
            _write(folder / f"{number}-{edit.path.name}", edit.before)
        return folder if existing else None


def _undo(edit: Edit) -> bool:
    """A write that failed has left its file as it was, and would only fail again."""
    with suppress(HindlogError):
        if _read(edit.path) == edit.before:
            return True
    try:
        _write(edit.path, edit.before)
    except HindlogError:
        return False
    return True


def _changed(path: Path, text: str, change: Callable[[str], str]) -> str:
    """A file keeps its byte-order mark and its line ends."""
    plain = text.removeprefix(_BOM).replace("\r\n", "\n")
    try:
        changed = change(plain)
    except ValueError as error:
        raise InputError(f"{path} was left alone: {error}. Mend it, and run setup again.") from error
    if changed == plain:
        return text
    return _BOM * text.startswith(_BOM) + (changed.replace("\n", "\r\n") if "\r\n" in text else changed)


def _read(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise StorageError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8, and was left alone.") from error


def _write(path: Path, text: str | None) -> None:
    try:
        if text is None:
            Path(os.path.realpath(path)).unlink(missing_ok=True)  # A symlink is the user's, and stays.
        else:
            for folder in reversed(path.parents):
                if not folder.exists():
                    folder.mkdir(mode=0o700)
            write_atomically(path, text)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error


def _remove_if_empty(folders: Iterable[str]) -> None:
    for folder in folders:
        with suppress(OSError):
            os.rmdir(folder)
