import json
import shutil

import pytest

from tests.conftest import SHARED
from tests.helpers import chat, dsh_root, dump, dump_of, found, run_json

FIRST = "playthrough-11112222-3333-4444-5555-666677778888"


def put(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), "utf-8")


def entry(name, **details):
    return {"id": name, "path": f"keeper/{name}/timeline.json", "ext": {"pmpDshTavern": details}}


def timeline(*sessions):
    return {"nodes": [{"variants": [{"sessionId": session} for session in sessions]}]}


def add_floor(folder, number, text):
    floor = {
        "is_user": number % 2 == 1,
        "mes": text,
        "name": "守塔人",
        "send_date": 1_760_000_000_000 + number,
    }
    put(folder / f"archive/floors/{number:04}.json", floor)


@pytest.fixture
def folder(tmp_path):
    """One playthrough of a workspace."""
    folder = tmp_path / "workspace" / "keeper" / FIRST
    details = {
        "characterId": "keeper",
        "characterName": "守塔人",
        "playthroughNumber": 1,
        "rootSessionId": "root",
    }
    put(folder.parents[1] / "catalog.json", {"playthroughs": [entry(FIRST, **details)]})
    put(folder / "timeline.json", timeline("root", "branch"))
    for number, text in {0: "灯塔 opening", 1: "aside", 2: "storm", 10: "harbour", 11: "unrecorded"}.items():
        add_floor(folder, number, text)
    sent = {str(number): {"sent": number != 1} for number in (0, 1, 2, 10)}
    put(folder / "archive/visibility.json", {"floors": sent})
    entries = [
        {"id": "late", "file": "late.md", "fromFloor": 2, "toFloor": 2},
        {
            "id": "draft",
            "file": "draft.md",
            "fromFloor": 0,
            "toFloor": 0,
            "partial": True,
            "supersededBy": "early",
        },
        {"id": "early", "file": "early.md", "fromFloor": 0, "toFloor": 1},
    ]
    put(folder / "archive/summaries/index.json", {"entries": entries})
    for each in entries:
        put(folder / "archive/summaries" / each["file"], f"Summary {each['id']}.\nSecond line.\n")
    put(folder / "archive/state/current.json", {"物品": ["油灯"]})
    return folder


def test_floors_summaries_and_state(archive, folder):
    assert archive.ingest(folder.parents[1]).problems == []
    transcript = archive.show(FIRST)
    assert (transcript.about.title, transcript.about.title_source) == ("守塔人 · 1周目", "playthrough")
    assert [(e.seq, e.surface, e.replaced_by, e.caption) for e in transcript.events] == [
        (0, "shadowed", 13, "守塔人"),
        (1, "log-only", None, "守塔人"),
        (2, "shadowed", 14, "守塔人"),
        (10, "current", None, "守塔人"),
        (11, "unknown", None, "守塔人"),
        (12, "shadowed", 13, "floors 0–0 (partial)"),
        (13, "current", None, "floors 0–1"),
        (14, "current", None, "floors 2–2"),
        (15, "unknown", None, None),
    ]
    assert found(archive, "油灯", agent="tavern") == ["unknown"]


@pytest.mark.parametrize("workspace_first", [True, False])
def test_sessions_are_linked_and_named_in_either_order(archive, folder, workspace_first):
    root, branch = chat("root", "hello"), chat("branch", "hello")
    root.title("Its own title")
    for log in (root, branch, chat("unrelated", "hello")):
        log.save(dsh_root())
    for path in [folder.parents[1], dsh_root()][:: 1 if workspace_first else -1]:
        archive.ingest(path)
    assert {s.id: (s.title, s.title_source, s.playthrough) for s in archive.sessions(agent="dsh")} == {
        "root": ("Its own title", "user", FIRST),
        "branch": ("守塔人 · 1周目", "playthrough", FIRST),
        "unrelated": ("unrelated", "id", None),
    }


def test_without_a_catalog_the_manifest_gives_the_link_and_short_ids_the_name(archive, folder):
    (folder.parents[1] / "catalog.json").unlink()
    put(folder / "archive/manifest.json", {"target": {"playthroughId": FIRST, "rootSessionId": "listed"}})
    chat("listed", "hello").save(dsh_root())
    archive.ingest([folder.parents[1], dsh_root()])
    assert {session.title for session in archive.sessions()} == {"keeper · 11112222"}


def test_two_playthroughs_that_claim_one_session_are_reported(archive, folder):
    put(folder.parents[1] / "catalog.json", {"playthroughs": [entry("zeta"), entry(FIRST)]})
    put(folder.parent / "zeta/timeline.json", timeline("branch"))
    chat("branch", "hello").save(dsh_root())
    [problem] = archive.ingest([folder.parents[1], dsh_root()]).problems
    assert (problem.path, "claims session branch" in problem.message) == (str(folder), True)
    assert archive.sessions(agent="dsh")[0].playthrough == "zeta"


def test_a_bad_file_costs_only_itself_and_nothing_outside_is_read(archive, folder, tmp_path):
    put(tmp_path / "private.md", "confidential")
    put(folder / "archive/floors/0002.json", '{"mes": "cut')
    (folder / "archive/summaries/late.md").unlink()
    (folder / "archive/summaries/late.md").symlink_to(tmp_path / "private.md")
    index = json.loads((folder / "archive/summaries/index.json").read_text("utf-8"))
    index["entries"] += [{"file": "../../../../../private.md"}, {"file": str(tmp_path / "private.md")}]
    put(folder / "archive/summaries/index.json", index)
    messages = " | ".join(problem.message for problem in archive.ingest(folder.parents[1]).problems)
    assert all(
        cause in messages for cause in ("0002.json is not valid JSON", "is a link", "outside its folder")
    )
    assert (found(archive, "confidential"), found(archive, "harbour")) == ([], ["current"])


def test_files_as_windows_saves_them(folder):
    def texts():
        return dump_of(folder.parents[1])["texts"]

    clean = texts()
    for path in filter(lambda path: path.is_file(), folder.parents[1].rglob("*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert texts() == clean


def test_a_new_floor_is_caught_up_and_the_story_outlives_its_folder(archive, folder):
    archive.ingest(folder.parents[1])
    add_floor(folder, 12, "dawn")
    assert run_json("search", "dawn")["hits"][0]["seq"] == 12
    assert dump(archive) == dump_of(folder.parents[1])
    before = run_json("show", FIRST)["events"]
    shutil.rmtree(folder.parents[1])
    after = run_json("show", FIRST)
    assert (after["events"], after["about"]["log_gone"]) == (before, True)


@pytest.mark.skipif(not SHARED.exists(), reason="needs the sample logs")
def test_the_sample_workspace(archive):
    assert archive.ingest(SHARED / "samples/tavern-workspace").problems == []
    assert len(archive.sessions()) == 3
    labels = {event.seq: event.surface for event in archive.show("playthrough-0a1b").events}
    assert (labels[3], labels[9]) == ("log-only", "unknown")
