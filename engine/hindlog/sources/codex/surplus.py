"""Keeps the tool events that hold more output than the model was sent.

Such an event mostly comes before the result that the model saw, and the saved state may hold no text.
So it is stored at once, and retracted when the result turns out to be as long.
"""

import re

from hindlog.sources.codex.items import texts
from hindlog.sources.codex.state import Rollout
from hindlog.sources.reader import Record, iso_time, optional_string
from hindlog.sources.records import Part

_REMEMBERED_CALLS = 64
_HEADER_CHARACTERS = 4000
_OUTPUT_HEADING = "\nOutput:\n"
_RUNNING = re.compile(r"Process running with session ID (\d+)")
_POLLED = re.compile(r'"session_id":\s*"?(\d+)')


def read_tool_event(reader: Rollout, record: Record, event: Record) -> None:
    result = event.get("result")
    if isinstance(result, dict):
        text = "\n".join(texts(result.get("Ok", result)))
    else:
        text = optional_string(event.get("aggregated_output")) or ""
    if not text or event.get("source") == "user_shell":  # That output comes again in a user message.
        return
    state, call_id = reader.state, optional_string(event.get("call_id") or event.get("id"))
    process = str(event.get("process_id"))
    key = process if process in state.sent_lengths and call_id not in state.open_calls else call_id or ""
    unsent = len(text) - state.sent_lengths.pop(key, 0)
    if unsent > 0:
        seq, own = reader.next_seq(), call_id in state.own_calls
        part = Part("tool-output", text, state.open_calls.get(key), call_id, own)
        reader.add_event(seq, "full_output", "tool", iso_time(record.get("timestamp")), None, [part])
        state.unmatched_output[key] = [seq, unsent]


def note_poll(reader: Rollout, call: Part) -> None:
    """A command that outlasts its call is read on by further calls."""
    if call.call_id and (polled := _POLLED.search(call.text)):
        reader.state.polls[call.call_id] = polled[1]


def match_result(reader: Rollout, parts: list[Part]) -> None:
    state, call_id = reader.state, parts[0].call_id or ""
    text = "\n".join([part.text for part in parts])
    heading = text.find(_OUTPUT_HEADING, 0, _HEADER_CHARACTERS)
    sent = len(text) - (heading + len(_OUTPUT_HEADING) if heading >= 0 else 0)
    key = state.polls.pop(call_id, call_id)
    if unmatched := state.unmatched_output.pop(key, None):
        seq, unsent = unmatched
        # The notice of a cut can be longer than what was cut.
        if sent == unsent or (sent > unsent and " truncated…" not in text) or len(text) == unsent:
            reader.retract(seq)
        return
    if heading > 0 and (running := _RUNNING.search(text, 0, heading)):
        key = running[1]
    lengths = state.sent_lengths
    lengths[key] = lengths.pop(key, 0) + sent
    if len(lengths) > _REMEMBERED_CALLS:
        del lengths[next(iter(lengths))]
