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
from hindlog.templates import CARD_PREAMBLE, COMPACTION_INSTRUCTION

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
    """Sections go without `eq` and `repr`: making those slows every start, and one would show the key."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "strict": True}


@dataclass(eq=False, repr=False)
class IngestSettings(Section):
    default_roots: bool = setting(True, About("Read the agents' own log folders without being asked."))
    exclude_projects: list[str] = setting(  # noqa: RUF009 (it returns a field)
        [], About("Do not read sessions begun in or below these folders.", folder=True)
    )


@dataclass(eq=False, repr=False)
class HistorySettings(Section):
    keep: int = setting(20, About("Always keep this many of the newest finished proposals.", minimum=0))
    keep_days: int = setting(30, About("Keep every finished proposal whole for this many days.", 0, 36500))
    slim: bool = setting(True, About("After that, drop its texts and backups, which ends undo."))


@dataclass(eq=False, repr=False)
class BudgetSettings(Section):
    memory_entries: int = setting(20, About("Entries that the global memory may hold.", minimum=1))
    memory_bytes: int = setting(8192, About("Bytes that the global memory may take.", minimum=1))
    user_entries: int = setting(10, About("Entries that the user profile may hold.", minimum=1))
    user_bytes: int = setting(4096, About("Bytes that the user profile may take.", minimum=1))
    key_entries: int = setting(25, About("Entries that a project's key memory may hold.", minimum=1))
    key_bytes: int = setting(12288, About("Bytes that a project's key memory may take.", minimum=1))
    project_entries: int = setting(200, About("Remark on a project log with more entries.", minimum=1))
    project_bytes: int = setting(102400, About("Remark on a project log with more bytes.", minimum=1))
    archive_entries: int = setting(30, About("Entries that the archives may hold together.", minimum=0))
    daily_keep_days: int = setting(30, About("Remark on daily logs older than this.", 1, 36500))


@dataclass(eq=False, repr=False)
class RoundSettings(Section):
    keep: int = setting(10, About("Keep the costs of this many rounds.", 1, 10000))
    token_target: int = setting(2000, About("The tokens that one round should stay under.", minimum=1))


@dataclass(eq=False, repr=False)
class DraftSettings(Section):
    endpoint: str = setting("", About("The base URL of an OpenAI-compatible API, for `memory draft`."))
    model: str = setting("", About("The model that drafts proposals."))
    key: str = setting("", About("The endpoint's API key, if it needs one.", secret=True))
    timeout_seconds: int = setting(120, About("Give up on the endpoint after this long.", 1, 3600))


@dataclass(eq=False, repr=False)
class MemorySettings(Section):
    directory: str = setting("", About("Evolve's store. Empty means $DSH_HOME/memories.", folder=True))
    auto_approve: str = setting(
        "off",
        About("Which new proposals apply unasked. None purges.", choices=("off", "deterministic", "all")),
    )
    manual: bool = setting(False, About("Fully manual: no nudge, no reminder and no automatic approval."))
    budget_ratio: float = setting(1.5, About("A track may grow to this many times its baseline.", 1, 100))
    sweep_interval_days: int = setting(7, About("Days after a file's pass before the next is due.", 0, 3650))
    audit_depth: str = setting(
        "light", About("The audit that the nudge asks for.", choices=("light", "full"))
    )
    budgets: BudgetSettings = field(default_factory=BudgetSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    rounds: RoundSettings = field(default_factory=RoundSettings)
    draft: DraftSettings = field(default_factory=DraftSettings)


@dataclass(eq=False, repr=False)
class SnapshotSettings(Section):
    files: list[str] = setting(  # noqa: RUF009
        [], About("Markdown files, folders or globs, the most important first.", folder=True)
    )
    max_bytes: int = setting(3000, About("The most that is shown of one file.", minimum=1))
    total_max_bytes: int = setting(0, About("The most for the whole block. 0 is no cap.", minimum=0))
    max_tokens: int = setting(0, About("The most tokens for the whole block. 0 is no cap.", minimum=0))
    dir_depth: int = setting(1, About("How deep folders are read. 1 is a folder's own files.", 1, 32))
    keep: str = setting("start", About("Which end of a file that is cut is kept.", choices=("start", "end")))
    strip_front_matter: bool = setting(True, About("Leave out YAML front matter."))
    freshness: bool = setting(True, About("Give the time at which each file was changed."))
    skip_missing: bool = setting(False, About("Do not tell the model of files that do not exist."))
    order: float = setting(50, About("The block's place among DSH's prompt sections.", -(10**6), 10**6))
    marker: str = setting("MEMORY-SNAPSHOT", About("The word that begins each line of the frame."))


@dataclass(eq=False, repr=False)
class RecallSettings(Section):
    scope: str = setting("project", About("Which sessions agents' tools see.", choices=("project", "all")))
    card_bytes: int = setting(2000, About("The size of the recall card. 0 turns it off.", 0, 4000))
    card_preamble: str = setting(CARD_PREAMBLE["en"], About("The text above the recall card."))
    compaction_instruction: str = setting(
        COMPACTION_INSTRUCTION["en"],
        About("What DSH's model is told when it compacts. Empty keeps DSH's own."),
    )


@dataclass(eq=False, repr=False)
class Settings(Section):
    language: str = setting("en", About("Of the text that Hindlog gives to models.", choices=("en", "zh")))
    ingest: IngestSettings = field(default_factory=IngestSettings)
    memory: MemorySettings = field(default_factory=MemorySettings)
    snapshot: SnapshotSettings = field(default_factory=SnapshotSettings)
    recall: RecallSettings = field(default_factory=RecallSettings)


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

    from hindlog import plain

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
        given = plain.field(values, *entry.key.split("."))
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
