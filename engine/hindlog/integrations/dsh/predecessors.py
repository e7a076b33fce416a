"""Finds the two DSH plugins whose work Hindlog takes over, and imports what they kept."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from hindlog.config import load_settings
from hindlog.config_editing import ConfigFile
from hindlog.errors import HindlogError, InputError
from hindlog.integrations.dsh import patches
from hindlog.memory.facade import Steward
from hindlog.memory.stores import evolve_directory
from hindlog.paths import absolute, agent_home
from hindlog.plain import field

STEWARD, SNAPSHOT = "dsh-memory-steward", "dsh-memory-snapshot"
CLASHES = {
    STEWARD: "its memory tools have the same names as Hindlog's",
    SNAPSHOT: "the model would get your notes twice",
}
_SOURCE = "import"
_TRACKS = ("memory", "user", "key")
_UNITS = {"maxEntries": "entries", "maxBytes": "bytes"}
_STEWARD_SETTINGS = {
    "memoryDir": "memory.directory",
    "autoApprove": "memory.auto_approve",
    "budgetRatio": "memory.budget_ratio",
    "sweepIntervalDays": "memory.sweep_interval_days",
    "archiveMaxEntries": "memory.budgets.archive_entries",
    "historyKeep": "memory.history.keep",
    "historyKeepDays": "memory.history.keep_days",
    "historySlim": "memory.history.slim",
    "roundKeep": "memory.rounds.keep",
    "reportOnly.daily.keepDays": "memory.budgets.daily_keep_days",
    **{f"reportOnly.project.{old}": f"memory.budgets.project_{new}" for old, new in _UNITS.items()},
    **{
        f"budgets.{track}.{old}": f"memory.budgets.{track}_{new}"
        for track in _TRACKS
        for old, new in _UNITS.items()
    },
}
_SNAPSHOT_SETTINGS = {
    "files": "snapshot.files",
    "maxBytes": "snapshot.max_bytes",
    "totalMaxBytes": "snapshot.total_max_bytes",
    "dirDepth": "snapshot.dir_depth",
    "skipMissing": "snapshot.skip_missing",
    "freshness": "snapshot.freshness",
    "stripFrontMatter": "snapshot.strip_front_matter",
    "order": "snapshot.order",
    "marker": "snapshot.marker",
}


class Installed(NamedTuple):
    path: Path
    config: dict[str, Any]
    enabled: bool


class Item(NamedTuple):
    """One thing to import. It fails by itself."""

    description: str
    take: Callable[[], None]


def installed(profile: str | None = None) -> dict[str, Installed]:
    """By name. Layers are read in DSH's order: a profile's bundles, its patch, and the home's patch."""
    dsh, found = agent_home("dsh"), dict[str, Installed]()
    folders = [dsh / "profiles" / profile] if profile else sorted(dsh.glob("profiles/*/"))
    ids = {name: name for name in CLASHES} | {name.removeprefix("dsh-"): name for name in CLASHES}
    for folder in (*folders, dsh):
        with suppress(InputError):
            bundles = str(field(_read_json(folder / "package.json"), "dsh", "profile", "bundles"))
            found |= {
                name: Installed(folder / "package.json", {}, True) for name in CLASHES if name in bundles
            }
        with suppress(OSError, ValueError, RecursionError):
            for entry in patches.plugins((path := folder / "cordis.patch.yml").read_text("utf-8-sig")):
                id_, module = str(entry.get("id")), str(entry.get("name", ""))
                name = next((each for each in CLASHES if each in module), None) or ids.get(id_)
                if name and (module or name in found):
                    ids[id_], earlier = name, found.get(name, Installed(path, {}, True))
                    config = entry["config"] if isinstance(entry.get("config"), dict) else earlier.config
                    found[name] = Installed(earlier.path, config, entry.get("disabled") is not True)
    return found


def importable(home: Path, plugins: dict[str, Installed]) -> list[Item]:
    """The steward's state is read even if the plugin itself is gone. Their files are never changed."""
    items = list(_snapshot_items(home, plugins[SNAPSHOT].config)) if SNAPSHOT in plugins else []
    config = plugins[STEWARD].config if STEWARD in plugins else {}
    store = evolve_directory(str(config.get("memoryDir") or load_settings(home).memory.directory))
    for name, read in (("config.json", partial(_steward_items, config)), ("proposals.json", _proposal_items)):
        try:
            items += read(home, store, _read_json(store / "steward" / name))
        except InputError as error:
            items.append(_refused(name, str(error)))
    return items


