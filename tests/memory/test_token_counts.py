import json
from base64 import b64encode
from hashlib import sha256

import pytest
from click.testing import CliRunner

from hindlog.cli import main
from hindlog.memory import token_counts, vocabularies
from hindlog.memory.token_counts import TokenCounter
from hindlog.paths import hindlog_home
from tests.loopback import loopback_server
from tests.memory_helpers import write_track

TOKENS = [*(bytes([byte]) for byte in range(256)), b"ab", b"abab"]
VOCABULARY = b"".join(b"%s %d\n" % (b64encode(token), rank) for rank, token in enumerate(TOKENS))


@pytest.fixture(autouse=True)
def server(monkeypatch):
    with loopback_server() as running:
        running.body = VOCABULARY
        monkeypatch.setattr(vocabularies, "URL", running.url)
        monkeypatch.setattr(vocabularies, "SHA256", sha256(VOCABULARY).hexdigest())
        yield running


def memory(*arguments):
    return CliRunner().invoke(main, ["memory", *map(str, arguments)])


def counted():
    report = json.loads(memory("status", "--json").stdout)
    return report["tracks"][0]["tokens"], report["tokens_estimated"]


def test_counts_are_estimates_until_the_one_fetch(server):
    write_track("MEMORY.md", "abab 中文")
    assert (counted(), server.requests) == ((4, True), [])
    for _ in range(2):
        assert "258 tokens" in memory("tokenizer", "--fetch").stdout
    assert (counted(), len(server.requests)) == ((9, False), 1)
    memory("tokenizer", "--remove")
    assert counted() == (4, True)


def test_a_wrong_or_slow_download_is_not_kept(server):
    server.body += b"eHl6 258\n"
    assert "checksum" in memory("tokenizer", "--fetch").stderr
    server.answering.clear()
    assert "within 1 seconds" in memory("tokenizer", "--fetch", "--timeout", 1).stderr
    assert TokenCounter(hindlog_home()).estimated


@pytest.mark.parametrize(
    "data", [b"", b"\xff", b"plain words here", VOCABULARY[7:], VOCABULARY + b"eHl6 1\n"]
)
def test_a_bad_file_is_refused(tmp_path, data):
    (tmp_path / "bad").write_bytes(data)
    assert "tiktoken vocabulary" in memory("tokenizer", "--file", tmp_path / "bad").stderr
    assert TokenCounter(hindlog_home()).estimated


def test_a_named_file_counts_any_text_and_is_loaded_only_for_new_text(tmp_path, monkeypatch):
    (tmp_path / "own").write_bytes(b"\xef\xbb\xbf" + VOCABULARY.replace(b"\n", b"\r\n\r\n"))
    memory("tokenizer", "--file", tmp_path / "own")
    texts = ["", "<|endoftext|>", " " * 1_000_000, "ababab"]
    assert TokenCounter(hindlog_home()).count_all(texts) == [0, 13, 1_000_000, 2]
    monkeypatch.delattr(token_counts, "_encoding")
    assert TokenCounter(hindlog_home()).count("ababab") == 2


def test_a_damaged_vocabulary_gives_estimates():
    memory("tokenizer", "--fetch")
    (counter := TokenCounter(hindlog_home())).path.write_text("damaged")
    assert (counter.count("abababab"), counter.estimated) == (2, True)
    assert "no tiktoken vocabulary" in counter.problem
