"""The text in DSH's messages and streams."""

from typing import Any

from hindlog.sources.reader import LineReader, Record, optional_string, string
from hindlog.sources.records import Part

_STREAM_KINDS = {"text": "reply", "reasoning": "reasoning", "tool-call": "tool-call"}


def block_texts(blocks: list[Record] | str) -> list[str]:
    if isinstance(blocks, str):
        return [blocks]
    texts = []
    for block in blocks:
        if block["type"] == "tool-result":
            texts += block_texts(block["content"])
        else:
            texts.append(_block_text(block))
    return texts


def _block_text(block: Record) -> str:
    if "text" in block:
        return string(block["text"])
    name = optional_string(block.get("toolName") or block.get("name"))
    return f"[{string(block['type'])}{': ' + name if name else ''}]"


def message_parts(reader: LineReader[Any], role: str | None, message: Record) -> list[Part]:
    blocks, source = message["content"], message.get("source") or {}
    if role == "assistant":
        return [_assistant_part(reader, block) for block in blocks]
    if role == "tool":
        call_id = optional_string(source.get("callId") or message.get("toolCallId") or message.get("callId"))
        return reader.result_parts(call_id, block_texts(blocks))
    texts = block_texts(blocks)
    if role != "user":
        return [Part("system", text) for text in texts]
    origin = source.get("kind", "user")
    if origin == "compact-checkpoint" or source.get("plugin") == "compact":
        return [Part("injected" if _is_summary_frame(text) else "summary", text) for text in texts]
    kind = {"user": "prompt", "subagent-settled": "tool-output"}.get(origin, "injected")
    return [Part(kind, text) for text in texts]


def _assistant_part(reader: LineReader[Any], block: Record) -> Part:
    type_ = block["type"]
    if type_ == "tool-call":
        return reader.call_part(optional_string(block.get("id")), string(block["name"]), block["arguments"])
    return Part("reasoning" if type_ == "reasoning" else "reply", _block_text(block))


def _is_summary_frame(text: str) -> bool:
    return text.endswith("<compacted-summary>") or text == "</compacted-summary>"


class Stream:
    """Puts a reply together from its chunks, for when no message came of them."""

    def __init__(self) -> None:
        self._pieces: dict[tuple[str, str], list[str]] = {}
        self._tools: dict[tuple[str, str], str] = {}

    def add(self, type_: object, row: object) -> None:
        if not isinstance(row, dict):
            return
        if isinstance(chunk := row.get("chunk"), dict):
            type_, row = chunk.get("type"), chunk
        kind = _STREAM_KINDS.get(str(type_).removesuffix("-delta").removesuffix("-chunks"))
        if not kind:
            return
        pieces = row.get("texts") or row.get("args") or [row.get("text"), row.get("argumentsDelta")]
        block = (kind, str(row.get("index")))
        if isinstance(pieces, list):
            self._pieces.setdefault(block, []).extend(piece for piece in pieces if isinstance(piece, str))
        if name := optional_string(row.get("name")):
            self._tools[block] = name

    def parts(self) -> list[Part]:
        parts = []
        for block, pieces in self._pieces.items():
            if text := "".join(pieces):
                tool = self._tools.get(block)
                parts.append(
                    Part(block[0], f"{tool or ''}\n{text}" if block[0] == "tool-call" else text, tool)
                )
        return parts
