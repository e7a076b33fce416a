import zipfile

import pytest

from tests.helpers import chat, dump, dump_of, found, run_json


@pytest.fixture
def logs():
    parent = chat("parent", "the export works")
    child = parent.spawn("child", "Audit")
    child.prompt("a subagent's finding")
    return parent, child


def export(path, parent, child):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.writestr("session.v4.jsonl", parent.to_bytes(compressed=False))
        zipped.writestr("subagents/child/session.v4.jsonl", child.to_bytes(compressed=False))
        zipped.writestr("media/picture.png", b"\x89PNG")
    return path


def test_an_export_equals_its_logs_and_is_no_second_copy(archive, logs, tmp_path):
    for log in logs:
        log.save(tmp_path / "logs")
    export(tmp_path / "downloads" / "dsh-session-parent.zip", *logs)
    assert archive.ingest(tmp_path / "downloads").problems == []
    assert dump(archive) == dump_of(tmp_path / "logs")
    assert archive.ingest().sessions == 0
    assert archive.ingest(tmp_path / "logs").problems == []
    assert dump(archive) == dump_of(tmp_path / "logs")


def test_a_replaced_export_is_read_again(archive, logs, tmp_path):
    path = export(tmp_path / "any-name.zip", *logs)
    archive.ingest(path)
    logs[0].prompt("a later turn")
    export(path, *logs)
    assert len(run_json("search", "later")["hits"]) == 1


def test_a_damaged_export_is_named(archive, logs, tmp_path):
    path = export(tmp_path / "any-name.zip", *logs)
    whole = path.read_bytes()
    path.write_bytes(whole[:200])
    assert archive.ingest(path).problems == [(str(path), "is not a whole zip file")]
    path.write_bytes(whole[:100] + b"\0" * 20 + whole[120:])
    [problem] = archive.ingest(path).problems
    assert "damaged" in problem.message
    assert found(archive, "finding") == ["current"]


@pytest.mark.parametrize("compressed", [True, False])
def test_one_log_under_any_name(archive, logs, tmp_path, compressed):
    (tmp_path / "saved.txt").write_bytes(logs[0].to_bytes(compressed))
    assert archive.ingest(tmp_path / "saved.txt").problems == []
    assert found(archive, "export") == ["current"]


def test_a_folder_of_other_things_says_what_was_looked_for(archive, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "rows.jsonl").write_text('{"a": 1}\n[2]\n')
    [problem] = archive.ingest(tmp_path / "data").problems
    assert all(name in problem.message for name in ("DSH", "Claude Code", "Codex", "Tavern"))
