"""Retrieval quality on two public sets, through `Archive.search` with default settings."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import click

from hindlog import Archive
from hindlog.demo.dsh_log import DshLog

CUTS = (1, 5, 10)


class Case(NamedTuple):
    """The sessions of one archive, and questions with the sessions that answer each."""

    logs: list[DshLog]
    questions: list[tuple[str, set[str]]]


def locomo_cases(path: Path) -> Iterator[Case]:
    for sample in json.loads(path.read_bytes()):
        conversation, logs = sample["conversation"], []
        for name in filter(re.compile(r"session_\d+").fullmatch, conversation):
            held = datetime.strptime(conversation[f"{name}_date_time"], "%I:%M %p on %d %B, %Y")
            log = DshLog(name, created_ms=int(held.timestamp() * 1000))
            for turn in conversation[name]:
                say = log.prompt if turn["speaker"] == conversation["speaker_a"] else log.reply
                say(f"{turn['speaker']}: {turn['text']}")
            logs.append(log)
        questions = [
            (each["question"], {f"session_{n}" for n in re.findall(r"D:?(\d+):", " ".join(each["evidence"]))})
            for each in sample["qa"]
            if each.get("evidence")
        ]
        yield Case(logs, questions)


def cmrc_cases(path: Path) -> Iterator[Case]:
    logs, questions = [], []
    for passage in json.loads(path.read_bytes()):
        logs.append(DshLog(passage["context_id"]))
        logs[-1].prompt(passage["context_text"])
        questions += [(each["query_text"], {passage["context_id"]}) for each in passage["qas"]]
    yield Case(logs, questions)


def ranks(cases: Iterable[Case]) -> Iterator[int | None]:
    """For each question, the place of the first right session."""
    for case in cases:
        with tempfile.TemporaryDirectory() as scratch, Archive(Path(scratch, "home")) as archive:
            for log in case.logs:
                log.save(Path(scratch, "logs"))
            archive.ingest([Path(scratch, "logs")])
            for question, answers in case.questions:
                hits = archive.search(question, by_session=True).hits
                yield next((rank for rank, hit in enumerate(hits, 1) if hit.session in answers), None)


@click.command()
@click.option("--locomo", type=click.Path(exists=True, path_type=Path), help="locomo10.json")
@click.option("--cmrc", type=click.Path(exists=True, path_type=Path), help="cmrc2018_dev.json")
def main(locomo: Path | None, cmrc: Path | None) -> None:
    """Print hit@k for each set that is given."""
    click.echo(f"| set | questions | {' | '.join(f'hit@{k}' for k in CUTS)} |\n|---{'|---:' * 4}|")
    for name, path, cases in (("LoCoMo", locomo, locomo_cases), ("CMRC 2018", cmrc, cmrc_cases)):
        if path:
            found = list(ranks(cases(path)))
            shares = (sum(rank is not None and rank <= k for rank in found) / len(found) for k in CUTS)
            click.echo(f"| {name} | {len(found):,} | {' | '.join(f'{share:.3f}' for share in shares)} |")


if __name__ == "__main__":
    main()
