"""Where the memory files are: evolve's store, and Claude Code's Markdown."""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha1
from pathlib import Path
from urllib.parse import urlsplit

from hindlog.memory.entries import ARCHIVE, LIVE, LOG, MemoryFile
from hindlog.paths import StrPath, absolute, agent_home, git_folders

LOCK_NAME = ".memory.lock"
LIVE_TARGETS = ("memory", "user", "key", "claude-user", "claude-memory", "claude-project", "claude-local")
TARGETS = (*LIVE_TARGETS, *(f"archive-{target}" for target in LIVE_TARGETS))
_DEFAULT_PORTS = {"ssh": 22, "http": 80, "https": 443, "git": 9418}

KnownFolders = Callable[[], Iterable[str]]


def _with_archive(live: MemoryFile, path: Path, locks: tuple[Path, ...] = ()) -> list[MemoryFile]:
    """Evolve deletes from a project's archive under the root lock, so the pair is changed under both."""
    archive = live._replace(
        target=f"archive-{live.target}", role=ARCHIVE, path=path, locks=locks or live.locks
    )
    return [live._replace(archive=path, locks=archive.locks), archive]


def archive_of(file: MemoryFile) -> MemoryFile:
    assert file.archive
    return _with_archive(file._replace(archive=None), file.archive)[1]


def evolve_directory(chosen: StrPath | None) -> Path:
    return absolute(chosen or agent_home("dsh") / "memories")


def evolve_files(
    root: Path, project: Path | None, known_folders: KnownFolders | None = None
) -> Iterator[MemoryFile]:
    """The global tracks and the project's. With `known_folders`, every other project's too."""
    if not root.is_dir():
        return
    lock = root / LOCK_NAME
    for target in ("memory", "user"):
        live = MemoryFile("evolve", target, LIVE, root / f"{target.upper()}.md", locks=(lock,))
        yield from _with_archive(live, root / f"{target.upper()}-archive.md")
    names = {project_id(root, project): str(project)} if project else {}
    if known_folders and (
        others := [each for each in sorted(root.glob("projects/*/")) if each.name not in names]
    ):
        hashed = {_hashed(folder): folder for folder in known_folders()}
        names |= {each.name: hashed.get(each.name) or _display_name(each) for each in others}
    for id_, name in names.items():
        folder = root / "projects" / id_
        if folder.is_dir():
            live = MemoryFile("evolve", "key", LIVE, folder / "KEY.md", name)
            yield from _with_archive(live, folder / "KEY-archive.md", (lock, folder / LOCK_NAME))
            yield MemoryFile("evolve", "project", LOG, folder / "MEMORY.md", name)
    for path in sorted(root.glob("daily/????-??-??.md")):
        yield MemoryFile("evolve", "daily", LOG, path)


def project_id(root: Path, project: Path) -> str:
    """A synced project goes by its git remote, but only once sync has marked that folder."""
    remote = _remote(project)
    if remote and (root / "projects" / _hashed(remote) / "PROVENANCE").exists():
        return _hashed(remote)
    return _hashed(str(project))


def normalised_remote(url: str) -> str | None:
    if "://" not in url:
        scp = re.fullmatch(r"((?:[^@/]+@)?[^:/\\]{2,}):/?(.+)", url)
        url = f"ssh://{scp[1]}/{scp[2]}" if scp else ""
    with suppress(ValueError):
        parts = urlsplit(url)
        port = "" if parts.port in (None, _DEFAULT_PORTS.get(parts.scheme)) else f":{parts.port}"
        if parts.hostname and parts.scheme != "file":
            return f"{parts.hostname}{port}{parts.path.rstrip('/').removesuffix('.git')}"
    return None


def _remote(project: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        if found := git_folders(project):
            config = (found[1] / "config").read_text("utf-8")
            urls = dict(re.findall(r'\[remote "([^"]+)"\][^\[]*?^\s*url\s*=\s*(\S+)', config, re.MULTILINE))
            return normalised_remote(urls.get("origin") or next(iter(urls.values()), ""))
    return None


def _hashed(name: str) -> str:
    return sha1(name.encode(errors="replace")).hexdigest()[:12]


def _display_name(folder: Path) -> str:
    try:
        return str(json.loads((folder / "PROVENANCE").read_bytes())["displayName"])
    except (OSError, ValueError, LookupError, TypeError):
        return folder.name


def claude_files(project: Path | None, known_folders: KnownFolders | None = None) -> Iterator[MemoryFile]:
    """Those that exist. Their archives are kept in a folder that Claude Code never loads."""
    home = agent_home("claude")
    places: list[tuple[str, Path, str | None, str]] = [("claude-user", home / "CLAUDE.md", None, "")]
    names = {}
    if project:
        own, name = _claude_name(str(project)), str(project)
        main = next(
            (path for path in (project / "CLAUDE.md", project / ".claude/CLAUDE.md") if path.exists()), None
        )
        if main and main != home / "CLAUDE.md":
            places.append(("claude-project", main, name, own))
        places.append(("claude-local", project / "CLAUDE.local.md", name, own))
        names[_auto_memory_name(home, project)] = name
    others = (
        [path.parents[1].name for path in sorted(home.glob("projects/*/memory/MEMORY.md"))]
        if known_folders
        else []
    )
    if known_folders and set(others) - names.keys():
        folders = {_claude_name(folder): folder for folder in known_folders()}
        names |= {each: folders.get(each, each) for each in others if each not in names}
    places += [
        ("claude-memory", home / "projects" / each / "memory/MEMORY.md", name, each)
        for each, name in names.items()
    ]
    for target, path, name_, folder in places:
        archive = home / "hindlog-archive" / folder / f"{target}.md"
        if path.exists() or archive.exists():
            yield from _with_archive(MemoryFile("claude", target, LIVE, path, name_), archive)


def _claude_name(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def _auto_memory_name(home: Path, project: Path) -> str:
    """All the worktrees and subfolders of a repository share one auto memory."""
    with suppress(OSError, UnicodeError):
        if (found := git_folders(project)) and found[1].name == ".git":
            project = found[1].parent
    name = _claude_name(str(project))
    if len(name) > 200:  # Cut there, and given a hash that Claude Code does not document.
        return next((path.name for path in home.glob(f"projects/{name[:200]}*")), name[:200])
    return name
