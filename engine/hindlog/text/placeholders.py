"""What stands in for a secret. Searching imports this module, so it loads none of the rules."""

import re
from collections.abc import Mapping

RULES_VERSION = 1  # An archive that other rules masked is masked again.
OPENING = "[secret:"
DIGEST_BYTES = 6
PLACEHOLDER = re.compile(rf"{re.escape(OPENING)}[a-z0-9-]{{1,32}}:[0-9a-f]{{{2 * DIGEST_BYTES}}}\]")


def format_placeholder(kind: str, digest: bytes) -> str:
    return f"{OPENING}{kind}:{digest.hex()}]"


def reveal(text: str, originals: Mapping[str, str]) -> str:
    """Put the secrets back. A placeholder with no known original stays."""
    return PLACEHOLDER.sub(lambda match: originals.get(match[0], match[0]), text)
