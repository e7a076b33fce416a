from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hindlog import Archive

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(autouse=True)
def scratch_homes(tmp_path, monkeypatch):
    """No test may see the real agents' folders or the real archive."""
    folders = {
        "HOME": "user",
        "USERPROFILE": "user",
        "HINDLOG_HOME": "hindlog",
        "DSH_HOME": "dsh",
        "CLAUDE_CONFIG_DIR": "claude",
        "CODEX_HOME": "codex",
    }
    for variable, name in folders.items():
        monkeypatch.setenv(variable, str(tmp_path / name))
    (tmp_path / "user").mkdir()


@pytest.fixture
def archive(scratch_homes):
    """The archive that the command line uses in this test."""
    with Archive() as opened:
        yield opened
