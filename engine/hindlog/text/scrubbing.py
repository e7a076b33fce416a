"""Takes out of a text what must not be stored: secrets, and whatever the user had forgotten."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

from hindlog.text.placeholders import reveal
from hindlog.text.secrets import Masker

FORGOTTEN = "[forgotten]"
_ANCHOR_BYTES = 2
_COMMONEST_FIRST = b" \n\te_taoinsrlcdhupmf.,gbyvw"


def salted_hash(salt: bytes, data: bytes) -> bytes:
    return blake2b(data, key=salt, digest_size=16).digest()


class Erasure(NamedTuple):
    """Recognises a text without holding it. The anchor, two of its bytes, says where to try the hash."""

    hash: bytes
    length: int
    anchor: bytes
    anchor_offset: int

    @classmethod
    def of(cls, text: str, salt: bytes) -> "Erasure":
        lowered = text.encode().lower()
        commonness = [
            len(_COMMONEST_FIRST) - _COMMONEST_FIRST.find(byte) if byte in _COMMONEST_FIRST else 0
            for byte in lowered
        ]
        offset = min(
            range(len(lowered) - _ANCHOR_BYTES + 1), key=lambda at: sum(commonness[at : at + _ANCHOR_BYTES])
        )
        return cls(salted_hash(salt, lowered), len(lowered), lowered[offset : offset + _ANCHOR_BYTES], offset)


class Scrubber:
    def __init__(self, salt: bytes, erasures: Sequence[Erasure] = ()) -> None:
        self._salt, self._erasures = salt, erasures
        self._masker = Masker(salt)

    def scrub(self, text: bytes) -> bytes:
        """The very same object comes back if there is nothing to take out."""
        if self._erasures and any(self._forgotten_spans(text)):
            text = self._erase(text)
        return self._masker.mask(text)

    def scrub_text(self, text: str) -> str:
        scrubbed = self.scrub(encoded := text.encode())
        return text if scrubbed is encoded else scrubbed.decode()

    def take_secrets(self) -> list[tuple[str, str]]:
        """The placeholders written since the last call, with their originals."""
        secrets = list(self._masker.found.items())
        self._masker.found.clear()
        return secrets

    def _forgotten_spans(self, text: bytes) -> Iterator[tuple[int, int]]:
        lowered = text.lower()
        for digest, length, anchor, offset in self._erasures:
            at = lowered.find(anchor, offset)
            while at >= 0:
                if salted_hash(self._salt, lowered[at - offset : at - offset + length]) == digest:
                    yield at - offset, at - offset + length
                at = lowered.find(anchor, at + 1)

    def _erase(self, text: bytes) -> bytes:
        # A secret that holds the forgotten text goes whole, or its remains would no longer be masked.
        masker = Masker(self._salt)
        masked = masker.mask(text).decode()
        kept = {
            placeholder: FORGOTTEN if any(self._forgotten_spans(secret.encode())) else secret
            for placeholder, secret in masker.found.items()
        }
        text = reveal(masked, kept).encode()
        pieces, copied = [], 0
        for start, end in sorted(self._forgotten_spans(text)):
            if start >= copied:
                pieces += [text[copied:start], FORGOTTEN.encode()]
            copied = max(copied, end)
        return b"".join([*pieces, text[copied:]])
