"""Entries that provably add nothing: their own file says the same to at least the same readers."""

import re
from collections import defaultdict
from collections.abc import Iterator

from hindlog.memory.audit.marks import is_protected
from hindlog.memory.documents import parse
from hindlog.memory.entries import LIVE, Entry, split_head
from hindlog.memory.inventory import Inventory
from hindlog.text.tokens import composed

_LITERAL = re.compile(r"[`\"'“‘「\n\t]")
_FULL_STOP = re.compile(r"(?<=[^\W_])[.。]$")
_CHINESE_PAUSE = re.compile(r"(?<=[\u4e00-\u9fff])[,，] ?(?=[\u4e00-\u9fff])")
_OPENING_WORD = re.compile(r"(?:The|An?|Always|Never|Do|Use|Prefers?|We|Our|All|User) ")
_HEADING = re.compile(r"^(#{1,6}) .*", re.MULTILINE)
_BULLET = re.compile(r"[-*+]\s")
_STEP = re.compile(r"\d+[.)]\s")

Context = tuple[str, ...]


def redundant(inventory: Inventory) -> Iterator[tuple[Entry, Entry]]:
    """Each with the entry that stays. Later ones come first, so that identical texts keep their ids."""
    for file in inventory.files:
        groups = defaultdict(list)
        for entry in inventory.entries([file] if file.role == LIVE else []):
            if not (file.is_markdown and _STEP.match(entry.text)):  # A procedure may repeat a step.
                groups[_normal(entry.body)].append(entry)
        repeated = [group for body, group in groups.items() if body and len(group) > 1]
        contexts = (
            _contexts(parse(file, inventory.data(file)).pieces) if repeated and file.is_markdown else None
        )
        pairs = [pair for group in repeated for pair in _drops(group, contexts)]
        yield from sorted(pairs, key=lambda pair: -pair[0].position)


def _normal(body: str) -> str:
    """Case, punctuation and spacing can matter in code and numbers, so little is harmless."""
    body = _FULL_STOP.sub("", composed(body).strip())
    if _OPENING_WORD.match(body):
        body = body[0].lower() + body[1:]
    return body if _LITERAL.search(body) else _CHINESE_PAUSE.sub("，", re.sub(" +", " ", body))


def _drops(group: list[Entry], contexts: list[Context] | None) -> Iterator[tuple[Entry, Entry]]:
    def context(entry: Entry) -> Context:
        return contexts[entry.pieces.start] if contexts else ()

    def fullest_first(entry: Entry) -> tuple[object, ...]:
        reach = (bool(entry.branches), -len(entry.branches), entry.dsh_only, len(context(entry)))
        return *reach, -len(split_head(entry.text)[0]), entry.position

    kept: list[Entry] = []
    for entry in sorted(group, key=fullest_first):
        stays = (
            other
            for other in kept[:50]
            if _covers(other, entry) and context(entry)[: len(context(other))] == context(other)
        )
        if (survivor := next(stays, None)) and not is_protected(entry.text):
            yield entry, survivor
        else:
            kept.append(entry)


def _covers(survivor: Entry, entry: Entry) -> bool:
    summaries = {tag for tag in split_head(entry.text)[0] if tag.startswith("[summary:")}
    return (
        (not survivor.branches or frozenset() < entry.branches <= survivor.branches)
        and survivor.dsh_only <= entry.dsh_only
        and summaries <= set(split_head(survivor.text)[0])
    )


def _contexts(pieces: list[str]) -> list[Context]:
    """For each piece of Markdown, the headings and the lead-in that say what it applies to."""
    contexts: list[Context] = []
    headings: list[tuple[int, str]] = []
    lead_in: Context = ()
    for piece in pieces:
        contexts.append((*(title for _, title in headings), *lead_in))
        for found in _HEADING.finditer(piece):
            headings = [*(each for each in headings if each[0] < len(found[1])), (len(found[1]), found[0])]
            lead_in = ()
        if (text := _HEADING.sub("", piece).strip()) and not _BULLET.match(text):
            lead_in = (text,)
    return contexts
