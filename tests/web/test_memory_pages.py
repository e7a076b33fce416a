"""The steward's pages."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import hindlog.web
from hindlog.memory.facade import Steward
from hindlog.web.wording import chinese
from tests.memory_helpers import op, propose, snapshot, store, write_track

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
VIEWS = [f"/memory{path}" for path in ("", "/budgets", "/history", "/removed", "/costs", "/proposal/p0001")]


@pytest.fixture
def steward():
    """One applied proposal, and two pending."""
    write_track("MEMORY.md", f"Deploy <b>with</b> {KEY}", "窑炉每周日点火。", "Glaze is kept in the shed.")
    with Steward() as opened:
        given = {"summary": f"Drop {KEY}", "reason": f"<b>{KEY} leaked", "ops": [op("remove", "Deploy")]}
        opened.approve(*opened.propose(given).ids)
        propose(opened, op("replace", "窑炉", "窑炉每周六点火。"))
        propose(opened, op("archive", "Glaze"))
        yield opened


def test_no_page_creates_the_database(archive, get):
    assert all("no records yet" in get(view).text for view in VIEWS)
    assert not list(archive.path.parent.glob("steward*"))


def test_pages_write_nothing_and_show_no_secret_or_markup(steward, get):
    before = list(steward.db.iterdump()), snapshot(store())
    for view in VIEWS:
        for language in ("en", "zh"):
            response = get(view, language)
            assert response.status_code == 200
            assert "a1B2" not in response.text
            assert "<b>with" not in response.text
    assert (list(steward.db.iterdump()), snapshot(store())) == before
    assert get("/steward").status_code == get("/memory/proposal/p99").status_code == 404


def test_the_queue_links_to_diffs_and_the_navigation_counts_it(steward, get):
    queue = get("/memory").text
    assert 'href="/memory/proposal/p0002"' in queue
    assert "窑炉" not in queue
    assert "p0002" not in get("/memory", status="applied").text
    assert re.search(r'href="/memory">Memory <span[^>]*>2<', get("/sessions").text)
    assert re.search(r"<code[^>]*>memory</code>.*?count\">2 ", get("/memory/budgets").text, re.DOTALL)


def test_a_damaged_steward_database_spoils_only_its_own_pages(archive, get):
    archive.path.with_name("steward.db").write_bytes(b"not a database" * 100)
    assert get("/sessions").status_code == 200
    assert "Move the file aside" in get("/memory").text


def test_removed_entries_are_found_by_text_and_reason_but_not_by_a_secret(steward, get):
    assert "p0001" in get("/memory/removed", q="deploy leaked").text
    assert "p0001" not in get("/memory/removed", q="glaze").text
    assert "p0001" not in get("/memory/removed", q=KEY[:12]).text


def test_every_phrase_has_its_chinese():
    templates = (Path(hindlog.web.__file__).parent / "templates/room/memory").iterdir()
    phrases = re.findall(r"""_\(["'](.+?)["'][,)]""", "".join(path.read_text("utf-8") for path in templates))
    assert phrases
    assert set(phrases) - chinese().keys() == set()


def test_diffs_unfold_and_ticks_compose_a_command(steward, page):
    page.goto("/memory")
    page.locator(".unfold[href$=p0002]").click()
    expect(page.locator(".review del")).to_have_text("日")
    expect(page.locator(".review ins").last).to_have_text("六")
    assert page.url.endswith("/memory")
    command = page.get_by_label("Command")
    page.get_by_label("Select p0002").check()
    expect(command).to_have_value("hindlog memory approve p0002")
    page.get_by_role("button", name="Invert").click()
    page.get_by_label("Reject").check()
    expect(command).to_have_value("hindlog memory reject p0003")
    page.get_by_role("button", name="Select all").click()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == "hindlog memory reject p0002 p0003"
