"""Writes the home that a release leaves in tests/releases, with what that release read from it.

    python scripts/make_release_fixture.py tests/releases/0.1.0

Run it once, when the version is released. A fixture is never written again.
"""

import gzip
import json
import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks.isolation import scratch_environment
from hindlog import Archive, Steward
from hindlog.backup import back_up
from hindlog.config_editing import ConfigFile
from hindlog.demo.claude_log import ClaudeLog
from hindlog.demo.codex_log import CodexLog
from hindlog.demo.history import write_history
from hindlog.paths import agent_home, hindlog_home
from tests.memory_helpers import op, propose, write_track
from tests.test_releases import contents


def write_logs() -> None:
    write_history(agent_home("dsh") / "sessions")
    claude, codex = ClaudeLog("11111111-2222-4333-8444-555555555555"), CodexLog("release")
    for log in (claude, codex):
        log.prompt("Deploy with DB_PASSWORD=fixture77pw, and never mention Zq81wombat.")
        log.reply("Deployed.")
        log.compact("It was deployed.")
    claude.save(agent_home("claude") / "projects")
    codex.save(agent_home("codex"))


def use_steward() -> None:
    write_track("MEMORY.md", *(f"[2026-01-0{day}] 第{day}条 fact{day}" for day in range(1, 5)))
    with Steward(project="/home/demo/shop-api") as steward:
        steward.baseline()
        steward.approve(propose(steward, op("archive", "fact1"), op("replace", "fact2", "merged")))
        steward.reject(propose(steward, op("remove", "fact3")))
        propose(steward, op("remove", "fact4"))


def main(target: Path) -> None:
    with tempfile.TemporaryDirectory(prefix="release-") as scratch:
        os.environ.update(scratch_environment(Path(scratch)))
        ConfigFile(hindlog_home()).set("language", ["zh"])
        write_logs()
        use_steward()
        with Archive() as archive:
            archive.ingest()
            archive.forget(text="Zq81wombat")
            archive.forget(session="refund-rounding")
            archive.pin("monthly-report", "/home/demo/shop-api")
        back_up(hindlog_home(), copy := Path(scratch, "copy"))
        files = {path.name: path.read_bytes() for path in copy.iterdir()}
        files["expected.json"] = json.dumps(contents(copy), ensure_ascii=False).encode()
    target.mkdir(parents=True)
    for name, data in files.items():
        (target / f"{name}.gz").write_bytes(gzip.compress(data, mtime=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
