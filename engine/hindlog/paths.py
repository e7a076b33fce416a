"""Where Hindlog and the agents keep their files."""

import os
from pathlib import Path

from hindlog.errors import StorageError

StrPath = str | os.PathLike[str]

_AGENT_HOMES = {
    "dsh": ("DSH_HOME", "~/.dsh"),
    "claude": ("CLAUDE_CONFIG_DIR", "~/.claude"),
    "codex": ("CODEX_HOME", "~/.codex"),
}


def absolute(path: StrPath) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))


def hindlog_home(home: StrPath | None = None) -> Path:
    if chosen := home or os.environ.get("HINDLOG_HOME"):
        return absolute(chosen)
    import platformdirs

    return platformdirs.user_data_path("hindlog", appauthor=False)


def agent_home(agent: str) -> Path:
    variable, default = _AGENT_HOMES[agent]
    return absolute(os.environ.get(variable) or default)


def create_private(path: Path) -> None:
    """Make sure that a file exists which only its owner can read, in a folder of the same kind."""
    if path.exists():
        return
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A folder that already serves another purpose, such as /tmp, is not ours to close.
        if all(name.startswith("config.") for name in os.listdir(path.parent)):
            path.parent.chmod(0o700)
        path.touch(mode=0o600)
    except OSError as error:
        raise StorageError(
            f"Cannot create {path}: {error.strerror}. Set HINDLOG_HOME to a folder that you can write."
        ) from error


def is_within(path: str, folder: str) -> bool:
    """Compare as text, because a path from a log may come from another machine and is never opened."""
    folder = folder.rstrip("/\\")
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/", "\\")


def project_folders(folder: StrPath) -> list[str]:
    """The folders whose sessions belong to a project: itself, and the same place in its git worktrees."""
    given = absolute(folder)
    real = Path(os.path.realpath(given))
    folders = {given, real}
    try:
        if found := git_folders(real):
            top, git = found
            folders.update(tree / real.relative_to(top) for tree in _worktrees(git))
    except (OSError, UnicodeError):
        pass  # Unreadable git metadata only hides the other worktrees.
    return sorted(map(str, folders))


def git_folders(folder: Path) -> tuple[Path, Path] | None:
    """The top of the checkout that holds a folder, and the git folder that all its worktrees share."""
    top = next((up for up in (folder, *folder.parents) if (up / ".git").exists()), None)
    if not top:
        return None
    if (top / ".git").is_dir():
        return top, top / ".git"
    own = top / (top / ".git").read_text("utf-8").removeprefix("gitdir:").strip()
    common = (own / "commondir").read_text("utf-8").strip() if (own / "commondir").exists() else ""
    return top, absolute(own / common)


def _worktrees(git: Path) -> list[Path]:
    links = git.glob("worktrees/*/gitdir")
    trees = [absolute(link.parent / link.read_text("utf-8").strip()).parent for link in links]
    return [*trees, git.parent] if git.name == ".git" else trees
