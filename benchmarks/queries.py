"""Draws a mix of queries from the words that a corpus really holds."""

import random
import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from benchmarks.log_text import Message, find_logs, messages

PER_KIND = 6
_SAMPLED_LOGS = 150
_SAMPLED_MESSAGES_PER_LOG = 60

_WORD = re.compile(r"\b[a-z]{4,20}\b")
_THREE_WORDS = re.compile(r"\b[a-z]{3,} [a-z]{3,} [a-z]{3,}\b")
_CHINESE_RUN = re.compile(r"[一-鿿]{4,}")
_QUESTIONS = ("why did we change the {} {} for {}?", "what was the {} problem with {} and {}?")


@dataclass(frozen=True)
class Query:
    kind: str
    text: str
    filters: dict[str, str] = field(default_factory=dict)


def draw_queries(root: Path, seed: int) -> list[Query]:
    """Several of each kind: rare, common, phrase, chinese, question and filtered."""
    chance = random.Random(seed)

    def some(items, count=PER_KIND):
        return chance.sample(items, min(count, len(items)))

    logs = some(find_logs(root), _SAMPLED_LOGS)
    sample = [message for log in logs for message in islice(messages(log), _SAMPLED_MESSAGES_PER_LOG)]
    said = [message for message in sample if not message.is_tool_output]
    counts = Counter(word for message in sample for word in _WORD.findall(message.text))
    by_frequency = [word for word, _ in counts.most_common()]
    wordy = [(message, words) for message in said if len(words := _WORD.findall(message.text)) >= 8]
    phrases = [phrase for message in said for phrase in _THREE_WORDS.findall(message.text)]
    chinese_runs = [run for message in said for run in _CHINESE_RUN.findall(message.text)]
    return [
        *(Query("rare", word) for word in some([word for word in by_frequency if counts[word] == 1])),
        *(Query("common", word) for word in some(by_frequency[:30])),
        *(Query("phrase", f'"{phrase}"') for phrase in some(phrases)),
        *(Query("chinese", run[: chance.randint(2, 4)]) for run in some(chinese_runs)),
        *(Query("question", chance.choice(_QUESTIONS).format(*some(words, 3))) for _, words in some(wordy)),
        *(
            Query("filtered", chance.choice(words), _filters(message, number))
            for number, (message, words) in enumerate(some(wordy))
        ),
    ]


def _filters(message: Message, number: int) -> dict[str, str]:
    since = {"since": datetime.fromtimestamp(message.time / 1000, UTC).date().isoformat()}
    project = {"project": message.project} if message.project else {}
    choices = (
        {"surface": "shadowed"},
        {"kind": "prompt"},
        project,
        since,
        project | since,
        {"kind": "reply"},
    )
    return choices[number % len(choices)]
