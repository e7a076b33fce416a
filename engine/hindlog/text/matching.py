"""Finds a query's words in a folded text. The index says only that they occur, not where."""

import re
from collections.abc import Mapping
from itertools import islice
from os.path import commonprefix

from hindlog.text.query import Query, Term, Word

Span = tuple[int, int]

_MOST_OCCURRENCES = 40
# What may follow a stem in a word that has that stem.
_ENDING = re.compile(
    "[a-z]?(?:e|i|y|s|es|ed|ing|er|or|al|ly|ion|at|iz|is|ic|ful|ness|ment|ent|ant|[ae]nc|[ai]bi?l|it|iv|ism|ous)*"
)


class Matcher:
    def __init__(self, query: Query, stems: Mapping[str, str]) -> None:
        self.query = query
        self._roots = [_root(word, stems.get(word.text, word.text)) for word in query.words]
        self._patterns = [re.compile(_word_pattern(root)) for root in self._roots]
        self._literals = {
            term.literal: re.compile(_literal_pattern(term)) for term in query.terms if term.literal
        }
        self._strict_groups = [
            group for group in query.groups if any(t.is_quoted or t.is_prefix for t in group)
        ]
        self.literal_count = len(self._literals)

    def occurrences(self, folded: str) -> list[list[Span]]:
        """Where each of the query's words occurs."""
        return [self._find(index, folded) for index in range(len(self._roots))]

    def literal_spans(self, folded: str) -> list[Span]:
        return [found.span() for pattern in self._literals.values() if (found := pattern.search(folded))]

    def holds_quotes(self, folded: str) -> bool:
        return all(self._satisfies(group, folded) for group in self._strict_groups if not _has_prefix(group))

    def holds_prefixes(self, folded: str) -> bool:
        return all(self._satisfies(group, folded) for group in self._strict_groups if _has_prefix(group))

    def _satisfies(self, group: list[Term], folded: str) -> bool:
        return any(
            self._literals[term.literal].search(folded)
            if term.is_quoted or term.is_prefix
            else all(
                self._find(index, folded) for index, word in enumerate(self.query.words) if word in term.words
            )
            for term in group
        )

    def _find(self, index: int, folded: str) -> list[Span]:
        word, root = self.query.words[index], self._roots[index]
        if root not in folded:
            return []
        matches = self._patterns[index].finditer(folded)
        if not word.is_prefix and root.isascii():
            matches = (found for found in matches if _is_form_of(word.text, root, found[0]))
        spans = [found.span() for found in islice(matches, _MOST_OCCURRENCES)]
        if not spans and len(root) > 3:  # Folding hides where the pieces of a camelCase word begin.
            start = folded.find(word.text)
            return [(start, start + len(word.text))] if start >= 0 else []
        return spans


def _has_prefix(group: list[Term]) -> bool:
    return any(term.is_prefix for term in group)


def _root(word: Word, stem: str) -> str:
    """What all the forms of a word begin with."""
    if word.is_prefix or not word.text.isascii():
        return word.text
    root = commonprefix([word.text, stem])
    return root[:-1] if len(root) > 3 and root[-1] in "ie" else root or word.text


def _is_form_of(typed: str, root: str, word: str) -> bool:
    """The word itself, with a version number after it, or with another ending."""
    if word == typed or (len(typed) > 2 and typed.isalpha() and word.removeprefix(typed)[0].isdigit()):
        return True
    ending = word[len(root) :]
    return not ending or (len(root) > 2 and len(ending) < 10 and _ENDING.fullmatch(ending) is not None)


def _word_pattern(root: str) -> str:
    escaped = re.escape(root)
    # The literal comes first, and the look-behind after it, because `re` then scans ten times as fast.
    return f"{escaped}(?<![a-z0-9]{escaped})[a-z0-9]*" if root.isascii() else escaped


def _literal_pattern(term: Term) -> str:
    first, *rest = map(re.escape, term.literal.split() or [term.literal])
    start = f"(?<![a-z0-9]{first})" if _is_plain(term.literal[0]) and not term.is_prefix else ""
    end = "(?![a-z0-9])" if _is_plain(term.literal[-1]) and not term.is_prefix else ""
    return first + start + "".join(rf"\s+{piece}" for piece in rest) + end


def _is_plain(character: str) -> bool:
    return character.isascii() and character.isalnum()
