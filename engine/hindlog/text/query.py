"""Parses what was typed. Any string is a query: only quotes, `OR` and a trailing `*` mean anything."""

import re
from collections.abc import Callable
from datetime import date
from itertools import groupby, pairwise
from typing import NamedTuple

from hindlog.text.dates import NamedDate, named_date
from hindlog.text.stopwords import CHINESE_PARTICLES, CHINESE_QUESTION_WORDS, ENGLISH_STOPWORDS
from hindlog.text.tokens import RUN_END, camel_pieces, fold, is_unspaced, spaced, without_controls

MAX_QUERY_CHARACTERS = 20_000
_MOST_TERMS = 64
_MOST_WORDS = 48
_ONE_WORD_CHARACTERS = 3  # A part of so short a word means something else: 数据 is not 数据库.
_PIECE = re.compile(r"""(?<![A-Za-z0-9=(\[{:,])["“”]([^"“”]*[^"“”\s][^"“”]*)["“”]|([^\s“”]+)""")
_TOKEN = re.compile(r"[^\x00-/:-@\[-`{-\x7f]+")


class Word(NamedTuple):
    """What a text gets credit for: one token, or a few neighbouring characters of an unspaced script."""

    text: str
    match: str  # An FTS5 expression.
    is_prefix: bool = False


class Term(NamedTuple):
    """What a text must hold to count as holding all of the query."""

    match: str  # Empty for punctuation alone, which the index does not know.
    words: list[Word]
    literal: str = ""  # Folded, with the punctuation that the index drops.
    is_quoted: bool = False
    is_prefix: bool = False


class Query(NamedTuple):
    text: str
    groups: list[list[Term]]  # Every group is wanted, and any one term satisfies its group.
    words: list[Word]
    date: NamedDate | None = None

    @property
    def terms(self) -> list[Term]:
        return [term for group in self.groups for term in group]


def parse_query(text: str, newest: Callable[[], date] | None = None) -> Query:
    """With `newest`, the last day that is searched, a date in the query is understood as one."""
    text = without_controls(text.encode("utf-8", "replace").decode())
    if not newest or not (named := named_date(text.lower(), newest)):
        return _parse_words(text)
    # A date in figures is as likely to be text that was logged.
    if not re.search(r'["“”]|\d[-/]\d', text):
        rest = _parse_words(re.sub(re.escape(named.words), " ", text, count=1, flags=re.IGNORECASE))
        if match_all(rest.groups) and not all(map(_is_filler, rest.groups)):
            return rest._replace(date=named)
    return _parse_words(text)._replace(date=named)


def _parse_words(text: str) -> Query:
    groups: list[list[Term]] = []
    pieces = [(found[1], found[2]) for found in _PIECE.finditer(text)]
    joins = False
    for index, (quoted, bare) in enumerate(pieces):
        if bare == "OR" and groups and not joins and index + 1 < len(pieces):
            joins = True
        elif terms := _quoted_terms(quoted) if quoted else _bare_terms(bare):
            if joins:
                groups[-1].append(_as_one(terms))
            elif index + 1 < len(pieces) and pieces[index + 1][1] == "OR":
                groups.append([_as_one(terms)])
            else:
                groups += [[term] for term in terms]
            joins = False
    groups = [group for group in groups if not _is_filler(group)] or groups
    groups = list({repr(group): group[:_MOST_TERMS] for group in groups}.values())[:_MOST_TERMS]
    if not groups and text.strip():
        groups = [[Term("", [], fold(text.strip()) or text.strip(), is_quoted=True)]]
    words = list(dict.fromkeys(word for group in groups for term in group for word in term.words))
    words = [word for word in words if word.is_prefix or word.text not in ENGLISH_STOPWORDS] or words
    return Query(text, groups, words[:_MOST_WORDS])


def match_all(groups: list[list[Term]]) -> str:
    """The FTS5 expression for texts that satisfy every group, as far as the index can tell."""
    indexed = [group for group in groups if all(term.match for term in group)]
    return " AND ".join(f"({' OR '.join(term.match for term in group)})" for group in indexed)


def tokens_in(text: str) -> list[str]:
    return _TOKEN.findall(spaced(text).decode().lower())


def phrase_of(text: str) -> str:
    return _phrase(tokens_in(text))


def with_versions(word: Word) -> str:
    """An expression that also finds a name with a number joined to it, as in `Vue3`."""
    if word.is_prefix or len(word.text) < 3 or not (word.text.isascii() and word.text.isalpha()):
        return word.match
    return " OR ".join([word.match, *(f'"{word.text}{digit}"*' for digit in range(1, 10))])


