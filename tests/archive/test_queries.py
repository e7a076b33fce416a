"""Queries as people and models type them."""

from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hindlog import Archive
from hindlog.archive.search import scan
from hindlog.errors import InputError
from tests.helpers import chat, dsh_root, run, run_json

TRACE = """Traceback (most recent call last):
  File "/srv/app/billing.py", line 88, in settle
    return ledger["total"] / count
ZeroDivisionError: division by zero"""

TEXTS = {
    "path": "The entry point moved to src/main.py last spring, with all of its helpers.",
    "path-decoy": "src main py: src, main and py",
    "dotenv": "Copy the .env file before you start the server for the first time.",
    "dotenv-decoy": "env env env",
    "flag": "Never push with --force on a branch that other people share.",
    "flag-decoy": "force force",
    "ticket": "That crash was reported in #123 by the nightly run of the suite.",
    "ticket-decoy": "123 123",
    "apostrophe": "Please don't rename the tables while the job is still running.",
    "apostrophe-decoy": "Don t",
    "percent": "The cache cut the load by 50% on the busiest of the replicas.",
    "percent-decoy": "50 50 50",
    "cpp": "The parser is written in C++ and is wrapped for the others.",
    "cpp-decoy": "c c c",
    "colon": "The slice a:b leaves out its last element, as it always has.",
    "colon-decoy": "a b",
    "inch": 'The 27" monitor.',
    "and": "Join the two conditions with AND.",
    "emoji": "Shipped🚀today",
    "trace": TRACE,
    "trace-decoy": "division by zero in the most recent call",
    "camel": "def getOrderTotal(items): pass",
    "acronym": "class HTTPServerPool",
    "mixed": "重跑gen-itgc后50条悬空引用清零",
    "overlap": "今晚要跑端到端测试",
    "simplified": "数据库迁移方案",
    "boundary": "备份数据。库存不足",
    "traditional": "記憶體洩漏已經修復",
    "identity": "校验用户身份之后再查db",
    "travel": "桂林的山水",
    "japanese": "設定ファイルを読み込む",
    "korean": "데이터베이스를 백업했다",
    "wide": "ＫＵＢＥＲＮＥＴＥＳ ｐｏｄ",
    "accent": "Le café de la Straße",
    "russian": "Ошибка подключения",
    "stem": "Run the migrations tonight.",
    "arrow": "Use => for lambdas.",
    "quoted": "We said: retry, then fail.",
    "quoted-decoy": "retry then fail; retry then fail",
    "version": "我们用的是Vue3和Redis7，编码是utf8",
    "escaped": '{"err":"first line\\nplatypus crashed"}',
    "colour": "\x1b[31mcrimson\x1b[0m alert",
}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("queries")
    for name, text in TEXTS.items():
        chat(name, text).save(folder / "logs")
    with Archive(folder / "home") as archive:
        archive.ingest(folder / "logs")
        yield archive


def sessions(archive, query, **options):
    return [hit.session for hit in archive.search(query, **options).hits]


def marked(hit):
    return [hit.snippet[start:end] for start, end in hit.highlights]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("src/main.py", "path"),
        (".env", "dotenv"),
        ("--force", "flag"),
        ("#123", "ticket"),
        ("don't", "apostrophe"),
        ("don’t", "apostrophe"),
        ("50%", "percent"),
        ("C++", "cpp"),
        ("a:b", "colon"),
        ("🚀", "emoji"),
        ("shipped", "emoji"),
        (TRACE, "trace"),
        (TRACE.replace("88", "91").replace("settle", "close"), "trace"),
        ("OrderTotal", "camel"),
        ("ORDERTOTAL", "camel"),
        ("order total", "camel"),
        ("getOrder", "camel"),
        ("http server", "acronym"),
        ("itgc", "mixed"),
        ("悬空", "mixed"),
        ("gen-itgc后", "mixed"),
        ("端到端测试结果", "overlap"),
        ("數據庫", "simplified"),
        ("数据库迁移方案是什么？", "simplified"),
        ("itgc是什么", "mixed"),
        ("修复", "traditional"),
        ("用户身份", "identity"),
        ("用户", "identity"),
        ("验", "identity"),
        ("db", "identity"),
        ("广西 OR 桂林 OR 漓江 OR 旅游", "travel"),
        ("ファイル", "japanese"),
        ("데이터베이스", "korean"),
        ("kubernetes", "wide"),
        ("ＣＡＦＥ", "accent"),
        ("strasse", "accent"),
        ("ОШИБКА", "russian"),
        ("migrating", "stem"),
        ("migrati*", "stem"),
        ("=>", "arrow"),
        ("crimson", "colour"),
        ("vue", "version"),
        ("Redis 7", "version"),
        ("UTF-8", "version"),
        ("platypus", "escaped"),
        ("When do we run the migration?", "stem"),
    ],
)
def test_the_right_hit_comes_first(corpus, query, first):
    assert sessions(corpus, query)[0] == first


