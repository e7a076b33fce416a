"""Logs go through a real ingest and every reading command. Two pieces must give what the whole gives."""

import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import orjson

from benchmarks.fuzz import seeds
from benchmarks.fuzz.mutating import Target, json_lines, with_words
from hindlog import Archive
from hindlog.errors import InputError
from tests.helpers import dump, frame, run, write_log

_PLAYTHROUGH = "keeper/one"
_WORKSPACE = {
    "../../catalog.json": {
        "playthroughs": [
            {
                "id": "one",
                "path": f"{_PLAYTHROUGH}/timeline.json",
                "ext": {"pmpDshTavern": {"characterId": "k", "characterName": "K", "playthroughNumber": 1}},
            }
        ]
    },
    "timeline.json": {"nodes": [{"variants": [{"sessionId": "root"}]}], "head": {"sessionId": "root"}},
    "archive/manifest.json": {"target": {"playthroughId": "one", "rootSessionId": "root"}},
    "archive/floors/0000.json": {"mes": "pool", "name": "K", "send_date": "June 5, 2024 3:07pm"},
    "archive/floors/0001.json": {"mes": "灯塔", "is_user": True, "_role": "user", "send_date": 1760000000000},
    "archive/visibility.json": {"floors": {"0": {"sent": True}, "1": {"sent": False}}},
    "archive/summaries/index.json": {
        "entries": [
            {"id": "a", "file": "a.md", "fromFloor": 0, "toFloor": 1, "createdAt": 1},
            {"id": "b", "file": "a.md", "fromFloor": 0, "toFloor": 0, "supersededBy": "a"},
        ]
    },
    "archive/summaries/a.md": "A summary.",
    "archive/state/current.json": {"place": "harbour"},
}


def _emptied(scratch: Path) -> Callable[[], Archive]:
    """Opens the archive of the command line as new. Copying an empty one is quicker than migrating."""
    Archive(scratch / "empty").close()

    def open_empty() -> Archive:
        for folder in ("hindlog_home", "logs"):
            shutil.rmtree(scratch / folder, ignore_errors=True)
        return Archive(shutil.copytree(scratch / "empty", scratch / "hindlog_home"))

    return open_empty


def _read_everything(archive: Archive) -> None:
    run("sessions")
    archive.search("pool")
    for session in (each.id for each in archive.sessions() if each.id.strip()):
        with suppress(InputError):  # Not every id can be typed.
            archive.session(session)
            run("show", "--", session)
            run("lost", "--", session)
            for number, _ in enumerate(archive.requests(session), 1):
                archive.prompt(session, number)
            for format_ in ("markdown", "json"):
                "".join(archive.export(session, format_)).encode()


def _line_log(scratch: Path, logs: list[bytes], name: str = "log.jsonl") -> Target:
    open_empty = _emptied(scratch)

    def check(data: bytes) -> None:
        with open_empty() as archive:
            archive.ingest(path := write_log(scratch / "logs", data, name))
            whole = dump(archive)
            _read_everything(archive)
        cut = zlib.crc32(data) % (len(data) + 1)
        with open_empty() as archive:
            archive.ingest(write_log(scratch / "logs", data[:cut], name))
            with path.open("ab") as file:
                file.write(data[cut:])
            archive.ingest(path)
            pieces = dump(archive)
        assert pieces == whole, f"cut at {cut}: {_difference(whole, pieces)}"

    return Target(check, logs, json_lines)


def _difference(whole: dict, pieces: dict) -> object:
    for identity, tables in whole["sessions"].items():
        for name, rows in tables.items():
            if odd := set(rows) ^ set(pieces["sessions"].get(identity, {}).get(name, ())):
                return name, [("whole" if row in rows else "pieces", row) for row in odd]
    return "texts or sessions", set(whole["texts"]) ^ set(pieces["texts"])


dsh = partial(_line_log, logs=seeds.dsh_logs())
claude = partial(_line_log, logs=seeds.claude_logs())
codex = partial(_line_log, logs=seeds.codex_logs())


def frames(scratch: Path) -> Target:
    log = seeds.dsh_logs()[1]
    logs = [
        frame(log),
        b"".join(map(frame, log.splitlines(keepends=True))),
        frame(log[:500]) + frame(log[500:]),
    ]
    return _line_log(scratch, logs, "log.jsonl.zstd")._replace(mutate=with_words(["\0", "P*M\x18\0\0\0\0"]))


def tavern(scratch: Path) -> Target:
    """Each line of an input is one file of the workspace."""
    open_empty = _emptied(scratch)

    def check(data: bytes) -> None:
        with open_empty() as archive:
            for name, line in zip(_WORKSPACE, data.split(b"\n"), strict=False):
                path = (scratch / "logs" / _PLAYTHROUGH / name).resolve()
                write_log(path.parent, line, path.name)
            archive.ingest(scratch / "logs")
            _read_everything(archive)

    return Target(check, [b"\n".join(map(orjson.dumps, _WORKSPACE.values()))], json_lines)
