"""Audits and scans of whole stores."""

import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from hindlog.cli.memory import memory
from hindlog.errors import InputError
from hindlog.memory.audit.report import audit_text
from hindlog.memory.facade import Steward
from hindlog.text.token_estimate import estimate_tokens
from tests.conftest import SHARED
from tests.memory_helpers import op, propose, read_track, store, write_track

FACT = "Invoices go out on Mondays."


@pytest.fixture
def steward(scratch_homes, tmp_path):
    with Steward(project=tmp_path) as opened:
        yield opened


def dropped(steward):
    return [steward.proposal(id_).ops[0].before for id_ in steward.scan().ids]


@pytest.mark.parametrize(
    ("first", "second", "goes"),
    [
        (f"[2025-01-01] {FACT}", "[2025-02-01] Invoices go  out on Mondays", 1),
        (f"[branch:a] {FACT}", FACT, 0),
        (f"[dsh-only] {FACT}", FACT, 0),
        (FACT, f"[summary:billing]\n{FACT}", 0),
        (f"[branch:a] {FACT}", f"[branch:b] {FACT}", None),
        (f"[branch:a] {FACT}", f"[dsh-only] {FACT}", None),
        ("Run ls -r", "Run ls -R", None),
        ("Run git add .", "Run git add", None),
        ("Indent with `  `", "Indent with ` `", None),
        (f"[2025-01-01] {FACT} Do not delete.", f"[2025-02-01] {FACT} Do not delete.", None),
    ],
)
def test_scan_queues_only_the_provable(steward, first, second, goes):
    write_track("MEMORY.md", first, second)
    assert dropped(steward) == ([] if goes is None else [(first, second)[goes]])
    assert dropped(steward) == []


def test_scan_leaves_other_tracks_and_projects(steward):
    for name in ("MEMORY.md", "USER.md", "projects/aa/KEY.md", "projects/bb/KEY.md"):
        write_track(name, FACT)
    assert dropped(steward) == []
    assert all(len({row.project for row in each.members} - {None}) < 2 for each in steward.audit().clusters)


def test_many_copies_leave_one(steward):
    write_track("MEMORY.md", *[FACT] * 25)
    assert all(outcome.ok for outcome in steward.approve(*steward.scan().ids))
    assert read_track("MEMORY.md") == [FACT]


def test_scan_respects_the_queue_and_past_decisions(steward):
    write_track("MEMORY.md", *(f"[2025-0{month}-01] Fact {name}." for name in "abc" for month in (1, 2)))
    propose(steward, op("replace", "[2025-01-01] Fact a.", "Fact z."))
    rejected, undone = steward.scan().ids
    steward.reject(rejected)
    steward.approve(undone)
    steward.undo(undone)
    assert steward.scan()[:3] == ([], [], 3)


def test_markdown_items_keep_their_headings(steward):
    path = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "CLAUDE.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        "## Web\n\n- Run the tests\n- Use port 80\n* Run the tests.\n- Use port 81\n\n##"
        " API\n\n- Run the tests\n"
    )
    assert [each.kind for each in steward.audit().clusters] == ["contradiction", "duplicate"]
    assert dropped(steward) == ["* Run the tests."]


def test_prescreen_shows_match_and_leftover(steward):
    write_track("USER.md", "Rides a cargo bike to the studio, whatever the weather.")
    write_track(
        "MEMORY-archive.md",
        "Rides a cargo bike to the studio.",
        "Rides a cargo bike. Its lock code is 4471.",
        FACT,
    )
    assert [
        (each.bucket, each.match and each.match.target, each.leftover) for each in steward.audit().archive
    ] == [
        ("ingested", "user", []),
        ("undecided", "user", ["Its lock code is 4471."]),
        ("archive-only", None, []),
    ]


def test_listings_mark_cuts_keep_the_newest_and_are_charged(steward):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    write_track(
        "MEMORY.md",
        *(f"[{1900 + n}-01-01] Note {n} " + "word " * 40 for n in range(99)),
        f"[2020-01-01] {secret}",
    )
    audit = steward.audit(deep=False, archive_check=False, track="memory")
    text, small = audit_text(audit), audit_text(audit, 2000)
    assert "40 entries between these not shown" in text
    assert len(small.encode()) <= 2000
    assert "[2020-01-01]" in small
    assert secret not in text + str(audit)
    assert steward.db.execute("SELECT audit_tokens FROM rounds").fetchone()[0] == estimate_tokens(text)
    with pytest.raises(InputError, match="no track"):
        steward.audit(track="nope")


def test_evidence_skips_echoes_and_other_projects(steward, archive, tmp_path):
    fact = "The greenhouse pump controller reboots every night at two."
    write_track("MEMORY.md", fact, FACT)
    said = [("user", "Is the greenhouse pump controller broken?"), ("assistant", f"My memory says: {fact}")]
    log = Path(os.environ["CLAUDE_CONFIG_DIR"]) / "projects/garden/talk.jsonl"
    log.parent.mkdir(parents=True)
    with log.open("w") as file:
        for n, (role, text) in enumerate(said):
            record = {"type": role, "uuid": f"u{n}", "parentUuid": "u0" if n else None, "sessionId": "talk"}
            record |= {"cwd": "/garden", "timestamp": f"2025-03-0{n + 1}T00:00:00Z"}
            message = {"role": role, "content": [{"type": "text", "text": text}]}
            print(json.dumps(record | {"message": message}), file=file)
    archive.ingest()
    pump, invoices = steward.audit(evidence=True).evidence
    assert (pump.last_seen, len(pump.refs), invoices.refs) == (1740787200000, 1, [])
    with Steward(project=tmp_path, agent="claude") as scoped:
        assert scoped.audit(evidence=True).evidence[0].refs == []


@pytest.mark.skipif(not SHARED.exists(), reason="no samples")
def test_the_sample_store(scratch_homes):
    shutil.copytree(SHARED / "samples/memories", store())
    labels = json.loads((SHARED / "samples/memories.labels.json").read_bytes())
    with Steward() as steward:
        inventory = steward.inventory()
        names = {
            entry.id: name
            for name, place in labels["entries"].items()
            for file in inventory.files
            if file.path == store() / place["file"]
            for entry in [inventory.entries([file])[place["position"] - 1]]
        }
        audit = steward.audit()
        assert [names[steward.proposal(id_).ops[0].entry_id] for id_ in steward.scan().ids] == ["m10"]
    for pair in labels["pairs"]:
        kinds = {
            c.kind for c in audit.clusters if {pair["a"], pair["b"]} <= {names[row.id] for row in c.members}
        }
        expected = {
            kind
            for kind in ("duplicate", "contradiction", "superseded", "contained")
            if kind in pair["truth"]
        }
        assert kinds - {"related"} == expected or "languages" in pair["truth"], pair
    assert [names[row.id] for row in audit.receipts] == labels["receipts"]
    for each in audit.archive:
        assert each.bucket != "ingested" or labels["archive"][names[each.entry.id]]["truth"].startswith(
            "ingested"
        )
    assert estimate_tokens(CliRunner().invoke(memory, ["audit"], catch_exceptions=False).output) < 2000
    assert json.loads(CliRunner().invoke(memory, ["scan", "--json"]).output)["ids"] == []
