"""Claude Code's memory files."""

import os
from pathlib import Path

import pytest

from hindlog import HindlogError, Steward
from tests.memory_helpers import op, propose

NOTES = """\
---
name: index
---
# Project

## Build

- Run `make` first
  - on every branch
- Tests need Redis

Ask before deploying.

## Style

Prefer small functions.

```sh
# not a heading
- not an item
```

## Last
1. 提交前先跑测试"""


@pytest.fixture
def project(tmp_path):
    (tmp_path / "repo/.git").mkdir(parents=True)
    (tmp_path / "repo/CLAUDE.md").write_bytes(NOTES.encode())
    return tmp_path / "repo"


@pytest.fixture
def steward(project):
    with Steward(project=project) as steward:
        yield steward


def entries(steward, target):
    inventory = steward.inventory()
    return [entry.text for entry in inventory.entries(f for f in inventory.files if f.target == target)]


def test_an_entry_is_a_list_item_or_a_section(steward):
    assert entries(steward, "claude-project") == [
        "- Run `make` first\n  - on every branch",
        "- Tests need Redis",
        "Ask before deploying.",
        NOTES[NOTES.index("## Style") : NOTES.index("\n\n## Last")],
        "1. 提交前先跑测试",
    ]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_approval_and_undo_around_a_later_edit(steward, project, newline):
    path = project / "CLAUDE.md"
    path.write_bytes(NOTES.replace("\n", newline).encode())
    ops = (
        op("archive", "small functions"),
        op("replace", "Redis", "Tests need Valkey\nversion 8"),
        op("remove", "make"),
    )
    id_ = propose(steward, *(each | {"target": "claude-project"} for each in ops))
    assert steward.approve(id_)[0].ok
    expected = "## Build\n\n- Tests need Valkey\n  version 8\n\nAsk before deploying.\n\n## Last\n"
    assert expected.replace("\n", newline).encode() in path.read_bytes()
    assert entries(steward, "archive-claude-project")[0].startswith("## Style")
    assert sorted(each.name for each in project.iterdir()) == [".git", "CLAUDE.md"]

    path.write_bytes(path.read_bytes() + f"{newline}2. later".encode())
    assert steward.undo(id_)[0].ok
    assert path.read_bytes() == (NOTES + "\n2. later").replace("\n", newline).encode()
    assert entries(steward, "archive-claude-project") == []


def test_a_repeated_line_is_bound_to_its_heading(steward, project):
    path = project / "CLAUDE.md"
    path.write_text("# Allowed\n- Push\n- a\n\n# Forbidden\n- Push\n- b\n")
    with pytest.raises(HindlogError, match="2 entries"):
        propose(steward, op("remove", "- Push", target="claude-project"))
    inventory = steward.inventory()
    id_ = propose(steward, op("remove", inventory.entries(inventory.files)[2].id, target="claude-project"))
    assert steward.review(id_).ops[0].heading == "Forbidden"
    path.write_text("# Docs\n- Push\n\n" + path.read_text())
    steward.approve(id_)
    assert path.read_text() == "# Docs\n- Push\n\n# Allowed\n- Push\n- a\n\n# Forbidden\n- b\n"


def test_auto_memory_is_shared_by_a_repositorys_folders(project):
    name = "".join(each if each.isascii() and each.isalnum() else "-" for each in str(project))
    path = Path(os.environ["CLAUDE_CONFIG_DIR"], "projects", name, "memory", "MEMORY.md")
    path.parent.mkdir(parents=True)
    path.write_text("- one\n- two\n")
    (project / "src").mkdir()
    with Steward(project=project / "src", agent="claude") as steward:
        steward.approve(propose(steward, op("archive", "one", target="claude-memory")))
    assert (path.read_text(), list(path.parent.iterdir())) == ("- two\n", [path])
