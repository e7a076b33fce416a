import pytest

from benchmarks.corpus import CORPORA, MEGABYTE, write_corpus
from benchmarks.log_text import find_logs, line_bytes, messages
from benchmarks.measures import SESSIONS_INDEXED, Figure
from benchmarks.queries import draw_queries
from benchmarks.report import Report
from benchmarks.text_supply import STANDARD_LIBRARY, TextSupply
from hindlog.demo.claude_log import ClaudeLog
from hindlog.demo.codex_log import CodexLog

every_corpus = pytest.mark.parametrize("corpus", CORPORA)


def generate(root, seed, megabytes=1, sessions=None, corpus="dsh"):
    supply = TextSupply(seed, folders=[STANDARD_LIBRARY / "asyncio", STANDARD_LIBRARY / "email"])
    write_corpus(root, megabytes, seed, sessions, supply, corpus)
    return {log.relative_to(root): (log.read_bytes(), log.stat().st_mtime) for log in find_logs(root)}


@every_corpus
def test_the_seed_decides_every_byte_and_file_time(tmp_path, corpus):
    first = generate(tmp_path / "first", seed=1, corpus=corpus)
    assert generate(tmp_path / "again", seed=1, corpus=corpus) == first
    assert generate(tmp_path / "other", seed=2, corpus=corpus) != first
    assert draw_queries(tmp_path / "first", 1) == draw_queries(tmp_path / "again", 1)


@every_corpus
@pytest.mark.parametrize(("megabytes", "sessions"), [(1, 1), (3, 12), (4, 200)])
def test_a_corpus_is_sized_as_asked(tmp_path, megabytes, sessions, corpus):
    assert len(generate(tmp_path, 1, megabytes, sessions, corpus)) == sessions
    assert line_bytes(tmp_path) == pytest.approx(megabytes * MEGABYTE, rel=0.15)


@every_corpus
def test_queries_come_from_the_corpus(tmp_path, corpus):
    generate(tmp_path, seed=1, corpus=corpus)
    text = "\n".join(message.text for log in find_logs(tmp_path) for message in messages(log))
    queries = draw_queries(tmp_path, 1)
    assert {query.kind for query in queries} >= {"rare", "common", "phrase", "question", "filtered"}
    assert all(query.text.strip('"') in text for query in queries if query.kind != "question")


def test_the_floor_gets_each_claude_and_codex_text_once(tmp_path):
    for log, folder in ((ClaudeLog("one"), tmp_path / "projects"), (CodexLog("two"), tmp_path)):
        log.prompt("asked")
        log.tool("shell", {"command": "called"}, "printed")
        log.reply("answered", "thought")
        found = [(message.text, message.is_tool_output) for message in messages(log.save(folder))]
        assert "called" in found.pop(1)[0]
        assert found == [("asked", False), ("printed", True), ("thought", False), ("answered", False)]


def test_the_table_gives_peers_as_multiples_of_hindlog():
    figures = {"hindlog": [Figure("Ingest", 2, "seconds")], "peer": [Figure("Ingest", 25, "seconds")]}
    table = Report("A machine", 3, MEGABYTE, 0, 0.04, figures).markdown()
    assert "| Ingest | 2.00 s | 25.00 s (12.50×) |" in table


def test_the_table_warns_of_a_tool_that_skipped_logs():
    counts = {"hindlog": 2, "peer": 3}
    figures = {name: [Figure(SESSIONS_INDEXED, count, "count")] for name, count in counts.items()}
    table = Report("A machine", 3, MEGABYTE, 0, 0.04, figures).markdown()
    assert "Warning: hindlog made 2 sessions of 3 logs." in table
    assert "Warning: peer" not in table
