"""The text of the items that Codex sends to its model."""

from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from hindlog.sources.codex.state import INJECTED, OTHER, PROMPT, SUMMARY, SYSTEM, Mark, Rollout
from hindlog.sources.reader import Record, optional_string, string
from hindlog.sources.records import Part

ENCRYPTED_SUMMARY = "[The summary is encrypted: only the model's provider can read it.]"
_INJECTED_OPENINGS = (
    "# AGENTS.md instructions",
    "<environment_context>",
    "<turn_aborted>",
    "<subagent_notification>",
    "<skill>",
    "<user_instructions>",
    "<user_shell_command>",
)
_SUMMARY_OPENING = "Another language model started to solve this problem"
_OUTPUTS = ("function_call_output", "custom_tool_call_output")
_SUMMARIES = ("compaction", "compaction_summary", "context_compaction")


class Item(NamedTuple):
    type: str
    role: str | None
    id: str | None
    parts: list[Part]
    mark: Mark


def read_item(reader: Rollout, payload: Record, summary: str | None = None) -> Item:
    """An item with no parts is one whose content is unreadable or never sent."""
    type_, id_ = string(payload["type"]), optional_string(payload.get("id"))
    call_id = optional_string(payload.get("call_id"))
    role, stand, identity = None, OTHER, call_id
    parts: list[Part] = []
    if type_ in _OUTPUTS:
        role, parts = "tool", reader.result_parts(call_id, texts(payload["output"]))
    elif type_ == "message":
        role = string(payload["role"])
        parts, stand = _message(role, payload, summary)
    elif type_ == "reasoning":
        thoughts = texts(payload.get("summary")) + texts(payload.get("content"))
        role, parts = "assistant", [Part("reasoning", text) for text in thoughts]
    elif type_.endswith("_call"):
        role = "assistant"
        arguments = payload.get("arguments") or payload.get("input") or payload.get("action")
        if arguments or "name" in payload:
            name = string(payload.get("name") or type_.removesuffix("_call"))
            name = f"{payload['namespace']}.{name}" if payload.get("namespace") else name
            parts = [reader.call_part(call_id, name, arguments or "")]
    elif type_ == "agent_message":
        role, parts = "user", [Part("prompt", text) for text in texts(payload.get("content"))]
        stand = PROMPT
    elif type_ in _SUMMARIES:
        role, parts = "assistant", [Part("summary", ENCRYPTED_SUMMARY)]
        identity = optional_string(payload.get("encrypted_content"))
    content = identity or "\n".join([part.text for part in parts])
    mark = (stand, _hash(f"{type_} {role} {content}"), _hash(id_) if id_ else 0, len(content))
    return Item(type_, role, id_, parts, mark)


def system_item(text: str) -> Item:
    return Item("system", "system", None, [Part("system", text)], (SYSTEM, _hash(text), 0, len(text)))


def texts(content: Any) -> list[str]:
    """The text of a string or of a list of parts. A picture leaves only a placeholder."""
    if isinstance(content, str):
        return [content]
    if isinstance(content, dict):
        return texts(content.get("content"))
    return [text for part in content or () if (text := _text(part))]


def _text(part: Record) -> str | None:
    return optional_string(part.get("text")) or ("[image]" if "image" in part.get("type", "") else None)


def _message(role: str, payload: Record, summary: str | None) -> tuple[list[Part], int]:
    content = payload["content"]
    if role == "assistant":
        return [Part("reply", text) for text in texts(content)], OTHER
    if role != "user":
        return [Part("injected", text) for text in texts(content)], INJECTED
    content = [{"text": content}] if isinstance(content, str) else content
    stated = (payload.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds")
    if not stated or len(stated) != len(content):
        stated = ["unknown"] * len(content)
    parts = [
        Part(_user_kind(text, origin, summary), text)
        for part, origin in zip(content, stated, strict=True)
        if (text := _text(part))
    ]
    kinds = {part.kind for part in parts}
    return parts, SUMMARY if "summary" in kinds else PROMPT if "prompt" in kinds else INJECTED


def _user_kind(text: str, origin: str, summary: str | None) -> str:
    if origin.startswith("user."):
        return "prompt"
    if origin == "compaction.summary" or text == summary or text.startswith(_SUMMARY_OPENING):
        return "summary"
    return "injected" if origin != "unknown" or text.lstrip().startswith(_INJECTED_OPENINGS) else "prompt"


def _hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode()) >> 24
