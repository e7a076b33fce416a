"""When an entry's subject last came up in a session."""

from pathlib import Path

from hindlog.archive.facade import Archive
from hindlog.archive.search.hits import Hit
from hindlog.memory.audit.findings import Evidence, Row
from hindlog.memory.audit.lexicon import NOT
from hindlog.memory.audit.wording import VERBS, Wording, canonical, facts_of, is_chinese, tokens_of
from hindlog.memory.entries import split_head
from hindlog.text.placeholders import OPENING

# Memory reaches a session as injected or system text, and summaries only repeat what came before.
_KINDS = ("prompt", "reply", "tool-call", "tool-output")
_SUBJECT_WORDS = 3
_HITS = 30
_MOST_ROUNDS = 4
_MOST_REFS = 3
_ECHOED_WORDS = 6


def look_up(archive: Archive, row: Row, project: Path | None) -> Evidence:
    wording = Wording(split_head(row.text)[1].partition(OPENING)[0])
    subject = _subject(wording)
    query, hits = "", []
    for count in sorted({len(subject), min(len(subject), 2)} - {0}, reverse=True):
        query = " ".join(f'"{word}"' for word in subject[:count])
        if hits := _latest(archive, query, wording, project):
            break
    return Evidence(row, query, hits[0].time if hits else None, [hit.ref for hit in hits[:_MOST_REFS]])


def _subject(wording: Wording) -> list[str]:
    """The first words that name something. Chinese characters are taken in twos."""
    words, held = [], ""
    for token in wording.tokens:
        word = canonical(token)
        if not word or word == NOT or word in VERBS or not facts_of((word,)):
            held = ""
        elif is_chinese(token) and len(token) == 1 and not held:
            held = token
        elif len(whole := held + token if is_chinese(token) else token) > 1:
            words.append(whole)
            held = ""
    return list(dict.fromkeys(words))[:_SUBJECT_WORDS]


def _latest(archive: Archive, query: str, wording: Wording, project: Path | None) -> list[Hit]:
    """Search ranks by relevance, so ask again for what is later than the latest hit."""
    found: list[Hit] = []
    for _ in range(_MOST_ROUNDS):
        since = found[0].time + 1 if found else None
        result = archive.search(query, kind=_KINDS, project=project, since=since, limit=_HITS)
        hits = [hit for hit in result.hits if not hit.partial and not _is_echo(hit, wording)]
        found = sorted(hits, key=lambda hit: -hit.time) + found
        if not (hits and result.more):
            break
    return found


def _is_echo(hit: Hit, wording: Wording) -> bool:
    """An agent that reads, writes or quotes the entry. The user's own words always count."""
    if hit.kind == "prompt":
        return False
    said, own = " ".join(tokens_of(hit.snippet)).lower(), [token.lower() for token in wording.tokens]
    length = min(len(own), _ECHOED_WORDS * (1 if wording.text.isascii() else 2))
    return any(" ".join(own[start : start + length]) in said for start in range(len(own) - length + 1))
