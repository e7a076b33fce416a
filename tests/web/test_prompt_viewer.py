import html
import re

import pytest

from hindlog.demo.dsh_log import TOOLS, DshLog, tool_definition
from hindlog.demo.history import write_history
from tests.conftest import SHARED
from tests.helpers import chat, dsh_root, write_log


def store(archive, log):
    log.save(dsh_root())
    archive.ingest()


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def anchors(response):
    return [int(seq) for seq in re.findall(r'class="message" id="e(\d+)"', response.text)]


def test_a_request_shows_all_that_was_sent(archive, get):
    store(archive, chat("one", "first", "second", "third", system="Be <b>kind</b>."))
    response, sent = get("/session/one/prompt/2"), archive.prompt("one", 2)
    assert anchors(response) == [message.seq for message in sent.messages]
    assert "Be &lt;b&gt;kind" in response.text
    assert f"{sent.request.input_tokens} in, as logged" in words(response)
    assert "system prompt ≈ 4 " in words(response)
    assert re.findall(r'rel="(?:prev|next)" class="button" href="[^"]+/(\d)', response.text) == ["1", "3"]
    download = get("/session/one/prompt/2/tools.json")
    assert download.json() == list(TOOLS)
    assert download.headers["content-disposition"].startswith("attachment")


def test_changes_are_since_the_last_request_of_the_same_purpose(archive, get):
    log = chat("one", "first", "second", system="Same.\nOld rule.")
    log.compact("Two things were said.")
    log.prompt("third")
    system = {"message": {"role": "system", "content": [{"type": "text", "text": "Same.\nNew rule."}]}}
    seq = log.context[0]
    log.event("system/message", system, surfaceOp={"op": "replace", "startSeq": seq, "endSeq": seq})
    log._header_reason = None
    tools = [tool_definition("bash", "Run it.", "command"), TOOLS[1], tool_definition("grep", "Search.")]
    log.event("request/header", {"header": {"config": {"model": "other"}, "tools": tools}})
    log.reply("Done.")
    store(archive, log)
    response = get("/session/one/prompt/4")
    for change in (
        "since request 2",
        "deepseek-v4-flash → other",
        "Messages added 2 ",
        "Messages removed 3 compacted",
        "Tools added grep",
        "Tools removed write",
        "Tool changed bash",
    ):
        assert change in words(response)
    assert "<del>Old rule.</del>" in response.text
    assert "<ins>New rule.</ins>" in response.text
    assert "does not log the closing instruction" in words(get("/session/one/prompt/3"))


def test_held_leads_to_the_last_step_that_sent_an_event(archive, get):
    log = chat("one", *map(str, range(30)))
    system, asked = log.context[0], log.prompt("wanted")
    answer = log.reply("Never sent back in a step.")
    log.compact("Much was said.")
    log.prompt("after")
    log.reply("Done.")
    store(archive, log)
    location = get("/session/one/prompt", held=asked).headers["location"]
    assert location == f"/session/one/prompt/31?page=2#e{asked}"
    assert asked in anchors(get(location))
    assert get("/session/one/prompt", held=system).headers["location"] == f"/session/one/prompt/33#e{system}"
    assert f'id="e{system}"' in get("/session/one/prompt/33").text
    assert f"No step request of this session held event {answer}" in words(
        get("/session/one/prompt", held=answer)
    )


def test_long_lists_are_paged_and_a_long_context_is_sampled(archive, get):
    store(archive, chat("one", *["four" * 10] * 1050))
    listed = re.findall(r'href="/session/one/prompt/(\d+)"', get("/session/one/prompt", page=11).text)
    assert listed == [str(number) for number in range(1001, 1051)]
    response = get("/session/one/prompt/1050", page=42)
    assert anchors(response) == [message.seq for message in archive.prompt("one", 1050).messages[2050:]]
    assert "a sample of 2,000 messages" in words(response)
    with archive.prompt_viewer("one") as viewer:
        assert viewer.estimate(viewer.outline(1050)).parts["prompt"] == pytest.approx(10_500, rel=0.02)


@pytest.mark.parametrize("address", ["/0", "/2", "/2/tools.json", "/1?page=2", "?page=2"])
def test_what_does_not_exist_is_not_found(archive, get, address):
    store(archive, chat("one", "first"))
    assert get(f"/session/one/prompt{address}").status_code == 404


def test_an_unreadable_log_is_a_failure_and_not_zero_requests(archive, get):
    write_log(dsh_root() / "p" / "empty", DshLog("empty").to_bytes(False) + b"not json\n{}\n")
    write_log(dsh_root() / "p" / "torn", chat("torn", "first").to_bytes(False) + b"not json\n{}\n")
    write_log(dsh_root() / "p" / "broken", b"not json\n")
    archive.ingest()
    for address in ("empty/prompt", "empty/prompt/1", "broken/prompt"):
        assert "could not be read" in words(get(f"/session/{address}"))
    for address in ("torn/prompt", "torn/prompt/1"):
        assert "This log has a problem" in words(get(f"/session/{address}"))


@pytest.mark.skipif(not SHARED.exists(), reason="needs the samples")
def test_tavern_is_said_to_log_no_requests(archive, get):
    archive.ingest(SHARED / "samples/tavern-workspace")
    name = archive.sessions(agent="tavern")[0].name
    assert "Tavern does not log its requests" in words(get(f"/session/{name}/prompt"))


def test_changes_agree_with_the_requests_rebuilt_one_by_one(archive):
    write_history(dsh_root())
    archive.ingest()
    compared = 0
    for session in archive.sessions():
        with archive.prompt_viewer(session.id) as viewer:
            for sent in map(viewer.outline, range(1, viewer.total + 1)):
                if changes := viewer.changes(sent):
                    had = {
                        message.seq for message in archive.prompt(session.id, changes.since.number).messages
                    }
                    assert set(changes.added) == set(sent.seqs) - had
                    assert {seq for seqs in changes.removed.values() for seq in seqs} == had - set(sent.seqs)
                    compared += 1
    assert compared
