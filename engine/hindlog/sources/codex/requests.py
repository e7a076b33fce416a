"""Works out Codex's requests, which it does not log, from the responses and their token counts."""

from hindlog.sources.codex.state import Rollout
from hindlog.sources.reader import Record, count, optional_string
from hindlog.sources.records import Request

_STEP_NOTE = "Codex logs no tool list, its reasoning is encrypted, and old versions cut long outputs further."
_COMPACTION_NOTE = "Codex logs neither the tool list nor the closing instruction of a compaction request."


def begin_response(reader: Rollout, seq: int) -> Request:
    reader.request = request = Request(seq, "step", seq, reader.state.model, note=_note(reader, _STEP_NOTE))
    reader.state.responding, reader.state.may_be_compaction = True, False
    reader.add_request(request)
    return request


def mark_compaction(reader: Rollout) -> None:
    """The last request asked for a summary, if it brought nothing else. Otherwise another one did."""
    request = reader.request
    if not (request and reader.state.may_be_compaction):
        request = begin_response(reader, reader.next_seq())
    request.purpose, request.note = "compaction", _note(reader, _COMPACTION_NOTE)
    reader.state.responding, reader.state.may_be_compaction = False, True
    reader.add_request(request)


def forget_request(reader: Rollout) -> None:
    """No later token count belongs to the last request."""
    reader.request = None
    reader.state.responding = reader.state.may_be_compaction = False


def read_usage_record(reader: Rollout, payload: Record) -> None:
    response_id = optional_string(payload.get("response_id"))
    if not (response_id and reader.request and reader.request.response_id == response_id):
        request = _charge(reader, payload["usage"])
        request.response_id = response_id
        request.model = optional_string(payload.get("model")) or request.model
        reader.state.usage_recorded = True


def read_token_count(reader: Rollout, payload: Record) -> None:
    state, info = reader.state, payload.get("info")
    if not info or (total := count(info["total_token_usage"]["total_tokens"])) == state.total_tokens:
        return
    carried_over = state.total_tokens is None and not reader.request
    usage = info["last_token_usage"]
    # With no input it is only an estimate of the context's size.
    if usage.get("input_tokens") and not state.usage_recorded and not carried_over:
        _charge(reader, usage)
    state.total_tokens, state.usage_recorded = total, False


def _note(reader: Rollout, note: str) -> str:
    return f"{note} The thread's earlier history is missing." if reader.state.history_missing else note


def _charge(reader: Rollout, usage: Record) -> Request:
    input_tokens, request = count(usage.get("input_tokens")), reader.request
    if not request or request.input_tokens is not None:
        request = begin_response(reader, reader.next_seq())
        reader.state.may_be_compaction = True
    request.input_tokens = input_tokens
    request.cached_tokens = count(usage.get("cached_input_tokens"))
    request.output_tokens = count(usage.get("output_tokens"))
    reader.state.responding = False
    reader.add_request(request)
    return request
