import json

import pytest
from click.testing import CliRunner

from hindlog import Steward
from hindlog.cli import main
from hindlog.config import load_settings
from hindlog.integrations.dsh import patches
from hindlog.paths import agent_home, hindlog_home
from tests.helpers import run, run_json

LAYOUTS = [
    "",
    "# only a comment",
    "# DSH's template\n[]\n",
    "[ ] # none yet\n",
    "- id: a # why\n  config:\n    root: !!js dshHomePath('sessions')\n# the end\n",
    "\ufeff# 注释 🙂\r\n- id: a\r\n\r\n- insert:\r\n    - {id: b, name: c}",
    "---\n  - id: a\n    config:\n      text: |\n        one\n        two\n...\n",
    '[\n\t{"id": "a", "disabled": true}\n]\n',
    "[{id: a}, # why\n {id: b},\n]\n",
    "- &row {id: a}\n- *row\n",
]


@pytest.fixture
def patch():
    agent_home("dsh").mkdir()
    return agent_home("dsh") / "cordis.patch.yml"


def entries(path):
    return patches.plugins(path.read_text("utf-8-sig"))


@pytest.mark.parametrize("text", LAYOUTS)
def test_setup_adds_one_row_and_removal_restores_the_file(patch, text):
    patch.write_bytes(text.encode())
    before = entries(patch)
    run("setup", "dsh", "--yes")
    *others, own = entries(patch)
    assert others == before and (patch.parent / own["name"]).is_file()
    assert all(line.partition("#")[2] in patch.read_text("utf-8") for line in text.splitlines())
    assert len(list(patch.parent.glob("skills/*/SKILL.md"))) == 2
    assert run_json("setup", "dsh", "--yes")["changes"] == []
    assert patches.plugins(patches.without_plugin(patch.read_text("utf-8-sig"), "hindlog")) == before
    run("setup", "dsh", "--remove", "--yes")
    assert patch.read_bytes() == text.encode() and list(patch.parent.iterdir()) == [patch]


def test_a_row_that_the_user_rewrote_is_updated_in_place_and_removed_alone(patch):
    other = "    # theirs\n    - {id: b, name: c}\n"
    patch.write_text(
        f"- insert:\n    - id: hindlog\n      name: old\n      config:\n        timeoutMs: 5\n{other}"
    )
    run("setup", "dsh", "--yes")
    own = entries(patch)[0]
    assert (own["name"], own["config"]["timeoutMs"]) == ("./plugins/hindlog.mjs", 5)
    run("setup", "dsh", "--remove", "--yes")
    assert patch.read_text() == f"- insert:\n{other}"


@pytest.mark.parametrize("text", ["- id: [a\n", "id: a\n", "[]\n---\n[]\n", "&loop [{id: *loop}]"])
def test_a_file_that_is_no_patch_is_left_alone(patch, text):
    patch.write_text(text)
    assert "left alone" in run("setup", "dsh", "--yes", status=1).output
    assert patch.read_text() == text and list(patch.parent.iterdir()) == [patch]


def test_a_profile_gets_its_own_patch_and_never_a_second_copy(patch):
    for name in ("../web", "a/b", "..", ""):
        assert "profile's name" in run("setup", "dsh", "--profile", name, "--yes", status=1).output
    run("setup", "dsh", "--profile", "web", "--yes")
    assert entries(patch.parent / "profiles/web/cordis.patch.yml")[0]["id"] == "hindlog"
    assert "--profile web --remove" in run("setup", "dsh", "--yes", status=1).output
    assert not patch.exists()


def test_the_preset_touches_only_its_folder(patch):
    run("setup", "dsh", "--preset", "roleplay", "--yes")
    assert [path.name for path in patch.parent.iterdir()] == ["bundles"]
    run("setup", "dsh", "--preset", "roleplay", "--remove", "--yes")
    assert not list(patch.parent.iterdir())


@pytest.fixture
def predecessors(patch, tmp_path):
    config = {"files": [str(tmp_path / "a.md"), "./b.md"], "maxBytes": 500, "dirDepth": -1}
    patch.write_text(
        json.dumps([{"insert": [{"id": "notes", "name": "dsh-memory-snapshot", "config": config}]}])
    )
    (profile := patch.parent / "profiles" / "web").mkdir(parents=True)
    (profile / "package.json").write_text('{"dsh": {"profile": {"bundles": ["dsh-memory-steward"]}}}')
    (state := patch.parent / "memories" / "steward").mkdir(parents=True)
    (state.parent / "MEMORY.md").write_text("One fact.\n§\nAnother fact.\n", "utf-8")
    baseline = {"memory": {"entries": 40, "bytes": 9000}, "user": {"entries": "many"}}
    (state / "config.json").write_text(
        json.dumps({"budgetRatio": 2, "autoApprove": "all", "baseline": baseline})
    )
    items = [
        {
            "id": f"p{number}",
            "status": status,
            "summary": match,
            "ops": [{"op": "remove", "target": "memory", "match": match, "hint": "fact"}],
        }
        for number, (status, match) in enumerate(
            [("pending", "Gone."), ("pending", "One fact."), ("rejected", "Another fact.")]
        )
    ]
    (state / "proposals.json").write_text(json.dumps({"items": [None, *items]}))
    return state


def test_clashes_are_reported_and_importing_is_a_question_of_its_own(predecessors):
    assert run("setup", "dsh", "--yes").output.count("clashes with Hindlog") == 2
    for answer, ratio in (("n\n", 1.5), ("y\n", 2)):
        assert CliRunner().invoke(main, ["setup", "dsh"], input=answer).exit_code == 0
        assert load_settings(hindlog_home()).memory.budget_ratio == ratio


def test_a_bad_item_costs_only_itself(predecessors, tmp_path):
    notes = run_json("setup", "dsh", "--yes", "--import")["notes"]
    assert [note.split(":")[0] for note in notes if note.startswith("Skipped")] == [
        "Skipped the notes ./b.md",
        "Skipped snapshot.dir_depth = -1",
        "Skipped the baseline of user",
        "Skipped the proposal p0",
    ]
    snapshot = load_settings(hindlog_home()).snapshot
    assert (snapshot.files, snapshot.max_bytes) == ([str(tmp_path / "a.md")], 500)
    with Steward() as steward:
        assert [(each.summary, each.status) for each in steward.proposals()] == [("One fact.", "pending")]
        assert steward.db.execute("SELECT entries, bytes FROM baselines").fetchall() == [(40, 9000)]
        steward.reject("p0001")
        (predecessors / "config.json").write_text("{")
        output = run("setup", "dsh", "--yes", "--import").output
        assert "Skipped config.json" in output and "imported before" in output
        assert len(steward.proposals()) == 1
