"""The settings in config.toml."""

import zlib
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from hindlog.errors import ConfigError

FILE_NAME = "config.toml"


class Section:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "strict": True}


@dataclass
class IngestSettings(Section):
    default_roots: bool = True
    exclude_projects: list[str] = field(default_factory=list)


@dataclass
class Settings(Section):
    ingest: IngestSettings = field(default_factory=IngestSettings)


SectionT = TypeVar("SectionT")


def load_settings(home: Path) -> Settings:
    path = home / FILE_NAME
    text = read_config(path)
    if not text:
        return Settings()
    import tomllib

    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{path} is not valid TOML: {error}. Mend or delete the file.") from error
    # Importing pydantic would double the time of a search, so a file is validated once per change.
    stamp = home / "config.checked"
    checksum = b"%d" % zlib.crc32(text.encode() + Path(__file__).read_bytes())
    with suppress(OSError):
        if stamp.read_bytes() == checksum:
            return _build(Settings, values)
    settings = validate(values, path)
    with suppress(OSError):
        stamp.touch(mode=0o600)
        stamp.write_bytes(checksum)
    return settings


def read_config(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path} is not UTF-8. Save it again as UTF-8.") from error


def validate(values: dict[str, Any], path: Path) -> Settings:
    import json

    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(Settings).validate_json(json.dumps(values, default=str))
    except ValidationError as error:
        faults = (
            f"{'.'.join(map(str, fault['loc']))}: "
            + ("no such setting" if fault["type"] == "unexpected_keyword_argument" else fault["msg"])
            for fault in error.errors()
        )
        raise ConfigError(f"Invalid setting in {path}: {'; '.join(faults)}.") from error


def _build(section: type[SectionT], values: dict[str, Any]) -> SectionT:
    types: dict[str, Any] = {each.name: each.type for each in fields(section)}  # type: ignore[arg-type]
    return section(
        **{
            key: _build(types[key], value) if is_dataclass(types[key]) else value
            for key, value in values.items()
        }
    )
