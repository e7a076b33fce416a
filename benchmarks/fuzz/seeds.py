"""Small logs that hold most kinds of record."""

from hindlog.demo.claude_log import ClaudeLog
from hindlog.demo.codex_log import CodexLog
from hindlog.demo.dsh_log import DshLog

_CALL = ("bash", {"command": "cat src/pool.py"}, "the pool holds 12 connections, 数据库 getOrderTotal " * 3)


def dsh_logs() -> list[bytes]:
    log = DshLog("fuzzed")
    log.prompt("Why is the pool in src/pool.py slow?")
    log.tool(*_CALL)
    log.prune(log.context[-1])
    log.reply("It is small.", reasoning="Count them.")
    log.compact("The pool was read.", keep=1)
    log.title("Pool")
    streamed = DshLog("streamed")
    streamed.prompt("pool")
    chunk = {"chunk": {"type": "text-delta", "index": 0, "text": "po"}}
    for type_, data in [
        ("assistant/chunk", chunk),
        ("assistant/chunk", chunk),
        ("assistant/attempt", {"stream": [chunk]}),
        ("todo/write", {"todos": [{"status": "open", "content": "pool"}]}),
        ("tool/code-dispatch", {"subCallId": "a", "name": "read", "arguments": {}, "content": "pool"}),
        ("session/title-llm-request", {"system": "Name it", "messages": [{"content": "pool"}]}),
        ("compaction/end", {"error": "failed"}),
        ("turn/end", {"reason": {"error": {"message": "failed"}}}),
    ]:
        streamed.event(type_, data)
    return [each.to_bytes(compressed=False) for each in (log, streamed, streamed.fork("fork"))]


def claude_logs() -> list[bytes]:
    logs = [ClaudeLog("fuzzed"), ClaudeLog("fuzzed", agent_id="a1")]
    for log in logs:
        first = log.prompt("Why is the pool in src/pool.py slow?")
        call = log.tool(*_CALL)
        log.add("system", subtype="microcompact_boundary", microcompactMetadata={"compactedToolIds": [call]})
        kept = log.reply("It is small.", "Count them.")
        log.compact("The pool was read.", preservedSegment={"headUuid": first, "tailUuid": kept})
        fork = log.add("attachment", attachment={"type": "file", "content": {"file": {"content": "pool"}}})
        log.add("system", subtype="model_refusal_fallback", retractedMessageUuids=[log.reply("No.")])
        log.leaf = fork
        log.compact("Again.", preservedMessages={"uuids": [log.prompt("Go on")], "anchorUuid": kept})
        log.note("last-prompt", explicit=True, leafUuid=log.reply("Done."))
        log.note("content-replacement", replacements=[{"toolUseId": call}])
        log.note("custom-title", customTitle="Pool")
    return [log.to_bytes() for log in logs]


def codex_logs() -> list[bytes]:
    logs = [CodexLog("paginated"), CodexLog("legacy", paginated=False, meta={"forked_from_id": "parent"})]
    for log in logs:
        log.prompt("Why is the pool in src/pool.py slow?")
        log.tool(*_CALL, reasoning="Count them.", full_output=_CALL[2] * 2)
        log.compact("The pool was read." if log.paginated else None)
        log.prompt("Go on")
        log.reply("It is small.")
        log.event("thread_rolled_back", num_turns=1)
    logs.append(logs[0].branch("fork"))
    logs[-1].prompt("And the pool?")
    return [log.to_bytes() for log in logs]