def _phrase(tokens: list[str]) -> str:
    """Tokens hold no ASCII punctuation, so nothing typed can reach FTS5 as syntax."""
    return '"' + " ".join(tokens).removesuffix(f" {RUN_END}") + '"' if tokens else ""


def _is_filler(group: list[Term]) -> bool:
    term = group[0]
    if len(group) > 1 or term.is_quoted or term.is_prefix:
        return False
    if term.words and not term.words[0].text.isascii():
        return not re.sub(CHINESE_QUESTION_WORDS, "", term.match.strip('"').replace(" ", ""))
    is_plain = not term.literal or term.literal.replace("'", "").isalpha()
    return is_plain and all(word.text in ENGLISH_STOPWORDS for word in term.words)


def _as_one(terms: list[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    return Term(f"({match_all([[term] for term in terms])})", [word for term in terms for word in term.words])


def _quoted_terms(text: str) -> list[Term]:
    """None if the text folds to nothing, as a lone accent does."""
    tokens, literal = tokens_in(text), fold(text.strip())
    return [Term(_phrase(tokens), _words(tokens), literal, is_quoted=True)] if literal else []


def _bare_terms(word: str) -> list[Term]:
    """A word is cut where the script changes, since Chinese puts no space before a Latin word."""
    terms = []
    for unspaced, characters in groupby(
        word, lambda each: each > "\x7f" and is_unspaced(fold(each)[:1] or " ")
    ):
        run = "".join(characters)
        if unspaced and len(word.strip("?？。!！")) == len(run) <= _ONE_WORD_CHARACTERS:
            terms.append(Term(match := phrase_of(run), [Word(fold(run), match)]))
        elif unspaced:
            runs = [piece for piece in re.split(CHINESE_QUESTION_WORDS, fold(run)) if piece] or [run]
            terms += [Term(_phrase(tokens), _words(tokens)) for tokens in map(tokens_in, runs)]
        elif tokens := tokens_in(run):
            terms.append(_spaced_term(run, tokens))
    return terms


def _spaced_term(typed: str, tokens: list[str]) -> Term:
    literal = fold(typed).strip("\"'`()[]{}<>「」『』《》【】、。").lstrip(",;:?!").rstrip("?!.,;:)\"'`")
    if literal.endswith("*") and literal[-2:-1].isalnum() and not literal.startswith("*"):
        return _prefix_term(tokens, literal[:-1])
    if len(tokens) > 1 and literal.endswith("'s"):
        tokens = tokens[:-1]
    match, words = _phrase(tokens), _words(tokens)
    pieces = [piece.lower() for run in _TOKEN.findall(typed) for piece in camel_pieces(run)]
    if typed.isascii() and len(pieces) > len(tokens) and "".join(pieces) == "".join(tokens):
        return Term(f"({match} OR {_phrase(pieces)})", words + _words(pieces), literal)
    # `utf-8` and `utf8` are one name.
    if (numbered := re.fullmatch(r"([a-z]{2,}) ?(\d{1,4})", " ".join(tokens))) and typed.isascii():
        other = [numbered[1] + numbered[2]] if len(tokens) > 1 else [numbered[1], numbered[2]]
        match = f"({match} OR {_phrase(other)})"
    return Term(match, words, "" if [literal.removesuffix("'s")] == tokens else literal)


def _prefix_term(tokens: list[str], literal: str) -> Term:
    """The index holds stems, and a stem may be shorter than the prefix: `migrati*` must find `migrat`."""
    *leading, prefix = tokens
    cuts = range(max(3, len(prefix) - 7), len(prefix)) if prefix.isascii() else ()
    stems = [prefix[:cut] + ending for cut in cuts for ending in ("", "e", "i")]
    match = f"({' OR '.join([_phrase([prefix]) + '*', *(_phrase([stem]) for stem in stems)])})"
    words = [*_words(leading), Word(prefix, match, is_prefix=True)]
    return Term(f"({_phrase(leading)} AND {match})" if leading else match, words, literal, is_prefix=True)


def _words(tokens: list[str]) -> list[Word]:
    words = []
    for unspaced, group in groupby(tokens, lambda token: is_unspaced(token[0])):
        run = [token for token in group if token != RUN_END]
        if not unspaced:
            words += [Word(token, _phrase([token])) for token in run]
            continue
        for piece in list(filter(None, re.split(CHINESE_PARTICLES, "".join(run)))) or ["".join(run)]:
            pairs = [first + second for first, second in pairwise(piece)] or [piece]
            words += [Word(pair, _phrase(list(pair))) for pair in pairs]
    return words
