"""Makes text from logs harmless in a terminal."""

import re

from hindlog.text.tokens import without_controls

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def inert(text: str) -> str:
    return text if text.isprintable() else _CONTROLS.sub("�", without_controls(text).replace("\r\n", "\n"))


def inert_line(text: str) -> str:
    return inert(" ".join(text.split()))
