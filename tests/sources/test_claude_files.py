"""Claude Code transcripts as files: their names, their neighbours, and the ways in which they change."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindlog import Archive
from hindlog.demo.claude_log import ClaudeLog
from hindlog.sources.claude import files
from hindlog.sources.formats import read_log
from tests.conftest import SHARED
from tests.helpers import dump, dump_of, found, run, write_log

ID = "0a1b2c3d-0000-4000-8000-000000000001"
SAMPLES = SHARED / "samples" / "claude"


@pytest.fixture
def projects(tmp_path):
    return tmp_path / "claude" / "projects"


def talk(*prompts, **options):
    log = ClaudeLog(ID, **options)
    for prompt in prompts:
        log.prompt(prompt)
        log.reply("Noted.", "Thinking.")
    return log


def eventful():
    log = talk("数据库 \u2028 wombat")
    log.records.insert(0, {"type": "summary", "summary": "Early title", "leafUuid": "elsewhere"})
    fork = log.leaf
    log.tool("Bash", {"command": "make"}, "numbat")
    log.leaf = fork
    log.compact("so far", preservedMessages={"uuids": [log.prompt("again")]})
    log.reply("Going on.", "Hmm.")
    return log


def only(archive):
    (session,) = dump(archive)["sessions"].values()
    return session


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="needs the samples")
def test_every_sample_is_read(archive):
    assert archive.ingest(SAMPLES).problems == []
    written = {path.stem for path in SAMPLES.rglob("*.jsonl") if b'"parentUuid"' in path.read_bytes()}
    assert {identity[0] for identity in dump(archive)["sessions"]} == written


def test_cut_at_any_byte(tmp_path):
    data = eventful().to_bytes()
    whole = dump_of(write_log(tmp_path, data, f"{ID}.jsonl"))
    line_ends = [at for at, byte in enumerate(data) if byte == 10]

    @settings(max_examples=10)
    @given(st.sets(st.integers(0, len(data)) | st.sampled_from(line_ends), min_size=3, max_size=12))
    def check(cuts):
        with TemporaryDirectory() as folder, Archive(Path(folder, "home")) as archive:
            for cut in sorted({*cuts, len(data)}):
                report = archive.ingest(write_log(Path(folder), data[:cut], f"{ID}.jsonl"))
            assert report.problems == []
            assert dump(archive) == whole

    check()


def test_a_title_alone_is_no_session_and_is_not_lost(archive, projects):
    log = ClaudeLog(ID)
    for _ in ("empty", "title only"):
        log.save(projects)
        assert archive.ingest().problems == []
        assert dump(archive)["sessions"] == {}
        log.note("custom-title", customTitle="Mine")
    log.prompt("hello")
    log.note("ai-title", aiTitle="Theirs")
    log.save(projects)
    archive.ingest()
    assert only(archive)["about"][0][:2] == ("Mine", "user")


def test_the_first_human_prompt_is_the_fallback_title(archive, projects):
    talk("<command-name>/init</command-name>", "first", "second").save(projects)
    archive.ingest()
    assert only(archive)["about"][0][:2] == ("first", "prompt")


@pytest.mark.parametrize("flat", [True, False])
def test_subagents(archive, projects, flat):
    path = talk("errand", agent_id="a1").save(projects)
    if flat:
        path = path.rename(path.parents[2] / path.name)
    path.with_suffix(".meta.json").write_text('{"description": "Look around"}')
    archive.ingest()
    assert list(dump(archive)["sessions"]) == [("agent-a1", "claude", ID, 0)]
    assert only(archive)["about"][0][:5] == ("Look around", "label", "/home/dev/shop", ID, "subagent")
    assert found(archive, "errand") == ["current"]


def test_a_fork_knows_what_it_inherited(archive, projects):
    log = talk("old", "new")
    for record in log.records[:3]:
        record |= {"sessionId": "elder", "forkedFrom": {"sessionId": "elder"}}
    log.save(projects)
    archive.ingest()
    about = dump(archive)["sessions"][ID, "claude", "", 0]["about"][0]
    assert (about[3], about[4], about[6]) == ("elder", "fork", 3)


def test_a_response_is_one_request_that_saw_its_own_branch(archive, projects):
    log = talk("question")
    log.leaf = log.records[0]["uuid"]
    log.reply("Retried.")
    log.save(projects)
    archive.ingest()
    assert [(row[2], *row[-3:]) for row in only(archive)["requests"]] == [
        (1, 8093, 8000, 40),
        (3, 8093, 8000, 20),
    ]
    shown = run("prompt", ID, "2").stdout
    assert "question" in shown and "does not log" in shown
    assert "Noted." not in shown and "Retried." not in shown


def test_no_base64_or_signature_is_stored_and_no_text_in_the_cursor(archive, projects):
    log = talk("wombat")
    log.prompt([{"type": "image", "source": {"type": "base64", "data": "QUJD"}}])
    log.save(projects)
    archive.ingest()
    assert dump(archive)["texts"] == ["Noted.", "Thinking.", "[image]", "wombat"]
    (reading,) = read_log(str(log.save(projects)), None)
    assert b"wombat" not in reading.cursor


@pytest.mark.parametrize("case", ["main", "subagent", "elsewhere", "link", "linked folder", "large"])
def test_spilled_output(archive, projects, tmp_path, monkeypatch, case):
    outside = write_log(tmp_path / "outside", b"numbat", "b1.txt")
    log = talk("go", agent_id="a1" if case == "subagent" else None)
    log.tool("Bash", {}, f"<persisted-output>\nFull output saved to: {outside}\n\nPreview: wombat")
    log.save(projects)
    folder = projects / "-home-dev-shop" / ID / "tool-results"
    if case.startswith("link"):
        link, target = (folder / "b1.txt", outside) if case == "link" else (folder, outside.parent)
        link.parent.mkdir(parents=True)
        link.symlink_to(target)
    elif case != "elsewhere":
        write_log(folder, b"numbat", "b1.txt")
    if case == "large":
        monkeypatch.setattr(files, "MAX_SIDE_FILE_BYTES", 3)
    assert len(archive.ingest().problems) == (case == "large")
    assert found(archive, "wombat") == ["current"]
    assert found(archive, "numbat") == (["log-only"] if case in ("main", "subagent") else [])


@pytest.mark.parametrize("change", ["shrink", "regrow", "same mtime", "drop history"])
def test_a_rewritten_log_loses_no_text(archive, projects, change):
    log = talk("wombat", "quokka")
    path = log.save(projects)
    archive.ingest()
    before, lost, stays = path.stat(), "quokka", "wombat"
    if change == "drop history":
        log.records, lost, stays = log.records[3:], stays, lost
    else:
        log = talk("wombat", *{"shrink": [], "regrow": ["a", "b"], "same mtime": ["numbat"]}[change])
    log.save(projects)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert archive.ingest().problems == []
    assert (found(archive, lost), found(archive, stays)) == (["shadowed"], ["current"])
    assert len(dump(archive)["sessions"]) == 1


def test_a_moved_log_is_the_same_session(archive, projects):
    path = eventful().save(projects)
    archive.ingest()
    before = dump(archive)
    path.parent.rename(projects / "-elsewhere")
    assert archive.ingest().problems == []
    assert dump(archive) == before


def test_the_archive_outlives_the_log(archive, projects):
    def everything():
        shown = run("show", f"{ID}:4").stdout + run("export", ID).stdout
        return (
            dump(archive),
            found(archive, "numbat"),
            [word in shown for word in ("wombat", "numbat", "so far")],
        )

    eventful().save(projects)
    archive.ingest()
    before = everything()
    shutil.rmtree(projects)
    archive.ingest()
    assert everything() == before
    assert before[1:] == (["shadowed"], [True] * 3)
