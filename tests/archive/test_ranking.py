from datetime import date, datetime, timedelta

import pytest

from hindlog.archive.search import candidates
from hindlog.demo.dsh_log import DshLog
from hindlog.text.dates import named_date
from tests.helpers import chat, dsh_root


def ingested(archive, *logs):
    for log in logs:
        log.save(dsh_root())
    archive.ingest()
    return archive


def order(archive, query, **options):
    return [hit.session for hit in archive.search(query, **options).hits]


def days_ago(days):
    return int((datetime.now() - timedelta(days=days)).timestamp() * 1000)


def test_what_was_said_outranks_any_amount_of_tool_output(archive, monkeypatch):
    monkeypatch.setattr(candidates, "_SCORED_AT_ONCE", 50)
    said = chat("said", "I think that we should drop redis from the stack altogether")
    noise = DshLog("noise")
    for number in range(200):
        noise.tool("bash", {"command": "ls"}, f"redis redis redis {number}")
    ingested(archive, said)
    assert order(ingested(archive, noise), "redis")[0] == "said"
    assert order(archive, "redis", by_session=True, limit=2) == ["said", "noise"]


def test_words_that_stand_together_win(archive):
    filler = "other things were said here " * 8
    far, near = (
        chat("far", f"connection {filler} pool"),
        chat("near", f"connection pool {filler}", created_ms=1),
    )
    assert order(ingested(archive, far, near), "connection pool") == ["near", "far"]


def test_neighbouring_turns_and_the_title_count(archive):
    plain = chat("plain", "the timeout is ten seconds")
    beside = chat("beside", "about the checkout", "the timeout is six seconds", created_ms=1)
    titled = chat("titled", "the timeout is two seconds", created_ms=1)
    titled.title("Checkout work")
    assert order(ingested(archive, plain, beside, titled), "checkout timeout", by_session=True)[-1] == "plain"


def test_the_newer_of_equals_comes_first(archive):
    logs = [chat(f"s{age}", f"rotate the logs {age}", created_ms=days_ago(age)) for age in (5, 1, 9)]
    assert order(ingested(archive, *logs), "rotate") == ["s1", "s5", "s9"]


@pytest.mark.parametrize("question", ["what did we deploy yesterday?", "昨天 deploy 了什么"])
def test_a_named_date_finds_that_day_among_many_better_matches(archive, question):
    others = [chat(f"s{n}", f"deploy deploy {n}", created_ms=days_ago(30 + n)) for n in range(60)]
    then = chat("then", "we deploy the new billing service at noon", created_ms=days_ago(1))
    assert order(ingested(archive, then, *others), question)[0] == "then"


def test_date_words_still_find_a_text_that_holds_them(archive):
    logs = chat("says", "去年同期的销量更高"), chat("other", "同期同期", created_ms=days_ago(0))
    assert order(ingested(archive, *logs), "去年同期")[0] == "says"


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("last week", "2026-03-02", "2026-03-08"),
        ("上周", "2026-03-02", "2026-03-08"),
        ("前天", "2026-03-09", "2026-03-09"),
        ("three days ago", "2026-03-08", "2026-03-08"),
        ("两个月前", "2026-01-01", "2026-01-31"),
        ("上个月", "2026-02-01", "2026-02-28"),
        ("in november", "2025-11-01", "2025-11-30"),
        ("3月5日", "2026-03-05", "2026-03-05"),
        ("on 8 may, 2023", "2023-05-08", "2023-05-08"),
        ("2025年", "2025-01-01", "2025-12-31"),
    ],
)
def test_dates_in_questions(words, first, last):
    today = date(2026, 3, 11)
    period = named_date(f"what broke {words}?", lambda: today, today).period
    assert [str(date.fromtimestamp(time / 1000)) for time in period] == [first, last]


@pytest.mark.parametrize("words", ["it may fail", "february 31", "port 2024", "这个周期", "数据库"])
def test_what_only_looks_like_a_date(words):
    assert named_date(words, date.today) is None


def test_identical_texts_are_one_hit_shown_where_the_filters_fit(archive):
    hidden = chat("hidden", "nightly cron report", created_ms=1)
    hidden.compact("A summary.")
    ingested(archive, hidden, *(chat(f"cron{n}", "nightly cron report") for n in range(14)))
    assert [hit.copies for hit in archive.search("cron").hits] == [15]
    assert (
        order(archive, "cron", surface="shadowed") == order(archive, "cron", session="hidden") == ["hidden"]
    )
    assert len(order(archive, "cron", by_session=True, limit=20)) == 15


@pytest.mark.parametrize("narrow_events", [0, 10**6])
@pytest.mark.parametrize("query", ["cache", "cache nowhere"])
def test_filters_apply_before_the_cut(archive, monkeypatch, narrow_events, query):
    monkeypatch.setattr(candidates, "_SCORED_AT_ONCE", 20)
    monkeypatch.setattr(candidates, "_LONGEST_POSTINGS", 20)
    monkeypatch.setattr(candidates, "_NARROW_EVENTS", narrow_events)
    faint = chat(
        "faint", "one cache, " + "and many other words " * 30, cwd="/work/old", created_ms=days_ago(900)
    )
    faint.compact("A summary.")
    ingested(archive, faint)
    ingested(archive, chat("loud", *(f"cache cache hot {n}" for n in range(150)), created_ms=days_ago(1)))
    for only in ({"surface": "shadowed"}, {"project": "/work/old"}, {"until": "1y"}, {"without": "hot"}):
        assert order(archive, query, **only) == ["faint"]


@pytest.mark.parametrize("query", ["cache", "cache warm"])
def test_pages_join_up_to_the_whole_list(archive, monkeypatch, query):
    monkeypatch.setattr(candidates, "_SCORED_AT_ONCE", 30)
    log = DshLog("one")
    for n in range(65):
        log.prompt(f"cache {'warm ' * (n % 3)}{'word ' * (n % 7)}{n}")
        log.tool("bash", {"command": "ls"}, f"cache {n}")
    whole = ingested(archive, log).search(query, limit=200)
    pages = [hit for offset in range(0, 140, 7) for hit in archive.search(query, limit=7, offset=offset).hits]
    assert pages == whole.hits
    assert (len({hit.seq for hit in pages}), whole.more) == (130, False)


def test_the_snippet_is_the_best_window(archive):
    text = "pool " + "filler 填充ｗ ß " * 300 + "the pool timeout was raised" + " tail" * 100
    [hit] = ingested(archive, chat("one", text)).search("pool timeout").hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["pool", "timeout"]


def test_a_compacted_original_is_found_beside_its_summary(archive):
    log = chat("one", "the staging host is heron-7")
    log.compact("They named the staging host.")
    hits = ingested(archive, log).search("staging host", session="one").hits
    assert {(hit.kind, hit.surface) for hit in hits} == {("prompt", "shadowed"), ("summary", "current")}


def test_hindlogs_own_calls_are_searched_only_when_asked_for(archive):
    log = DshLog("one")
    log.tool("history_search", {"query": "heron"}, "heron was found")
    log.tool("bash", {"command": "hindlog search heron"}, "heron again")
    assert order(ingested(archive, log), "heron") == []
    assert len(order(archive, "heron", kind=["tool-call", "tool-output"])) == 4
    log.tool("bash", {"command": "npm test && hindlog search foo"}, "iguana failed")
    assert order(ingested(archive, log), "iguana") == ["one"]
