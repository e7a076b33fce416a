"""Find secrets and replace them with placeholders.

All ingested text passes through here, so an automaton looks for the rules' triggers and a
regular expression runs only where one was seen.
"""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from hindlog.text.placeholders import DIGEST_BYTES, OPENING, PLACEHOLDER, format_placeholder
from hindlog.text.secret_rules import CONTEXT_RULES, SHAPE_RULES, Rule, compiled

_OPENING = OPENING.encode()
_EXISTING_PLACEHOLDER = Rule("", (OPENING,), PLACEHOLDER.pattern)
# A rejected match is searched for secrets within it, but a long one would make that quadratic.
_LONGEST_REJECT_SEARCHED = 200
# A replacement can expose its neighbour to a rule. The limit keeps hostile chains linear.
_MOST_PASSES = 4

_Hits = list[tuple[int, int, int]]


class _Finder:
    def __init__(self, rules: Sequence[Rule]) -> None:
        triggers = [(trigger, rule) for rule in (_EXISTING_PLACEHOLDER, *rules) for trigger in rule.triggers]
        self._rule_of_trigger = [rule for _, rule in triggers]
        # With leftmost matching and at most 64 patterns the library uses SIMD, which is 7 times as fast.
        automaton = BytesAhoCorasick([trigger.encode() for trigger, _ in triggers], MatchKind.LeftmostLongest)
        self.scan = automaton.find_matches_as_indexes

    def secrets(self, text: bytes, hits: _Hits) -> Iterator[tuple[str, int, int]]:
        """Yield the kind, start and end of each secret, in order and without overlap."""
        settled = 0
        rejected_until: dict[Rule, int] = {}
        for trigger, position, _ in hits:
            rule = self._rule_of_trigger[trigger]
            if position < settled or (rejected_until and position < rejected_until.get(rule, 0)):
                continue
            match = compiled(rule.pattern).match(text, position)
            if match is None:
                continue
            if rule is _EXISTING_PLACEHOLDER:
                settled = match.end()
                continue
            start, end = match.span("secret")
            if text.find(_OPENING, position, end + len(_OPENING) - 1) < 0 and rule.accepts(match):
                settled = end
                yield rule.kind, start, end
            elif end - position > _LONGEST_REJECT_SEARCHED:
                rejected_until[rule] = end


class Masker:
    """Masks texts, and collects in `found` the original of each placeholder that it wrote."""

    def __init__(self, salt: bytes) -> None:
        self.found: dict[str, str] = {}
        self._key = blake2b(salt).digest()  # a key holds 64 bytes at most, a salt any number
        self._shapes = _Finder(SHAPE_RULES)
        self._contexts = _Finder(CONTEXT_RULES)

    def mask(self, text: bytes) -> bytes:
        """Mask UTF-8 text. The result is the very same object when it holds no secret."""
        for _ in range(_MOST_PASSES):
            before = text
            # Shapes go first, so that a provider's key gets the same placeholder wherever it stands.
            if hits := self._shapes.scan(text):
                text = self._replace(text, self._shapes.secrets(text, hits))
            if hits := self._contexts.scan(text.lower()):
                text = self._replace(text, self._contexts.secrets(text, hits))
            if text is before:
                break
        return text

    def mask_text(self, text: str) -> str:
        encoded = text.encode(errors="surrogatepass")
        masked = self.mask(encoded)
        return text if masked is encoded else masked.decode(errors="surrogatepass")

    def _replace(self, text: bytes, secrets: Iterator[tuple[str, int, int]]) -> bytes:
        pieces: list[bytes] = []
        copied = 0
        for kind, start, end in secrets:
            pieces += text[copied:start], self._placeholder_for(kind, text[start:end])
            copied = end
        return b"".join([*pieces, text[copied:]]) if pieces else text

    def _placeholder_for(self, kind: str, secret: bytes) -> bytes:
        digest = blake2b(secret, key=self._key, digest_size=DIGEST_BYTES).digest()
        placeholder = format_placeholder(kind, digest)
        self.found[placeholder] = secret.decode(errors="surrogatepass")
        return placeholder.encode()
