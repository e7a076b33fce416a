"""Checks an installation, and says how to mend what is wrong."""

import os
import shlex
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from hindlog.archive.facade import Archive
from hindlog.config import MemorySettings, load_settings
from hindlog.errors import HindlogError
from hindlog.memory import vocabularies
from hindlog.memory.health import ledger_damage, store_health
from hindlog.memory.token_counts import VOCABULARY_FILE

_OLDEST_SQLITE = (3, 40)
_OVERDUE_DAYS = 20  # Claude Code deletes its logs after 30.


class Check(NamedTuple):
    name: str
    ok: bool
    detail: str
    remedy: str | None = None
    items: Sequence[str] = ()


def _check(name: str, faults: Sequence[str], healthy: str, failed: str, remedy: str) -> Check:
    return Check(name, False, failed, remedy, faults) if faults else Check(name, True, healthy)


def run_checks(home: Path, thorough: bool = True, catch_up: Callable[[], None] | None = None) -> list[Check]:
    """A thorough run reads the whole database. `catch_up` is called once the last sweep's age is noted."""
    checks = [_sqlite()]
    try:
        settings = load_settings(home)
        checks.append(Check("settings", True, "valid"))
        with Archive(home, read_only=True) as archive:
            sweep = _sweep(archive.mirror.last_sweep())
            if catch_up:
                with suppress(HindlogError):  # The checks themselves say what is wrong.
                    catch_up()
            checks += [_privacy(home), sweep, *_archive_checks(archive, thorough)]
        checks += [*_steward_checks(home, settings.memory, thorough), _tokenizer(home, thorough)]
    except HindlogError as error:
        checks.append(
            Check("archive" if len(checks) > 1 else "settings", False, "cannot be used", str(error))
        )
    return checks


def _sqlite() -> Check:
    with closing(sqlite3.connect(":memory:")) as db:
        has_fts5 = ("ENABLE_FTS5",) in db.execute("PRAGMA compile_options").fetchall()
    detail = f"{sqlite3.sqlite_version}, {'with' if has_fts5 else 'without'} FTS5"
    if has_fts5 and sqlite3.sqlite_version_info >= _OLDEST_SQLITE:
        return Check("sqlite", True, detail)
    return Check("sqlite", False, detail, "Use a Python whose SQLite is 3.40 or newer and has FTS5.")


def _sweep(swept: float | None) -> Check:
    days = int((time.time() - swept) / 86_400) if swept else 0
    if days < _OVERDUE_DAYS:
        return Check("sweep", True, "not overdue")
    remedy = "Agents delete old logs. Run `hindlog setup AGENT`, or `hindlog ingest` on a schedule."
    return Check("sweep", False, f"the logs had not all been checked for {days} days", remedy)


def _privacy(home: Path) -> Check:
    exposed = [
        str(path) for path in (home, *home.glob("*.db")) if os.name == "posix" and path.stat().st_mode & 0o077
    ]
    return _check(
        "privacy",
        exposed,
        f"only you can read {home}",
        "others have access",
        f"Run `chmod -R go= {shlex.quote(str(home))}`.",
    )


def _archive_checks(archive: Archive, thorough: bool) -> Iterator[Check]:
    health = archive.health(thorough)
    if thorough:
        yield _check("archive", health.damage, "sound", "damaged", f"Restore {archive.path} from a backup.")
        yield _check("index", health.index_damage, "sound", "damaged", "Run `hindlog reindex`.")
    if health.logs:
        yield Check(
            "sources",
            True,
            f"{health.logs:,} logs",
            items=[root for root in health.roots if os.path.exists(root)],
        )
    else:
        yield Check("sources", False, "no logs found in", "Run `hindlog ingest FOLDER`.", health.roots)
    unread = [f"{path} {message}" for path, message in health.unread]
    yield _check(
        "freshness", unread, "up to date", f"{len(unread):,} logs are behind", "Run `hindlog ingest`."
    )
    problems = [f"{path}: {message}" for path, message in health.problems]
    waiting = [f"{path}: {message}" for path, message in health.unfinished]
    if problems:
        remedy = "The rest of each log is indexed. Mend or remove the file, and run `hindlog ingest`."
        yield Check("logs", False, "some are not fully indexed", remedy, problems + waiting)
    else:
        yield Check("logs", True, "no problems", items=waiting)


def _steward_checks(home: Path, settings: MemorySettings, thorough: bool) -> Iterator[Check]:
    store, ledger = store_health(settings, thorough), home / "steward.db"
    yield _check(
        "memory files",
        store.unreadable,
        f"{store.files:,} read" if store.files else "none found",
        "some cannot be read",
        "The steward leaves these alone until you mend them.",
    )
    yield _check(
        "memory form",
        store.irregular,
        "canonical",
        "evolve will refuse to edit",
        "Save each with LF line ends, one final newline, no BOM and no blank line beside a `§`.",
    )
    yield _check(
        "memory locks",
        store.stale_locks,
        "none is stale",
        "left by a process that has ended",
        "Delete them, or let the next write do so.",
    )
    yield _check(
        "steward",
        ledger_damage(ledger, thorough),
        ("sound" if thorough else "readable") if ledger.exists() else "not used yet",
        "cannot be used",
        f"Restore {ledger} from a backup, or move it aside, which loses the queue and undo.",
    )


def _tokenizer(home: Path, thorough: bool) -> Check:
    if not (home / VOCABULARY_FILE).exists():
        return Check("tokenizer", True, "no vocabulary, so token counts are estimates")
    try:
        if thorough:
            vocabularies.installed(home)
    except (HindlogError, OSError) as error:
        return Check("tokenizer", False, str(error), "Run `hindlog memory tokenizer --fetch`, or `--remove`.")
    return Check("tokenizer", True, "a vocabulary is installed")
