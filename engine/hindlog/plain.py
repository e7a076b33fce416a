"""Plain JSON values: made from results, and looked into."""

import json
import re
from typing import Any


def as_json(value: Any) -> str:
    text = json.dumps(plain(value), ensure_ascii=False)
    if text.isprintable():
        return text
    # JSON leaves 8-bit controls and direction overrides as they are, and a terminal would obey them.
    return re.sub(r"[\x7f-\x9f\u202a-\u202e\u2066-\u2069]", lambda found: f"\\u{ord(found[0]):04x}", text)


def plain(value: Any) -> Any:
    """Turn named tuples into objects, all the way down."""
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, map(plain, value), strict=True))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.hex() if isinstance(value, bytes) else value


def field(value: object, *keys: str) -> Any:
    """What lies under these keys, or None if any step is missing or no object."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
