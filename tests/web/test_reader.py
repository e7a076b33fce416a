import html
import re
import time
from contextvars import copy_context

import pytest

from hindlog.web.markdown import _parser, markdown
from tests.helpers import chat, dsh_root
from tests.sources.test_tavern import FIRST, folder  # noqa: F401


def keep(archive, *logs):
    for log in logs:
        log.save(dsh_root())
    archive.ingest()


def shown(response):
    return [int(seq) for seq in re.findall(r'id="e(-?\d+)"', response.text)]


def focused(response):
    return [int(seq) for seq in re.findall(r'focus[^"]*" id="e(-?\d+)"', response.text)]


def link(response, words):
    found = re.search(rf'href="([^"]+)"[^>]*>{re.escape(words)}', response.text)
    return found and html.unescape(found[1])


@pytest.mark.parametrize(("start", "words"), [("", "Later"), ("?before=999999999", "Earlier")])
def test_plain_links_show_every_event_once_and_results_with_their_calls(archive, get, start, words):
    log = chat("one", "first")
    for number in range(110):  # Turns of five, so that the pages' edges fall in different places.
        log.prompt("go")
        log.tool("bash", {"command": f"call-{number}."}, f"result-{number}.")
        log.inject("reminder")
        log.reply("done")
        if number == 50:
            log.inject("shift")
    keep(archive, log)
    seqs, url = [], f"/session/one{start}"
    while url:
        response = get(url)
        assert len(shown(response)) <= 201
        assert re.findall(r"\ncommand: call-(\d+)", response.text) == re.findall(
            r"result-(\d+)", response.text
        )
        seqs += shown(response)
        url = link(response, words)
    assert sorted(seqs) == [event.seq for event in archive.show("one").events]


def test_a_pruned_copy_far_from_its_call_opens_beside_the_original(archive, get):
    log = chat("one", "first")
    original = log.tool("read", {"file_path": "a"}, "x" * 400)
    for _ in range(300):
        log.inject("filler")
    copy = log.prune(original)
    keep(archive, log)
    response = get("/session/one", at=copy)
    assert focused(response) == [copy]
    assert shown(response)[shown(response).index(copy) - 1] == original
    assert (response.text.count("Pruned copy"), response.text.count(" open>")) == (1, 1)
    assert link(response, "go to what replaced it") == f"/session/one?at={copy}#e{copy}"


def test_a_seq_with_no_row_opens_at_the_nearest(archive, get):
    keep(archive, chat("one", "first"))
    seqs = shown(get("/session/one"))
    assert [focused(get("/session/one", at=at)) for at in (-5, 999)] == [seqs[:1], seqs[-1:]]


def test_events_that_a_rewrite_dropped_can_be_read(archive, get):
    log = chat("one", "first", "soon gone")
    path = log.save(dsh_root())
    archive.ingest()
    path.unlink()
    keep(archive, chat("one", "first"))
    [hit] = archive.search("soon gone").hits
    response = get("/session/one", at=hit.seq)
    assert hit.seq < 0
    assert focused(response) == [hit.seq]
    assert "Moved out of context" in response.text


def test_a_huge_part_is_cut_and_the_rest_is_a_link_away(archive, get):
    log = chat("one", "first")
    seq = log.tool("read", {"file_path": "a"}, "line\n" * 5000 + "the very end")
    keep(archive, log)
    response = get("/session/one")
    assert "the very end" not in response.text
    assert "the very end" in get(link(response, "Show the rest")).text
    assert "the very end" in get("/session/one", at=seq).text


def test_relatives_link_both_ways_and_a_missing_parent_is_named(archive, get):
    parent = chat("parent", "first")
    parent.title("The trunk")
    fork, helper = parent.fork("branch"), parent.spawn("helper", "The errand")
    fork.title("The branch")
    keep(archive, parent, fork, helper, chat("orphan", "first", parent="nowhere"))
    response = get("/session/parent")
    assert [link(response, name) for name in ("The branch", "The errand")] == [
        "/session/branch",
        "/session/helper",
    ]
    assert [link(get(f"/session/{name}"), "The trunk") for name in ("branch", "helper")] == [
        "/session/parent"
    ] * 2
    assert (">inherited<" in get("/session/branch").text, ">inherited<" in response.text) == (True, False)
    assert "nowhere, is missing" in get("/session/orphan").text


