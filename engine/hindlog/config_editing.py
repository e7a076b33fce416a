"""Shows and edits config.toml. It works from the dataclasses alone, so a new setting is just a new field."""

import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args, get_origin

import tomlkit

from hindlog import config
from hindlog.config import Entry, Section, Settings
from hindlog.database import file_lock
from hindlog.errors import InputError
from hindlog.files import write_atomically
from hindlog.paths import absolute, create_private

HIDDEN = "(hidden)"
_LOCK_SECONDS = 10


class Shown(NamedTuple):
    key: str
    value: Any
    default: Any
    description: str


class ConfigFile:
    def __init__(self, home: Path, schema: type[Section] = Settings) -> None:
        self.path = home / config.FILE_NAME
        self._schema = schema
        self._defaults = {entry.key: entry for entry in config.entries(schema())}

    def show(self) -> list[Shown]:
        values = config.parse_config(config.read_config(self.path), self.path)
        if faults := config.find_faults(values, self._schema):
            raise config.invalid(faults, self.path)
        return [
            Shown(
                key, HIDDEN if about.secret and value else value, self._defaults[key].value, about.description
            )
            for key, _, about, value in config.entries(config.build(self._schema, values))
        ]

    def get(self, key: str) -> Shown:
        self._entry(key)
        return next(shown for shown in self.show() if shown.key == key)

    def set(self, key: str, words: Sequence[str]) -> None:
        """Store what was typed: one value, or for a list several values or one TOML array."""
        value = _typed_value(self._entry(key), words)
        *sections, name = key.split(".")

        def change(table: Any) -> None:
            for section in sections:
                if not isinstance(table.setdefault(section, {}), dict):
                    return
                table = table[section]
            table[name] = value

        self._edit(key, change)

    def reset(self, key: str | None = None) -> None:
        """Remove one key from the file, even a misspelt one, or else every setting."""

        def change(document: Any) -> None:
            for each in self._defaults if key is None else [key]:
                if not _remove(document, each.split(".")):
                    self._entry(each)

        self._edit(key, change)

    def _entry(self, key: str) -> Entry:
        if key not in self._defaults:
            # `KEY=VALUE` is an easy slip, and the value may be a secret.
            name = re.split(r"[=\s]", key)[0]
            remark = "There is no such setting:" if name == key else "Give the value apart from the key"
            raise InputError(f"{remark} {name!r}. `hindlog config` lists the settings.")
        return self._defaults[key]

    def _edit(self, key: str | None, change: Callable[[Any], None]) -> None:
        lock = self.path.with_name("config.lock")
        create_private(lock)
        with file_lock(lock, _LOCK_SECONDS):
            before = config.read_config(self.path)
            faults = self._faults(before)
            if faults and key not in faults:
                raise config.invalid(faults, self.path)
            document = tomlkit.parse(before)
            change(document)
            after = tomlkit.dumps(document)
            if key and (fault := self._faults(after).get(key)):
                raise InputError(f"Cannot set {key}: {fault}.")
            if after != before:
                write_atomically(self.path, after, private=True)

    def _faults(self, text: str) -> dict[str, str]:
        return config.find_faults(config.parse_config(text, self.path), self._schema)


def as_toml(value: Any) -> str:
    return "" if value is None else str(tomlkit.item(value).as_string())


def _remove(table: Any, steps: list[str]) -> bool:
    if not isinstance(table, dict) or steps[0] not in table:
        return False
    if steps[1:]:
        return _remove(table[steps[0]], steps[1:])
    del table[steps[0]]
    return True


def _typed_value(entry: Entry, words: Sequence[str]) -> Any:
    if get_origin(entry.type) is not list:
        if len(words) != 1:
            raise InputError(f"{entry.key} takes one value. Put quotes around a value that has spaces.")
        return _item(entry, entry.type, words[0])
    if len(words) == 1 and words[0].lstrip().startswith("["):
        try:
            words = tomllib.loads(f"array = {words[0]}")["array"]
        except tomllib.TOMLDecodeError:
            raise InputError(f'Cannot set {entry.key}: write an array as ["one", "two"].') from None
    return [_item(entry, get_args(entry.type)[0], word) for word in words]


def _item(entry: Entry, item_type: Any, word: Any) -> Any:
    from pydantic import TypeAdapter, ValidationError

    if isinstance(word, str) and re.search(r"[\ud800-\udfff]", word):
        raise InputError(f"Cannot set {entry.key}: the value is not UTF-8.")
    try:
        value = TypeAdapter(item_type).validate_python(word)
    except ValidationError as error:
        raise InputError(f"Cannot set {entry.key}: {error.errors()[0]['msg']}.") from None
    return str(absolute(value)) if entry.about.folder and value else value
