"""The settings in config.toml."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from hindlog.errors import ConfigError

FILE_NAME = "config.toml"


class About(NamedTuple):
    """What `hindlog config` knows of a setting beyond its type. On a list, the limits hold for each item."""

    description: str
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()
    secret: bool = False
    folder: bool = False


def setting(default: Any, about: About) -> Any:
    return field(default_factory=lambda: copy(default), metadata={"about": about})


class Section:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "strict": True}


@dataclass
class IngestSettings(Section):
    default_roots: bool = setting(True, About("Read the agents' own log folders without being asked."))
    exclude_projects: list[str] = setting(  # noqa: RUF009 (it returns a field)
        [], About("Do not read sessions begun in or below these folders.", folder=True)
    )


@dataclass
class HistorySettings(Section):
    keep: int = setting(20, About("Always keep this many of the newest finished proposals.", minimum=0))
    keep_days: int = setting(30, About("Keep every finished proposal whole for this many days.", 0, 36500))
    slim: bool = setting(True, About("After that, drop its texts and backups, which ends undo."))


@dataclass
class MemorySettings(Section):
    directory: str = setting("", About("Evolve's store. Empty means $DSH_HOME/memories.", folder=True))
    auto_approve: str = setting(
        "off",
        About("Which new proposals apply unasked. None purges.", choices=("off", "deterministic", "all")),
    )
    history: HistorySettings = field(default_factory=HistorySettings)


@dataclass
class Settings(Section):
    ingest: IngestSettings = field(default_factory=IngestSettings)
    memory: MemorySettings = field(default_factory=MemorySettings)


SectionT = TypeVar("SectionT")


class Entry(NamedTuple):
    key: str
    type: Any
    about: About
    value: Any


def entries(section: Any, prefix: str = "") -> Iterator[Entry]:
    """Every setting in a section and below it, under its dotted key."""
    for each in fields(section):
        value = getattr(section, each.name)
        if is_dataclass(value):
            yield from entries(value, f"{prefix}{each.name}.")
        else:
            yield Entry(prefix + each.name, each.type, each.metadata["about"], value)


def load_settings(home: Path) -> Settings:
    path = home / FILE_NAME
    text = read_config(path)
    if not text:
        return Settings()
    values = parse_config(text, path)
    # Importing pydantic would double the time of a search, so a file is validated once per change.
    stamp = home / "config.checked"
    checksum = b"%d" % zlib.crc32(text.encode() + Path(__file__).read_bytes())
    with suppress(OSError):
        if stamp.read_bytes() == checksum:
            return build(Settings, values)
    if faults := find_faults(values, Settings):
        raise invalid(faults, path)
    with suppress(OSError):
        stamp.touch(mode=0o600)
        stamp.write_bytes(checksum)
    return build(Settings, values)


def read_config(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8. Save it again as UTF-8.") from error


def parse_config(text: str, path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}. Mend or delete the file.") from error


def find_faults(values: dict[str, Any], schema: type[Section]) -> dict[str, str]:
    """What is wrong, by key. No message repeats a value, which may be a secret."""
    import json

    from pydantic import TypeAdapter, ValidationError

    faults = {}
    try:
        TypeAdapter(schema).validate_json(json.dumps(values, default=lambda _date: None))
    except ValidationError as error:
        for fault in error.errors():
            key = ".".join(step for step in fault["loc"] if isinstance(step, str))
            faults[key] = (
                "no such setting" if fault["type"] == "unexpected_keyword_argument" else fault["msg"]
            )
    for entry in entries(schema()):
        given: Any = values
        for step in entry.key.split("."):
            given = given.get(step) if isinstance(given, dict) else None
        if given is not None and entry.key not in faults:
            for item in given if isinstance(given, list) else [given]:
                if broken := _broken_limit(item, entry.about):
                    faults[entry.key] = broken
    return faults


def _broken_limit(value: Any, about: About) -> str | None:
    if about.minimum is not None and not value >= about.minimum:
        return f"must be at least {about.minimum}"
    if about.maximum is not None and not value <= about.maximum:
        return f"must be at most {about.maximum}"
    if about.choices and value not in about.choices:
        return f"must be one of {', '.join(about.choices)}"
    if about.folder and not (os.path.isabs(value) or value.startswith(("~", "/"))):
        return "a folder must be an absolute path, or begin with ~"
    return None


def invalid(faults: dict[str, str], path: Path) -> ConfigError:
    listed = "; ".join(f"{key}: {message}" for key, message in faults.items())
    return ConfigError(
        f"Invalid setting in {path}: {listed}. Mend the file, or run `hindlog config reset KEY`."
    )


def build(section: type[SectionT], values: dict[str, Any]) -> SectionT:
    types: dict[str, Any] = {each.name: each.type for each in fields(section)}  # type: ignore[arg-type]
    return section(
        **{
            key: build(types[key], value) if is_dataclass(types[key]) else value
            for key, value in values.items()
        }
    )