def test_a_playthrough_reads_as_floors_summaries_and_state(archive, get, folder):  # noqa: F811
    keep(archive, chat("root", "first"))
    archive.ingest(folder.parents[1])
    response = get(f"/session/{FIRST}")
    assert re.findall(r"<b>守塔人</b><span>Floor (\d+)", response.text) == ["0", "1", "2", "10", "11"]
    assert "油灯" in response.text
    assert "Stands for #0–#0 (messages: 1)" in response.text
    assert link(response, "守塔人 · 1周目") == "/session/root"
    assert link(get("/session/root"), "守塔人 · 1周目") == "/session/playthrough-11112222"
    marks = re.findall(r"floors \d–\d|partial|(?<=>)superseded", get(f"/session/{FIRST}/summaries").text)
    assert marks == ["floors 0–0", "partial", "superseded", "floors 0–1", "floors 2–2"]


def test_the_chart_numbers_requests_as_the_archive_does_and_older_losses_wait(archive, get):
    log = chat("one", "never touch the ledger table")
    log.compact("Nothing.")
    log.prompt("always keep the invoice numbers")
    log.reply("Noted.")
    log.compact("Nothing again.")
    keep(archive, log)
    response = get("/session/one/context")
    points = re.findall(r'prompt/(\d+)"><title>Request \d+: (\d+)', response.text)
    assert points == [
        (str(r.number), str(r.input_tokens)) for r in archive.requests("one") if r.purpose == "step"
    ]
    assert response.text.count('class="compaction"') == 2
    losses = re.findall(r'( data-at-once)? href="([^"]+/lost/[^"]+)', response.text)
    assert [(bool(at_once), re.findall("invoice|ledger", get(url).text)) for at_once, url in losses] == [
        (True, ["invoice"]),
        (False, ["ledger"]),
    ]


def test_a_thinned_chart_keeps_the_peak(archive, get):
    log = chat("one", *["go"] * 333)
    log.compact("Nothing.")
    for _ in range(100):
        log.reply("more")
    keep(archive, log)
    numbers = re.findall(r"<title>Request (\d+)", get("/session/one/context").text)
    assert len(numbers) <= 302
    assert "333" in numbers


@pytest.mark.parametrize(
    ("url", "status"),
    [
        ("/session/two", 404),
        ("/session/one?at=x", 400),
        ("/session/one/lost/3", 404),
        ("/part?ref=one:3", 404),
    ],
)
def test_a_wrong_address_is_explained(archive, get, url, status):
    keep(archive, chat("one", "first"))
    response = get(url)
    assert (response.status_code, 'class="notice' in response.text) == (status, True)


def test_markdown_has_tables_code_and_only_harmless_links():
    text = "|a|\n|-|\n|b|\n\n```\n<i>\n```\n"
    text += "[w](https://example.org) [j](javascript:x) [r](/sql) <file:///a> ![i](x)"
    rendered = copy_context().run(markdown, text)
    assert "<td>b</td>" in rendered
    assert "<pre><code>&lt;i&gt;" in rendered
    assert re.findall("<(?:a|img) [^>]*>", rendered) == ['<a rel="noreferrer" href="https://example.org">']


@pytest.mark.parametrize(
    "text", ["one\ntwo\n\n\nthree", "snake_case", "_a_", "1. a", "a\n---", "中文，> 好", "a > b"]
)
def test_the_shortcut_for_plain_text_agrees_with_the_parser(text):
    assert copy_context().run(markdown, text) == _parser.render(text)


@pytest.mark.parametrize("piece", ["[", "[a](", "*a **a ", "> ", "- ", "`a``", "<a ", "|a", "![["])
def test_a_page_of_pathological_markdown_is_quick(piece):
    started = time.thread_time()
    context = copy_context()
    for _ in range(200):
        context.run(markdown, piece * 490)
    context.run(markdown, piece * 50_000)
    assert time.thread_time() - started < 2
