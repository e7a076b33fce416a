"""How a text is classed, packed and indexed. Each distinct text of a class is stored once."""

from collections.abc import Callable

from hindlog.compression import zstd
from hindlog.text.calls import readable_call
from hindlog.text.tokens import index_tokens, without_controls

SAID, OUTPUT, CALL, HIDDEN = range(4)
CLASS_MASK = 3

KIND_CLASSES = {
    "prompt": SAID,
    "reply": SAID,
    "reasoning": SAID,
    "tool-call": CALL,
    "tool-output": OUTPUT,
    "summary": SAID,
    "injected": HIDDEN,
    "system": HIDDEN,
    "note": SAID,
    "tools": HIDDEN,
}
_PACKED_ABOVE = 256


class Packer:
    def __init__(self) -> None:
        self._compressor = zstd.ZstdCompressor(level=1)

    def pack(self, text: str, encoded: bytes) -> str | bytes:
        if len(encoded) <= _PACKED_ABOVE:
            return text
        return self._compressor.compress(encoded, zstd.ZstdCompressor.FLUSH_FRAME)


def unpack(body: str | bytes) -> str:
    return zstd.ZstdDecompressor().decompress(body).decode() if isinstance(body, bytes) else body


def bulk_unpacker() -> Callable[[str | bytes], str]:
    """For a pass over all texts: slower to import, but it sets up one context and not one for each."""
    import zstandard

    decompress = zstandard.ZstdDecompressor().decompress
    return lambda body: decompress(body).decode() if isinstance(body, bytes) else body


def readable(text: str, is_call: bool) -> str:
    """A stored text as it is searched."""
    return without_controls(readable_call(text) if is_call else text)


def tokens_of(text: str, text_class: int) -> bytes:
    return index_tokens(readable_call(text) if text_class == CALL else text)
