import socket

import pytest
from playwright.sync_api import expect

from tests.helpers import chat, dsh_root


def test_from_a_search_to_a_shadowed_hit_its_summary_and_the_request_that_last_held_it(archive, page):
    log = chat("one", "the codename is heliotrope", "carry on")
    log.compact("A codename was chosen.")
    log.prompt("what next?")
    log.reply("Lunch.")
    log.save(dsh_root())
    archive.ingest()
    page.goto("/")
    page.locator("input[name=q]").fill("heliotrope")
    page.keyboard.press("Enter")
    page.locator(".hit:has(.badge.shadowed) h2 a").click()
    expect(page.locator(".run.shadowed .focus")).to_contain_text("heliotrope")
    page.get_by_role("link", name="go to the summary").click()
    expect(page.locator(".focus")).to_contain_text("A codename was chosen.")
    page.get_by_role("link", name="last request that held them").click()
    holders = [
        request.number
        for request in archive.requests("one")
        if request.purpose == "step" and "heliotrope" in str(archive.prompt("one", request.number).messages)
    ]
    expect(page.locator("main")).to_contain_text("heliotrope")
    expect(page.locator("main")).to_contain_text(f"Request {holders[-1]}")
    page.get_by_role("link", name="Context", exact=True).click()
    expect(page.locator(".loss")).to_contain_text("heliotrope")


def test_scrolling_both_ways_and_the_keys(archive, page):
    chat("one", *(f"prompt {number}" for number in range(300))).save(dsh_root())
    archive.ingest()
    seqs = [event.seq for event in archive.show("one").events]
    page.goto(f"/session/one?at={seqs[301]}")
    expect(page.locator(".focus")).to_be_in_viewport()

    def top(seq):
        return page.locator(f"#e{seq}").bounding_box()["y"]

    line = top(seqs[301])
    for key, at in (("j", 302), ("n", 303), ("n", 305), ("k", 304), ("p", 303)):
        page.keyboard.press(key)
        assert top(seqs[at]) == pytest.approx(line, abs=2)
    page.keyboard.press("ArrowRight")
    assert top(seqs[303]) == pytest.approx(line - 600, abs=2)

    before = page.evaluate(
        f"scrollTo(0, 0), document.getElementById('e{seqs[251]}').getBoundingClientRect().top"
    )
    expect(page.locator(".event")).to_have_count(400)
    assert top(seqs[251]) == pytest.approx(before, abs=2)
    for y, count in ((0, 451), (10**6, 601)):
        page.evaluate(f"scrollTo(0, {y})")
        expect(page.locator(".event")).to_have_count(count)
    assert page.locator(".event").evaluate_all("all => all.map(e => e.id)") == [f"e{seq}" for seq in seqs]

    page.keyboard.press("f")
    expect(page.locator(".top")).to_be_hidden()
    page.keyboard.press("g")
    expect(page.locator(".event")).to_have_count(200)
    page.wait_for_load_state()
    page.keyboard.press("G")
    expect(page.locator(f"#e{seqs[-1]}")).to_be_in_viewport()


def test_html_script_links_and_remote_images_stay_inert(archive, page):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        image = f"http://127.0.0.1:{listener.getsockname()[1]}/pixel.png"
        text = (
            f"<script>window.ran = 1</script><img src='{image}' onerror='window.ran = 1'>\n\n"
            f"![pixel]({image}) [click](javascript:window.ran=1) <javascript:window.ran=1>"
        )
        log = chat("one", text)
        log.title(text)
        log.tool(text, {"command": text}, "padding\n" * 500 + text + " tail", text=text, reasoning=text)
        log.compact(text)
        log.save(dsh_root())
        archive.ingest()
        for view in ("/context", "/summaries", ""):
            page.goto(f"/session/one{view}")
            if not view:
                page.keyboard.press("o")
                page.get_by_role("link", name="Show the rest").click()
                expect(page.locator(".result")).to_contain_text(" tail")
            expect(page.locator("main")).to_contain_text("<script>window.ran")
            assert page.locator("main :is(img, script, a[href^=javascript])").count() == 0
            assert page.evaluate("window.ran") is None
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
