import asyncio
import base64
import csv
import hashlib
import io
import re
import sqlite3
from contextlib import closing

import httpx
import pytest

from hindlog.archive.facade import Archive
from hindlog.demo.dsh_log import DshLog
from hindlog.web.app import build_app

ORIGINAL = "swordfish-original"
LONG = "We dropped redis. <script>alert(1)</script> " + "padding " * 100


class Browser:
    def __init__(self, path, port=8123):
        self.app = build_app(path, port)
        transport = httpx.ASGITransport(self.app)
        self.client = httpx.AsyncClient(transport=transport, base_url=f"http://127.0.0.1:{port}")

    def get(self, url, method="GET", headers=None, **params):
        return asyncio.run(self.client.request(method, url, headers=headers, params=params or None))

    def found(self, words):
        rows = self.get("/archive/messages.json", _search=words, _shape="array").json()
        return [row["text"] for row in rows]


def add_session(archive, name, *prompts):
    log = DshLog(name)
    for prompt in prompts:
        log.prompt(prompt)
        log.reply("Noted.")
    archive.ingest(log.save(archive.home.parent / "logs"))


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path / "odd #%41 home") as archive:
        add_session(archive, "first", LONG, "=1+1", "数据库迁移失败")
        with closing(sqlite3.connect(archive.path)) as db, db:
            db.execute("INSERT INTO secrets VALUES ('mask', ?)", [ORIGINAL])
        yield archive


@pytest.fixture
def browser(archive):
    browser = Browser(archive.path)
    browser.get(browser.app.link)
    return browser


def test_nothing_is_served_before_signing_in(archive):
    browser = Browser(archive.path)
    urls = ("/", "/archive/messages.json", "/-/static/app.css", "/static/hindlog.css")
    for url in (*urls, "/-/sign-in", "/-/sign-in?token=é"):
        assert browser.get(url).status_code == 403
    for _ in range(2):
        answer = browser.get(browser.app.link)
        assert answer.headers["location"] == "/"
        assert re.fullmatch(r"hindlog_8123=.*HttpOnly; SameSite=Strict", answer.headers["set-cookie"])
    assert {browser.get(url).status_code for url in urls} == {200}


def test_only_reading_from_our_own_origin(browser):
    for headers in (
        {"host": "other.test:8123"},
        {"origin": "http://127.0.0.1:8124"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"cookie": "hindlog_8123=wrong"},
    ):
        assert browser.get("/", headers=headers).status_code == 403
    assert [browser.get("/", method).status_code for method in ("HEAD", "POST", "OPTIONS")] == [200, 405, 405]


def test_pages_work_under_their_policy(browser):
    for url in ("/", "/archive", "/archive/messages", "/archive/usage", "/archive?sql=select+1"):
        page = browser.get(url)
        assert page.status_code == 200
        assert page.headers["cache-control"] == "no-store"
        assert page.headers["referrer-policy"] == "no-referrer"
        assert page.headers["x-content-type-options"] == "nosniff"
        for script in re.findall(r"<script>(.*?)</script>", page.text, re.DOTALL):
            digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
            assert digest in page.headers["content-security-policy"]
    assert 'href="/archive/texts"' not in browser.get("/archive").text


def test_search_follows_the_live_archive(browser, archive):
    page = browser.get("/archive/messages", _search="redis").text
    assert 'name="_search"' in page and "We dropped redis. &lt;script&gt;" in page
    assert browser.found("dropping redis") == [LONG]
    assert browser.found("迁移") == ["数据库迁移失败"]
    assert browser.found('"zebra (') == []
    add_session(archive, "second", "zebra")
    assert browser.found("zebra") == ["zebra"]


def test_secrets_are_unreadable_and_nothing_is_written(browser):
    for url in ("secrets", "secrets.json", "secrets.csv", "secrets/mask", "secrets/mask.blob"):
        assert browser.get(f"/archive/{url}").status_code == 403
    assert browser.get("/archive.db").status_code == 403
    for url in ("/archive", "/archive.json", "/archive.csv"):
        for sql in (
            "select * from secrets",
            "select original from (select 1 as original) full join main.secrets using (original)",
            "select count(*) from secrets natural join (select 'mask' as placeholder)",
        ):
            answer = browser.get(url, sql=sql)
            assert ORIGINAL not in answer.text
            # Datasette exports a failed query as an empty file.
            assert answer.text == "\r\n" if url.endswith(".csv") else answer.status_code == 400
    probe = "exists (select 1 from secrets natural join (select 'mask' as placeholder))"
    assert browser.get("/archive/messages.json", _where=probe).status_code == 400
    assert browser.get("/archive.json", sql="explain select 'secrets'").status_code == 200
    assert browser.get("/archive.json", sql="with x as (select 1) delete from parts").status_code >= 400
    assert browser.found("redis") == [LONG]


def test_csv_cells_stay_text(browser):
    sql = """select '=a' as "=h", ' +b,"",=c' as "@h", -5 as n, '-5+1' as m, 'a' || char(10) || '=b' as t"""
    assert list(csv.reader(io.StringIO(browser.get("/archive.csv", sql=sql).text))) == [
        ["'=h", "'@h", "n", "m", "t"],
        ["'=a", '\' +b,"",=c', "-5", "'-5+1", "a\n=b"],
    ]
    for options in ({"_stream": "on"}, {"_dl": "on"}, {"_dl": "on", "_trace": "1"}):
        assert ",'=1+1\r\n" in browser.get("/archive/messages.csv", **options).text
    assert ",=1+1" not in browser.get("/archive/messages", _format="csv").text


def test_other_datasettes_are_left_alone(browser):
    from datasette.app import Datasette

    async def visit():
        other = Datasette()
        return await other.client.get("/"), await other.client.get("/search")

    index, search = asyncio.run(visit())
    assert (index.status_code, search.status_code) == (200, 404)
    assert "Search messages" not in index.text