def test_operators_of_other_engines_are_words(corpus):
    assert "and" in sessions(corpus, "AND")
    assert "inch" in sessions(corpus, '"')
    assert sessions(corpus, "NOT NEAR(crimson")[0] == "colour"


def test_a_word_is_not_found_across_a_full_stop(corpus):
    assert sessions(corpus, "数据库") == ["simplified"]
    assert sessions(corpus, '"数据库"') == ["simplified"]


@pytest.mark.parametrize("query", ['"retry, then fail"', "“Retry, then fail”", '"retry, then" nowhere'])
def test_quoted_text_matches_exactly(corpus, query):
    assert sessions(corpus, query) == ["quoted"]


def test_quotes_allow_no_other_form_of_a_word(corpus):
    assert sessions(corpus, '"migrating"') == sessions(corpus, '"migration"') == []
    assert sessions(corpus, "migratz*") == []
    assert sorted(sessions(corpus, '"the migrations" OR "café"')) == ["accent", "stem"]


def test_not_tells_punctuation_apart(corpus):
    assert sessions(corpus, "c", without="C++") == ["cpp-decoy"]
    assert "cpp" not in sessions(corpus, "[cC]", without="C++", regex=True, limit=99)


def test_hits_with_only_some_words_follow_and_are_marked(corpus):
    hits = corpus.search("division zero ledger").hits
    assert [(hit.session, hit.partial) for hit in hits] == [("trace", False), ("trace-decoy", True)]


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("migrating", ["migrations"]),
        ("strasse cafe", ["café", "Straße"]),
        ("泄漏", ["洩漏"]),
        ("OrderTotal", ["OrderTotal"]),
        ("C++", ["C++"]),
    ],
)
def test_highlights_mark_the_words_as_they_were_written(corpus, query, words):
    assert marked(corpus.search(query).hits[0]) == words


def test_regex_scans_the_stored_text(corpus):
    [hit] = corpus.search(r"line \d+, in \w+", regex=True).hits
    assert (hit.session, marked(hit)) == ("trace", ["line 88, in settle"])
    for pattern in ("(", "(a{9999}){9999}"):
        with pytest.raises(InputError):
            corpus.search(pattern, regex=True)


def test_a_regex_that_never_ends_is_stopped(archive, monkeypatch):
    monkeypatch.setattr(scan, "TIME_LIMIT_SECONDS", 0.05)
    chat("one", "a" * 5000 + "!").save(dsh_root())
    archive.ingest()
    result = archive.search(r"(a|aa)+(a|aa)+\1$", regex=True)
    assert not result.complete
    assert "time limit" in result.note


def test_no_hits_names_the_filter_that_removed_them(corpus):
    assert corpus.search("nowhere").note is None
    assert (
        corpus.search("crimson", surface="shadowed", kind="prompt").note
        == "There are hits without --surface."
    )
    assert "--surface and --kind" in corpus.search("crimson", surface="shadowed", kind="reply").note
    assert "--kind system" in corpus.search("careful").note


def test_the_command_takes_a_dashed_word_as_a_word():
    chat("flag", TEXTS["flag"]).save(dsh_root())
    assert run_json("search", "--force")["hits"][0]["session"] == "flag"
    assert run("search", "nowhere").stdout == "No hits.\n"


SYNTAX = st.sampled_from(
    [*"\"“”*()^:{}-+' \n\0¦\\", " OR ", " AND ", "NEAR", "数据", "a", "昨天", "in may", "13月"]
)


@settings(max_examples=400)
@given(st.text() | st.lists(SYNTAX | st.characters()).map("".join))
def test_any_string_is_a_valid_query(corpus, query):
    for hit in corpus.search(query, without=query[:3]).hits:
        assert all(0 <= start < end <= len(hit.snippet) for start, end in hit.highlights)


WORD = st.text(
    st.characters(categories=["L", "N", "M", "P", "S"], exclude_characters='"“”*'), min_size=1, max_size=8
)


@settings(max_examples=40)
@given(st.lists(WORD | st.text("abAB12_.-数据库。é🚀", min_size=1, max_size=8), min_size=1, max_size=12))
def test_any_word_of_a_stored_text_finds_it(words):
    with TemporaryDirectory() as scratch, Archive(scratch) as archive:
        archive.ingest(chat("one", " ".join(words)).save(archive.home / "logs"))
        for word in words:
            assert sessions(archive, word, kind="prompt") == ["one"], word
