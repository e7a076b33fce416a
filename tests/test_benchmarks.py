import pytest

from benchmarks.corpus import MEGABYTE, write_corpus
from benchmarks.dsh_text import find_logs, line_bytes, messages
from benchmarks.measures import Figure
from benchmarks.queries import draw_queries
from benchmarks.report import Report
from benchmarks.text_supply import STANDARD_LIBRARY, TextSupply


def generate(root, seed, megabytes=1, sessions=None):
    supply = TextSupply(seed, folders=[STANDARD_LIBRARY / "asyncio", STANDARD_LIBRARY / "email"])
    write_corpus(root, megabytes, seed, sessions, supply)
    return {log.relative_to(root): (log.read_bytes(), log.stat().st_mtime) for log in find_logs(root)}


def test_the_seed_decides_every_byte_and_file_time(tmp_path):
    first = generate(tmp_path / "first", seed=1)
    assert generate(tmp_path / "again", seed=1) == first
    assert generate(tmp_path / "other", seed=2) != first
    assert draw_queries(tmp_path / "first", 1) == draw_queries(tmp_path / "again", 1)


@pytest.mark.parametrize(("megabytes", "sessions"), [(1, 1), (3, 12)])
def test_a_corpus_is_sized_as_asked(tmp_path, megabytes, sessions):
    assert len(generate(tmp_path, 1, megabytes, sessions)) == sessions
    assert line_bytes(tmp_path) == pytest.approx(megabytes * MEGABYTE, rel=0.05)


def test_queries_come_from_the_corpus(tmp_path):
    generate(tmp_path, seed=1)
    text = "\n".join(message.text for log in find_logs(tmp_path) for message in messages(log))
    queries = draw_queries(tmp_path, 1)
    assert {query.kind for query in queries} >= {"rare", "common", "phrase", "question", "filtered"}
    assert all(query.text.strip('"') in text for query in queries if query.kind != "question")


def test_the_table_gives_peers_as_multiples_of_hindlog():
    figures = {"hindlog": [Figure("Ingest", 2, "seconds")], "peer": [Figure("Ingest", 25, "seconds")]}
    table = Report("A machine", 3, MEGABYTE, 0, 0.04, figures).markdown()
    assert "| Ingest | 2.00 s | 25.00 s (12.50×) |" in table
