import html
import re
from pathlib import Path

import pytest

from hindlog import web
from hindlog.archive.viewing.canned import QUERIES
from hindlog.demo.history import write_history
from hindlog.web.app import build_app
from hindlog.web.wording import chinese
from tests.helpers import chat, dsh_root, dump, write_log

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def history(archive):
    write_history(dsh_root())
    archive.ingest()
    return archive


def links(response, pattern):
    return [html.unescape(link) for link in re.findall(f'href="({pattern}[^"]*)"', response.text)]


def test_an_empty_archive_says_what_to_do(get):
    assert "hindlog ingest" in get("/").text


def test_home_names_sessions_and_logs_with_a_problem(history, get):
    path = write_log(dsh_root() / "broken", b"not json\n")
    history.ingest()
    text = html.unescape(get("/").text)
    assert all(session.title in text for session in history.sessions())
    assert str(path) in text


def test_search_ranks_and_pages_as_the_command_does(archive, get):
    chat("one", *(f"cache {'word ' * (n % 5)}{n}" for n in range(130))).save(dsh_root())
    archive.ingest()
    seqs, url = [], "/search?q=cache"
    while url:
        response = get(url)
        seqs += [int(link.rpartition("#e")[2]) for link in links(response, "/session/")]
        url = next(
            map(html.unescape, re.findall(r'rel="next" class="button" href="([^"]+)', response.text)), None
        )
    assert seqs == [hit.seq for hit in archive.search("cache", limit=200).hits]


def test_a_facet_narrows_the_search_and_a_second_click_undoes_it(history, get):
    [narrower] = links(get("/search", q="数据库"), r"/search\?q=[^\"]*surface=shadowed")
    response = get(narrower)
    assert set(re.findall(r'class="badge ([\w-]+)', response.text)) == {"shadowed"}
    assert re.search(r'href="/search\?q=[%\w]+" aria-current', response.text)


@pytest.mark.parametrize("wrong", [{"since": "soon"}, {"surface": "<b>"}, {"page": "x"}, {"regex": "1"}])
def test_a_wrong_parameter_is_explained(history, get, wrong):
    response = get("/search", q="(", **wrong)
    assert (response.status_code, 'class="notice' in response.text, "<b>" in response.text) == (
        400,
        True,
        False,
    )


def test_pages_follow_the_browsers_language(get):
    assert "存档还是空的" in get("/", language="zh-CN,zh;q=0.9,en;q=0.8").text
    assert "The archive is empty" in get("/", language="fr,en;q=0.9,zh;q=0.1").text


def test_every_phrase_has_a_translation():
    templates = (Path(web.__file__).parent / "templates").rglob("*.html")
    pattern = r"""\b_\((?:"([^"]+)"|'([^']+)')"""
    phrases = {"".join(found) for path in templates for found in re.findall(pattern, path.read_text("utf-8"))}
    assert len(phrases) > 30
    assert phrases - chinese().keys() == set()


def test_canned_queries_run(history, get):
    chat("again", "go on", "go on").save(dsh_root())
    history.ingest()
    for name in QUERIES:
        assert get(f"/archive/{name}.json").json()["rows"], name


def test_no_page_writes_or_shows_a_secret(archive, get):
    log = chat("one", f"the key is {KEY}", system=f"Use {KEY}.")
    log.title(f"About {KEY}")
    log.tool("bash", {"command": f"curl -H 'X: {KEY}'"}, KEY)
    log.compact(f"The key was {KEY}.")
    log.save(dsh_root())
    archive.ingest()
    before, wal = dump(archive), archive.path.with_name("archive.db-wal").read_bytes()
    waiting, seen = ["/", "/search?q=key", "/archive/messages.csv?_stream=on"], set()
    while waiting:
        if (url := waiting.pop().partition("#")[0]) not in seen:
            seen.add(url)
            response = get(url)
            if response.is_redirect:
                response = get(response.headers["location"])
            assert (url, response.status_code, KEY in response.text) == (url, 200, False)
            if not url.startswith(("/archive", "/search?q=key&")):
                waiting += links(response, "/(?!sessions\\?)")
    assert {"/session/one", "/session/one/prompt/1", "/diagnostics"} <= seen
    assert (dump(archive), archive.path.with_name("archive.db-wal").read_bytes()) == (before, wal)


def test_the_link_given_to_the_browser_works_once(archive):
    app = build_app(archive.path, 8123)
    token = app.single_use_link().rpartition("=")[2]
    assert [app._signs_in([token]), app._signs_in([token])] == [True, False]
