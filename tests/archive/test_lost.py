import sqlite3
from contextlib import closing

import pytest

from hindlog.archive.recall_card import recall_card
from hindlog.demo.dsh_log import DshLog
from hindlog.text.facts import call_facts, text_facts
from tests.helpers import chat, dsh_root, run, run_json

RULE = "Never touch the ledger table"


def ingested(archive, log):
    log.save(dsh_root())
    archive.ingest()
    return archive.lost(log.id)


def texts(items):
    return [item.text for item in items]


def worked(summary):
    log = DshLog("work")
    log.prompt(RULE)
    log.tool("read", {"file_path": "/work/project/src/main.py"}, "pass")
    log.tool("bash", {"command": "make migrate"}, "12:00:01 KeyError: no column named total")
    log.reply("I renamed getOrderTotal.")
    log.compact(summary)
    return log


def test_lists_each_kind_with_a_reference_that_opens(archive):
    (loss,) = ingested(archive, worked("Saw tests/main.py and getOrderTotals.")).compactions
    assert texts(loss.prompts) == [RULE]
    assert texts(loss.files) == ["src/main.py"]
    assert texts(loss.commands) == ["make migrate"]
    assert texts(loss.errors) == ["KeyError: no column named total"]
    assert texts(loss.identifiers) == ["getOrderTotal"]
    assert archive.show(loss.prompts[0].ref, around=0).events[0].parts[0].text == RULE


def test_what_the_summary_or_the_context_says_is_not_lost(archive):
    log = worked("never touch the\nLEDGER table. Read main.py; ran ｍａｋｅ migrate.")
    log.prompt("调用getordertotal时 keyerror: no column named total")
    report = ingested(archive, log)
    assert not any(report.compactions[0].totals.values())
    assert recall_card(report, 1000) == ""


def test_what_one_summary_kept_is_lost_when_the_next_drops_it(archive):
    log = worked(f"{RULE}. Ran make migrate on src/main.py.")
    log.prompt("go on")
    log.compact("Work goes on.")
    first, second = ingested(archive, log).compactions
    assert first.prompts == first.commands == first.files == []
    for loss in second, *archive.lost("work", last=1).compactions:
        assert texts(loss.prompts) == [RULE, "go on"]
        assert (texts(loss.commands), texts(loss.files)) == (["make migrate"], ["src/main.py"])
    assert archive.lost("work", at=[first.seq]).compactions == [first]


def test_pruning_is_its_own_entry(archive):
    log = DshLog("pruned")
    log.prompt("Build it")
    for name in "ab":
        filler = "fine\n" * 50
        log.prune(log.tool("bash", {"command": "make"}, f"top.py\n{filler}src/{name}.py\n{filler}"))
    (loss,) = ingested(archive, log).compactions
    assert (loss.reason, loss.events, texts(loss.files)) == ("pruned", 2, ["src/b.py", "src/a.py"])


def test_no_summary_and_an_event_that_came_back(archive):
    (loss,) = ingested(archive, worked("Nothing.")).compactions
    with closing(sqlite3.connect(archive.path)) as db, db:
        db.execute("UPDATE spans SET replaced_by = NULL")
        db.execute(
            "INSERT INTO spans SELECT id, 99, 99, NULL, NULL, NULL FROM events WHERE seq = ?",
            [loss.prompts[0].seq],
        )
    (loss,) = archive.lost("work").compactions
    assert (loss.summary_ref, loss.prompts, texts(loss.commands)) == (None, [], ["make migrate"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_card_keeps_to_any_cap(archive, language):
    log = worked("Nothing.")
    log.prompt("不要改动\n账本\x1b[2J" * 50)
    log.compact("Nothing.")
    report = ingested(archive, log)
    for cap in range(-1, 700):
        card = recall_card(report, cap, language)
        assert len(card.encode()) <= max(cap, 0)
        assert all(line.startswith("- ") and line.endswith("]") for line in card.splitlines())
    assert len(card.splitlines()) == 6 and "账本" in card.splitlines()[0] and "\x1b" not in card


def test_the_terminal_view_is_bounded_and_json_is_whole():
    log = chat("many", *(f"Please do task {number}" for number in range(20)))
    log.compact("Tasks.")
    log.save(dsh_root())
    assert "and 12 more" in run("lost", "many").stdout
    assert len(run_json("lost", "many")["compactions"][0]["prompts"]) == 20
    assert len(run_json("lost", "many", "--limit", 2)["compactions"][0]["prompts"]) == 2
    assert 0 < len(run("lost", "many", "--card", "--max-bytes", 200).stdout_bytes) <= 200


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("修改了src/main.py和.env，见PAY-42。", ["src/main.py", ".env", "PAY-42"]),
        ("请看docs/设计.md", ["docs/设计.md"]),
        (r"Open C:\app\main.rs.", [r"C:\app\main.rs"]),
        ("运行`npm run build`即可", ["npm run build"]),
        ("错误：连接超时", ["错误：连接超时"]),
        ("e.g. and/or Node.js in UTF-8, 3.14\n    except KeyError: pass", []),
    ],
)
def test_facts_in_text(text, expected):
    assert [fact.text for fact in text_facts(text)] == expected


def test_a_command_given_as_a_list():
    assert list(call_facts('{"command": ["bash", "-lc", "cd /x && make all"]}')) == [("command", "make all")]