def take_all(items: list[Item]) -> list[str]:
    """One line for each."""
    lines = []
    for item in items:
        try:
            item.take()
            lines.append(f"Imported {item.description}")
        except HindlogError as error:
            lines.append(f"Skipped {item.description}: {error}")
    return lines


def _snapshot_items(home: Path, config: dict[str, Any]) -> Iterator[Item]:
    files = config.get("files", ["./MEMORY.md"])
    if isinstance(files, list):
        fixed = [str(absolute(each)) for each in files if _is_fixed(each)]
        for each in files:
            if not _is_fixed(each):
                yield _refused(f"the notes {each}", "add its full path to snapshot.files")
        files = fixed or None
    yield from _settings(home, config | {"files": files}, _SNAPSHOT_SETTINGS)


def _is_fixed(path: object) -> bool:
    """A relative path meant whichever folder DSH was started in."""
    return isinstance(path, str) and (path.startswith(("~/", "~\\")) or Path(path).is_absolute())


def _steward_items(row: dict[str, Any], home: Path, store: Path, saved: dict[str, Any]) -> Iterator[Item]:
    config = row | saved
    yield from _settings(home, config, _STEWARD_SETTINGS)
    if config.get("lightMode") is False:
        yield from _settings(home, {"depth": "full"}, {"depth": "memory.audit_depth"})
    if config.get("autoCheck") is False or config.get("nudge") is False:
        yield from _settings(home, {"manual": True}, {"manual": "memory.manual"})
    for track in _TRACKS:
        if (baseline := field(config, "baseline", track)) is not None:
            yield Item(f"the baseline of {track}", partial(_take_baseline, home, store, track, baseline))


def _settings(home: Path, config: dict[str, Any], keys: dict[str, str]) -> Iterator[Item]:
    file = ConfigFile(home)
    present = {shown.key: shown for shown in file.show()}
    for old, key in keys.items():
        value, shown = field(config, *old.split(".")), present[key]
        if value in (None, shown.default, shown.value):
            continue
        description = f"{key} = {json.dumps(value, ensure_ascii=False)}"
        if shown.value != shown.default:
            yield _refused(description, "you have set it in Hindlog")
        elif isinstance(value, dict) or isinstance(value, list) != isinstance(shown.default, list):
            yield _refused(description, "it is not a plain value of the right kind")
        else:
            words = [str(each) for each in (value if isinstance(value, list) else [value])]
            yield Item(description, partial(file.set, key, words))


def _take_baseline(home: Path, store: Path, track: str, baseline: object) -> None:
    from hindlog.memory.adopting import adopt_baseline

    with Steward(home, directory=store, project=None) as steward:
        figures = field(baseline, "entries"), field(baseline, "bytes")
        adopt_baseline(steward.ledger, steward.inventory(), track, *figures)


def _proposal_items(home: Path, store: Path, saved: dict[str, Any]) -> Iterator[Item]:
    queue = saved.get("items", [])
    if not isinstance(queue, list):
        raise InputError("its items are not a list")
    for old in queue:
        if field(old, "status") == "pending":
            yield Item(f"the proposal {old.get('id')}", partial(_take_proposal, home, store, old))


def _take_proposal(home: Path, store: Path, old: dict[str, Any]) -> None:
    ops = old.get("ops")
    if isinstance(ops, list):
        ops = [{key: field(op, key) or None for key in ("op", "target", "match", "content")} for op in ops]
    origin = f"From {STEWARD} ({old.get('id')}, {old.get('createdAt')})."
    proposal = {"summary": old.get("summary"), "reason": f"{old.get('reason') or ''} {origin}", "ops": ops}
    with Steward(home, directory=store, project=None) as steward:
        if any(origin in (each.reason or "") for each in steward.proposals()):
            raise InputError("it was imported before")
        steward.settings.auto_approve = "off"  # It was waiting for the user, and goes on waiting.
        steward.propose(proposal | {"cwd": old.get("cwd")}, source=_SOURCE)


def _refused(description: str, reason: str) -> Item:
    def refuse() -> None:
        raise InputError(reason)

    return Item(description, refuse)


def _read_json(path: Path) -> dict[str, Any]:
    try:
        value = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(f"cannot read {path}: {error}") from error
    if not isinstance(value, dict):
        raise InputError(f"{path} holds no JSON object")
    return value
