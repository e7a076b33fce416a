"""Masks secrets in text that is shown but not archived, such as memory files."""

from functools import cache

from hindlog.text.placeholders import DIGEST_BYTES
from hindlog.text.secrets import Masker


@cache
def _masker() -> Masker:
    return Masker(b"")


def redact(text: str) -> str:
    """The placeholders hold no hash: there is no salt here to keep one from being guessed."""
    masked = _masker().mask_text(text)
    if masked is not text:
        for placeholder in list(_masker().found):
            masked = masked.replace(placeholder, f"{placeholder.rpartition(':')[0]}:{'00' * DIGEST_BYTES}]")
    return masked
