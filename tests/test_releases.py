"""What each release stored opens whole in this one."""

import gzip
import json
from pathlib import Path

import pytest

from hindlog import Archive, Steward
from hindlog.config import load_settings
from hindlog.plain import plain
from tests.helpers import chat, dsh_root

RELEASES = Path(__file__).with_name("releases")


def contents(home):
    with Archive(home) as archive, Steward(home) as steward:
        sessions = {
            session.id: {
                "title": session.title,
                "events": archive.show(session.id, reveal=True).events,
                "prompts": [archive.prompt(session.id, each.number) for each in archive.requests(session.id)],
            }
            for session in archive.sessions()
        }
        stored = {
            "sessions": sessions,
            "pins": archive.pins(),
            "proposals": [steward.review(proposal.id) for proposal in steward.proposals()],
            "history": steward.history(),
            "removed": steward.removed(),
            "language": load_settings(home).language,
        }
    return plain(stored)


def assert_holds(found, expected, place="contents"):
    """A later release may add keys, and nothing else may differ."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_holds(found[key], value, f"{place}.{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(found, expected, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert found == expected, place


@pytest.fixture(params=sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def home(request, tmp_path):
    (tmp_path / "old").mkdir()
    for packed in request.param.iterdir():
        (tmp_path / "old" / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return tmp_path / "old"


def test_everything_reads_as_it_did(home):
    expected = json.loads((home / "expected.json").read_bytes())
    assert len(expected["sessions"]) > 5 and "fixture77pw" in str(expected)
    assert_holds(contents(home), expected)


def test_it_can_be_searched_and_added_to_and_what_was_forgotten_stays_so(home):
    chat("new", "a later session says Zq81wombat").save(dsh_root())
    with Archive(home) as archive:
        assert archive.ingest().problems == []
        assert archive.search("later session").hits[0].snippet == "a later session says [forgotten]"
        assert [archive.search(word).hits[0].surface for word in ("quokka-4471", "数据库")] == [
            "shadowed"
        ] * 2
        health = archive.health()
        assert health.damage == health.index_damage == []
