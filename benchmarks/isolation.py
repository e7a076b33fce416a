"""Keeps contenders away from the user's home, from each other's packages and from the network."""

import os
import re
import sys
from pathlib import Path

from benchmarks.measuring import BenchmarkError, run

_LOOPBACK_ONLY = ("unshare", "--map-root-user", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")
_HOME_VARIABLES = ("HOME", "USERPROFILE", "HINDLOG_HOME", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
# Everything else is dropped: an inherited variable could point a peer at real logs.
_INHERITED_VARIABLES = ("PATH", "LANG", "LC_ALL", "TZ", "TMPDIR", "TEMP", "SYSTEMROOT", "LD_LIBRARY_PATH")


def scratch_environment(scratch: Path) -> dict[str, str]:
    homes = {variable: scratch / variable.lower() for variable in _HOME_VARIABLES}
    for home in homes.values():
        home.mkdir(mode=0o700)
    inherited = {
        variable: os.environ[variable] for variable in _INHERITED_VARIABLES if variable in os.environ
    }
    return inherited | {variable: str(home) for variable, home in homes.items()}


def loopback_only() -> tuple[str, ...]:
    """The words to put before a command so that it has no network but loopback."""
    try:
        run(*_LOOPBACK_ONLY, "true")
    except (OSError, BenchmarkError) as error:
        raise BenchmarkError(
            f"Peers run without a network, which needs `unshare` and `ip`: {error}"
        ) from error
    return _LOOPBACK_ONLY


def install(requirement: str, work: Path) -> Path:
    """A virtual environment that holds only `requirement`, kept for later runs."""
    venv = work / "venvs" / re.sub(r"\W+", "-", requirement)
    finished = venv / "installed"
    if not finished.exists():
        run(sys.executable, "-m", "venv", venv)
        run(venv / "bin" / "python", "-m", "pip", "install", "--quiet", requirement)
        finished.touch()
    return venv
