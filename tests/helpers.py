"""What many tests need: the command line in this process, and archives that can be compared."""

import json
import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from click.testing import CliRunner

from hindlog import Archive
from hindlog.archive.texts import unpack
from hindlog.cli import main
from hindlog.compression import zstd
from hindlog.demo.dsh_log import DshLog

HINDLOG = [sys.executable, "-m", "hindlog"]

_OF_SESSION = "BETWEEN (?1 << 32) - 2147483648 AND (?1 << 32) + 2147483647 ORDER BY 1, 2"
_DUMPED = {
    "about": "SELECT title, title_source, project, parent, relation, updated, inherited_below, generation,"
    " length FROM sessions WHERE id = ?1",
    "events": "SELECT seq, type, role, time, message_id, surface, reason, replaced_by FROM events"
    f" WHERE id {_OF_SESSION}",
    "parts": "SELECT event_id - (?1 << 32), position, kind, tool, call_id, unpack(body)"
    f" FROM parts JOIN texts ON texts.id = text_id WHERE event_id {_OF_SESSION}",
    "spans": "SELECT event_id - (?1 << 32), entered, position, departed, reason, replaced_by FROM spans"
    f" WHERE event_id {_OF_SESSION}",
    "requests": "SELECT seq, purpose, cut, model, header, members, note, input_tokens, cached_tokens,"
    f" output_tokens FROM requests WHERE id {_OF_SESSION}",
}


def run(*arguments, status=0, color=False):
    """Run a command and check its exit status."""
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, color=color)
    assert result.exit_code == status, result.output
    return result


def run_json(*arguments, status=0):
    return json.loads(run(*arguments, "--json", status=status).stdout)


def dsh_root():
    """The scratch folder where Hindlog looks for DSH's logs by default."""
    return Path(os.environ["DSH_HOME"]) / "sessions"


def dump(archive):
    """All that an archive holds, without row ids and paths. It also checks the index against the texts."""
    with closing(sqlite3.connect(archive.path)) as db:
        db.create_function("unpack", 1, unpack)
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        indexed = db.execute("SELECT rowid FROM texts_fts ORDER BY 1").fetchall()
        assert indexed == db.execute("SELECT id FROM texts ORDER BY 1").fetchall()
        rows = db.execute("SELECT id, session, agent, incarnation, staged FROM sessions").fetchall()
        sessions = {
            tuple(identity): {name: db.execute(query, (id_,)).fetchall() for name, query in _DUMPED.items()}
            for id_, *identity in rows
        }
        texts = sorted(text for (text,) in db.execute("SELECT unpack(body) FROM texts"))
    return {"sessions": sessions, "texts": texts}


def dump_of(*paths):
    """The dump of a new archive that ingested these paths, one after the other."""
    with TemporaryDirectory() as home, Archive(home) as archive:
        for path in paths:
            archive.ingest(path)
        return dump(archive)


def chat(session_id, *prompts, **options):
    """A session with one short turn for each prompt."""
    log = DshLog(session_id, **options)
    for prompt in prompts:
        log.prompt(prompt)
        log.reply("Noted.")
    return log


def frame(data):
    return zstd.compress(data, options={zstd.CompressionParameter.checksum_flag: 1})


def write_log(folder, data, name="session.v4.jsonl"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(data)
    return folder / name


def found(archive, query, **filters):
    """The label of each hit."""
    return [hit.surface for hit in archive.search(query, **filters).hits]
