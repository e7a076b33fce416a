"""Turns what a reader found into rows: masks, hashes, packs and tokenises. Runs in the workers."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from typing import Any, NamedTuple

import orjson
import xxhash

from hindlog.archive.ingesting.policy import FOR_EVER, Policy
from hindlog.archive.texts import CALL, HIDDEN, KIND_CLASSES, Packer
from hindlog.sources.discovery import LogFile
from hindlog.sources.formats import read_log
from hindlog.sources.records import LOG_ONLY, Changes, Label, Reading, SessionInfo, Title
from hindlog.text.calls import readable_call, rewrite_arguments
from hindlog.text.scrubbing import Scrubber
from hindlog.text.tokens import index_tokens

Row = tuple[Any, ...]

_TITLE_CHARACTERS = 100
_MASKED_CHARACTERS = 20_000
_REMEMBERED_TEXTS = 100_000
_NEVER_SENT = Label(LOG_ONLY)


class Job(NamedTuple):
    log: LogFile
    cursor: bytes | None
    unread_bytes: int


class NewText(NamedTuple):
    digest: bytes
    text_class: int
    body: str | bytes
    tokens: bytes


@dataclass(slots=True)
class Piece:
    """One stretch of one log, ready to be written. Rows hold seqs and text hashes in place of ids."""

    log: LogFile
    problems: list[str]
    failed: bool = False  # The file could not be read, so what is stored of it stays as it is.
    fresh: bool = False
    done: bool = True
    progress: int = 0
    names_others: bool = False
    cursor: bytes | None = None
    session: SessionInfo | None = None
    title: Title | None = None
    texts: list[Row] = field(default_factory=list)
    secrets: list[Row] = field(default_factory=list)
    events: list[Row] = field(default_factory=list)
    parts: list[Row] = field(default_factory=list)
    relabels: list[Row] = field(default_factory=list)
    spans: list[Row] = field(default_factory=list)
    departures: list[Row] = field(default_factory=list)
    retractions: list[int] = field(default_factory=list)
    requests: list[Row] = field(default_factory=list)


class Encoder:
    """Sends each text's body and tokens once; the writer finds a repeat by its hash."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        self.scrubber = Scrubber(policy.salt, policy.erasures)
        self._packer = Packer()
        self._sent: dict[bytes, bytes] = {}

    def pieces(self, job: Job) -> Iterator[Piece]:
        passed_over = False
        try:
            for reading in read_log(job.log.path, job.cursor):
                kept_from = self._policy.kept_from(reading.session) if reading.session else 0
                if reading.session and reading.session.updated < kept_from:
                    if reading.done or kept_from == FOR_EVER:
                        yield Piece(job.log, [], fresh=True, progress=job.log.size)
                        return
                    passed_over = passed_over or reading.fresh
                    continue
                if kept_from:
                    _drop_before(reading.changes, kept_from)
                yield self._piece(job.log, reading._replace(fresh=True) if passed_over else reading)
                passed_over = False
        except FileNotFoundError:
            yield Piece(job.log, ["vanished before it could be read"], failed=True)
        except OSError as error:
            yield Piece(job.log, [f"cannot be read: {error.strerror or error}"], failed=True)

    def scrubbed(self, text: str, is_call: bool) -> tuple[str, bytes, str]:
        """The text to store, its UTF-8, and the text as it is searched."""
        clean = self.scrubber.scrub(encoded := text.encode())
        if clean is not encoded:
            text = clean.decode()
        if not is_call:
            return text, clean, text
        decoded = readable_call(text)
        # JSON's escapes can hide a secret from the rules.
        if "\\" in text and self.scrubber.scrub_text(decoded) != decoded:
            text = rewrite_arguments(text, self.scrubber.scrub_text)
            return text, text.encode(), readable_call(text)
        return text, clean, decoded

    def encode_text(self, text: str, text_class: int, is_call: bool) -> NewText:
        text, encoded, searched = self.scrubbed(text, is_call)
        tokens = index_tokens(searched if text_class == CALL else text)
        digest = xxhash.xxh3_128_digest(encoded, text_class)
        return NewText(digest, text_class, self._packer.pack(text, encoded), tokens)

    def one_line(self, text: str) -> str:
        """A title or a caption. It is cut only after masking, which needs a secret whole."""
        return " ".join(self.scrubber.scrub_text(text[:_MASKED_CHARACTERS]).split())[:_TITLE_CHARACTERS]

    def _piece(self, log: LogFile, reading: Reading) -> Piece:
        changes = reading.changes
        piece = Piece(
            log,
            reading.problems,
            fresh=reading.fresh,
            done=reading.done,
            progress=log.size if reading.progress is None else reading.progress,
            names_others=changes.names_others,
        )
        if reading.session:
            piece.session, piece.cursor = SessionInfo(*astuple(reading.session)), reading.cursor
            piece.session.character = piece.session.character and self.one_line(piece.session.character)
        if title := changes.title:
            piece.title = title._replace(text=self.one_line(title.text))
        self._add_events(piece, changes)
        piece.relabels = [(*label, seq) for seq, label in changes.labels.items() if seq not in changes.events]
        piece.spans = [tuple(span) for span in changes.spans]
        piece.departures, piece.retractions = list(changes.departures), changes.retractions
        piece.requests = [
            (
                *(r.seq, r.purpose, r.cut, r.model, r.header),
                None if r.members is None else orjson.dumps(r.members).decode(),
                *(r.note, r.response_id, r.input_tokens, r.cached_tokens, r.output_tokens),
            )
            for r in changes.requests.values()
        ]
        piece.secrets = self.scrubber.take_secrets()
        return piece

    def _add_events(self, piece: Piece, changes: Changes) -> None:
        sent, labels = self._sent, changes.labels
        if len(sent) > _REMEMBERED_TEXTS:
            sent.clear()
        for seq, type_, role, time, message_id, parts, caption in changes.events.values():
            label, caption = labels.get(seq, _NEVER_SENT), caption and self.one_line(caption)
            piece.events.append((seq, type_, role, time, message_id, *label, caption))
            for position, (kind, text, tool, call_id, own) in enumerate(parts):
                text_class = HIDDEN if own else KIND_CLASSES[kind]
                key = xxhash.xxh3_128_digest(text.encode(), text_class)
                digest = sent.get(key)
                if digest is None:
                    new = self.encode_text(text, text_class, kind == "tool-call")
                    digest = sent[key] = new.digest
                    piece.texts.append(tuple(new))
                piece.parts.append((seq, position, kind, tool, call_id, digest))


def _drop_before(changes: Changes, time: int) -> None:
    changes.events = {seq: event for seq, event in changes.events.items() if not 0 < event.time < time}
    changes.title = None  # It is drawn from how the session began.
