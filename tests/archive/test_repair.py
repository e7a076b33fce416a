import sqlite3
from contextlib import closing

import pytest

from hindlog import Archive
from tests.helpers import chat, dsh_root, dump, found, run, run_json


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM texts_fts_data",
        "DELETE FROM texts_fts_data WHERE id > 10",
        "UPDATE texts_fts_data SET block = x'ffffffffffffffffff'",
        "DELETE FROM texts_fts_docsize",
        "DELETE FROM texts_fts_config",
    ],
)
def test_a_damaged_index_is_noticed_and_rebuilt_without_the_logs(damage):
    path = chat("one", "heron 数据库").save(dsh_root())
    with Archive() as archive:
        archive.ingest()
        before = dump(archive)
    path.unlink()
    with closing(sqlite3.connect(archive.path)) as db, db:
        db.execute(damage)

    [check] = [each for each in run_json("doctor", status=1)["checks"] if each["name"] == "index"]
    assert (check["ok"], check["remedy"]) == (False, "Run `hindlog reindex`.")
    run("reindex")
    with Archive() as archive:
        assert (dump(archive), found(archive, "数据库"), archive.health().index_damage) == (
            before,
            ["current"],
            [],
        )


def test_a_backup_is_a_whole_home_even_in_the_middle_of_a_write(archive, tmp_path):
    chat("one", "heron").save(dsh_root())
    archive.ingest()
    run("config", "set", "language", "zh")
    before = dump(archive)
    with closing(sqlite3.connect(archive.path)) as writer:
        writer.execute("DELETE FROM events")
        assert run_json("backup", tmp_path / "copy")["files"] == ["archive.db", "config.toml"]
    with Archive(tmp_path / "copy") as copy:
        assert dump(copy) == before
    assert "not empty" in run("backup", tmp_path / "copy", status=1).stderr
