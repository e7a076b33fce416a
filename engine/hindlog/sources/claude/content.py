"""The text in Claude Code's records, and whether the model is sent it."""

from typing import Any, NamedTuple

from hindlog.sources.reader import LineReader, Record, optional_string, string
from hindlog.sources.records import Part

_OUTPUT_OPENINGS = ("<bash-stdout>", "<bash-stderr>", "<local-command-std", "<task-notification>")
_INJECTED_OPENINGS = (
    "<command-name>",
    "<command-message>",
    "<local-command-",
    "<system-reminder>",
    "<ide_",
    "[Request interrupted",
)
_UNSENT_ATTACHMENTS = frozenset(
    {"hook_system_message", "hook_cancelled", "hook_non_blocking_error", "command_permissions"}
)
_HOOKS_THAT_INJECT = ("SessionStart", "UserPromptSubmit")


class Content(NamedTuple):
    role: str | None
    parts: list[Part]
    sent: bool


NOTHING = Content(None, [], False)


def content_of(reader: LineReader[Any], type_: str, record: Record) -> Content:
    if type_ == "assistant":
        blocks = _blocks(record["message"]["content"])
        parts = [part for block in blocks if (part := _assistant_part(reader, block)).text]
        return Content("assistant", parts, not record.get("isApiErrorMessage"))
    if type_ == "user":
        kind = "summary" if record.get("isCompactSummary") else "injected" if record.get("isMeta") else None
        return _user(reader, record["message"]["content"], kind)
    if type_ == "attachment":
        return _attachment(reader, record)
    if type_ == "system" and (text := optional_string(record.get("content"))):
        subtype = record.get("subtype")
        if subtype == "local_command":
            return Content("user", [Part(_user_kind(text, "injected"), text)], True)
        return Content("system", [Part("reply" if subtype == "away_summary" else "system", text)], False)
    return NOTHING


def _blocks(content: Any) -> Any:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or ()


def _block_text(block: Record) -> str:
    """Images and the like are only named: their data is base64."""
    if block["type"] == "text":
        return string(block["text"])
    source = block.get("source")
    if isinstance(source, dict) and source.get("type") == "text":
        return string(source["data"])
    name = optional_string(block.get("tool_name"))
    return f"[{string(block['type'])}{': ' + name if name else ''}]"


def _assistant_part(reader: LineReader[Any], block: Record) -> Part:
    type_ = block["type"]
    if type_ in ("tool_use", "server_tool_use", "mcp_tool_use"):
        return reader.call_part(
            optional_string(block.get("id")), string(block["name"]), block.get("input", {})
        )
    if type_ in ("thinking", "redacted_thinking"):
        return Part("reasoning", optional_string(block.get("thinking")) or "")
    return Part("reply", _block_text(block))


def _user_kind(text: str, otherwise: str) -> str:
    opening = text[:80].lstrip()
    if opening.startswith(_OUTPUT_OPENINGS):
        return "tool-output"
    return "injected" if opening.startswith(_INJECTED_OPENINGS) else otherwise


def _user(reader: LineReader[Any], content: object, kind: str | None) -> Content:
    role, parts = "user", []
    for block in _blocks(content):
        if block["type"] == "tool_result":
            role, texts = "tool", [_block_text(inner) for inner in _blocks(block.get("content"))]
            parts += reader.result_parts(optional_string(block.get("tool_use_id")), texts)
        elif text := _block_text(block):
            typed = role == "user" and (block["type"] == "text" or not text.startswith("["))
            parts.append(Part(kind or _user_kind(text, "prompt" if typed else "injected"), text))
    return Content(role, parts, True)


def _attachment(reader: LineReader[Any], record: Record) -> Content:
    attachment = record["attachment"]
    type_, content = string(attachment["type"]), attachment.get("content")
    if type_ == "queued_command":
        typed = attachment.get("commandMode", "prompt") == "prompt"
        kind = "injected" if attachment.get("isMeta") else None if typed else "tool-output"
        return _user(reader, attachment["prompt"], kind)
    kind, sent = "injected", type_ not in _UNSENT_ATTACHMENTS
    if type_ == "hook_success":
        sent = bool(content) and attachment.get("hookEvent") in _HOOKS_THAT_INJECT
    elif type_ == "file":
        kind, content = "tool-output", (content or {}).get("file", {}).get("content")
    elif type_ in ("edited_text_file", "selected_lines_in_ide"):
        kind, content = "tool-output", attachment.get("snippet", content)
    if texts := _texts([piece.get("content") for piece in record.get("rendered") or ()]):
        sent = True
    else:
        texts = _texts(content) or ([f"[{type_}]"] if sent else [])
    return Content("user", [Part(kind, text) for text in texts], sent)


def _texts(content: object) -> list[str]:
    pieces = content if isinstance(content, list) else [content]
    return [piece for piece in pieces if isinstance(piece, str) and piece]
