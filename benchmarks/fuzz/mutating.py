"""Changes inputs where bytes alone seldom get: in JSON values, whole lines and meaningful words."""

import json
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import atheris

Mutator = Callable[[bytes, int, int], bytes]

_NUMBERS = [0, 1, -1, 1.5, 2**31 - 2, 2**31, 2**47 - 1, 2**53, 2**63, 2**64, 10**400, 1e308]
_TEXTS = ["", " ", "\0", "\ud83d", "x" * 300, "../..", "*", "数据库", "9999-12-31T23:59:59Z", "0001-01-01"]
_ODD = [None, True, False, [], {}, [[]], [None], [{}], ["x"], {"type": "text"}, *_NUMBERS, *_TEXTS]
_DEEP = "deeply nested"


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Sequence[bytes]
    mutate: Mutator
    most_bytes: int = 1 << 16


def json_lines(data: bytes, most: int, seed: int) -> bytes:
    chance, lines = random.Random(seed), data.split(b"\n")
    for _ in range(chance.choice((1, 1, 2, 4))):
        at, other, roll = chance.randrange(len(lines)), chance.randrange(len(lines)), chance.random()
        if roll < 0.06:
            lines.insert(other, lines[at])
        elif roll < 0.12:
            lines[at], lines[other] = lines[other], lines[at]
        elif roll < 0.18:
            lines[at] = b""
        elif roll < 0.22:
            lines[at] = atheris.Mutate(lines[at], len(lines[at]) + 20)
        else:
            with suppress(ValueError, IndexError, OverflowError, RecursionError):
                lines[at] = _with_other_value(lines[at], lines[other], chance)
    return b"\n".join(lines)[:most]


def _with_other_value(line: bytes, donor: bytes, chance: random.Random) -> bytes:
    record = json.loads(line)
    holder, key = chance.choice(list(_places(record)))
    roll = chance.random()
    if roll < 0.12:
        del holder[key]
    elif roll < 0.4:
        places = list(_places(json.loads(donor)))
        source, name = chance.choice([place for place in places if place[1] == key] or places)
        holder[key] = source[name]
    elif roll < 0.55 and type(holder[key]) is int:
        holder[key] = chance.choice([float(holder[key]), holder[key] + chance.randint(-3, 30)])
    else:
        holder[key] = chance.choice([*_ODD, _DEEP])
    depth = chance.choice((300, 1000))
    return json.dumps(record).replace(f'"{_DEEP}"', "[" * depth + "]" * depth).encode()


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def with_words(words: Sequence[str]) -> Mutator:
    def mutate(data: bytes, most: int, seed: int) -> bytes:
        chance = random.Random(seed)
        if chance.random() < 0.4:
            return bytes(atheris.Mutate(data, most))
        at, word = chance.randint(0, len(data)), chance.choice(words) * chance.choice((1, 1, 1, 1, 2, 70))
        return (data[:at] + word.encode() + data[at:])[:most]

    return mutate
