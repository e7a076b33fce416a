import hashlib
import json

import pytest

from hindlog.paths import agent_home
from tests.helpers import chat, dsh_root

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
PARTS = {"persona": "Be kind 😀😀.", "rules": "Rule one.\n\n规则二。", "place": "You are in /work."}


def units(text):
    return len(text.encode("utf-16-le")) // 2


def record(parts):
    sections, offset = [{"name": "empty", "offset": None, "renderedChars": 0}], 0
    for name, text in parts.items():
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        sections.append(
            {
                "name": name,
                "offset": offset,
                "renderedChars": units(text),
                "renderedHash": digest,
                "text": "unmasked",
            }
        )
        offset += units(text) + 2
    return json.dumps({"sections": sections})


def mapped(archive, system, *lines, folder=None):
    chat("one", "hello", system=system).save(dsh_root())
    archive.ingest()
    folder = (folder or archive.home) / "assembly"
    folder.mkdir(parents=True)
    (folder / "one.jsonl").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    with archive.prompt_viewer("one") as viewer:
        return viewer.sections(viewer.outline(1))


@pytest.mark.parametrize("plugin", [None, "dsh-memory-archive", "magictarven"])
def test_offsets_after_an_emoji_count_utf16_units(archive, plugin):
    folder = plugin and agent_home("dsh") / plugin
    assert mapped(archive, "\n\n".join(PARTS.values()), record(PARTS), folder=folder) == [
        ("persona", 0, 13, PARTS["persona"], True),
        ("rules", 15, 15, PARTS["rules"], True),
        ("place", 32, 17, PARTS["place"], True),
    ]


def test_the_record_is_chosen_by_verification_and_bad_lines_are_skipped(archive):
    bad = [
        "",
        "{",
        "[]",
        '{"v":1}',
        '{"sections":[1]}',
        record(PARTS).replace('"offset": 0', '"offset": "0"'),
    ]
    later = [record({"persona": PARTS["persona"]}), record(PARTS | {"place": "You are in /home."})]
    sections = mapped(archive, "\n\n".join(PARTS.values()), *bad, record(PARTS), *later, *bad)
    assert [(section.name, section.captured) for section in sections] == [(name, True) for name in PARTS]


@pytest.mark.parametrize("stale", [PARTS | {"place": "You are in /home."}, {"half": "Be kind ?"}])
def test_a_stale_record_leaves_the_map_inferred(archive, stale):
    sections = mapped(archive, "\n\n".join(PARTS.values()), record(stale))
    assert [(each.offset, each.captured) for each in sections] == [(at, False) for at in (0, 15, 26, 32)]


def test_text_that_a_record_does_not_cover_is_inferred(archive):
    sections = mapped(archive, "Be kind.\n\n# Tools\nOne.\n\nTwo.\n## More", record({"persona": "Be kind."}))
    assert sections == [
        ("persona", 0, 8, "Be kind.", True),
        ("Tools", 10, 18, "# Tools\nOne.\n\nTwo.", False),
        ("More", 29, 7, "## More", False),
    ]


def test_a_section_with_a_secret_verifies_and_stays_masked(archive):
    parts = {f"key {KEY}": f"😀 Use {KEY} here.", "after": "The end."}
    first, second = mapped(archive, "\n\n".join(parts.values()), record(parts))
    assert first.captured
    assert first.text == archive.prompt("one", 1).system.partition("\n")[0]
    assert KEY not in repr(first)
    assert second == ("after", 55, 8, "The end.", True)


def test_a_record_that_cuts_a_secret_shows_no_piece_of_it(archive):
    sections = mapped(archive, f"Use {KEY} here.", record({"cut": f"Use {KEY[:20]}"}))
    assert [section.text.count("[secret:") for section in sections] == [1, 1]
    assert "a1B2" not in repr(sections)
