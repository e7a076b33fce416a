"""Scratch homes in which the real command is run and killed, and the record of what went wrong."""

import random
import re
import resource
import signal
import subprocess
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.interfaces.stage import HINDLOG
from benchmarks.isolation import scratch_environment

PATIENCE_SECONDS = 120
_ORPHAN_SECONDS = 10
_NEVER_SHOWN = re.compile("Traceback|database is locked|Exception ignored")


class Stage:
    def __init__(self, scratch: Path, seed: str):
        self.scratch, self.chance = scratch, random.Random(seed)
        self.environment = scratch_environment(scratch)
        self.home, self.dsh, self.claude, self.codex = (
            Path(self.environment[name])
            for name in ("HINDLOG_HOME", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME")
        )
        self.done: Counter[str] = Counter()
        self.faults: list[str] = []
        self.file_limit: int | None = None
        self._locked_seconds: dict[tuple[str, ...], float] = {}

    def expect(self, holds: object, fault: str):
        if not holds:
            self.faults.append(fault)

    def start(self, *arguments: object, home: Path | None = None) -> psutil.Popen:
        process = psutil.Popen(
            [HINDLOG, *map(str, arguments)],
            env=self.environment | {"HINDLOG_HOME": str(home or self.home)},
            cwd=self.scratch,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        if self.file_limit is not None:
            process.rlimit(resource.RLIMIT_FSIZE, (self.file_limit, self.file_limit))
        return process

    def finish(self, process: psutil.Popen, may_refuse: bool = False) -> subprocess.CompletedProcess:
        """A command has to succeed, or if it may refuse, to say why in one line."""
        try:
            output, errors = process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            raise
        status, name = process.poll(), " ".join(process.args[1:])
        lines = [line for line in errors.splitlines() if not line.startswith("Some logs are not read")]
        fine = status in (0, -signal.SIGKILL) or (may_refuse and status == 1 and len(lines) == 1)
        self.expect(
            fine and not _NEVER_SHOWN.search(errors), f"`{name}` ended with {status}: {errors[-600:]}"
        )
        self.done["commands"] += 1
        return subprocess.CompletedProcess(process.args, status, output, errors)

    def run(self, *arguments: object, home: Path | None = None, may_refuse: bool = False):
        return self.finish(self.start(*arguments, home=home), may_refuse)

    def kill(self, lock: str, *arguments: object, kind: str = "") -> bool:
        """Run a command and kill it at a random moment after it first opened `lock`, if it lives so long.

        Counted from its start, most kills would hit imports. The first run of a kind is only timed.
        """
        process, key = self.start(*arguments), (lock, kind)
        usual = self._locked_seconds.get(key)
        delay = self.chance.uniform(0, usual * 1.05) if usual else PATIENCE_SECONDS
        first = last = None
        while process.poll() is None and not (first and time.monotonic() > first + delay):
            locks = _open_locks(process)
            if lock in locks or (first and locks and lock != "migrate.lock"):
                last = time.monotonic()
                first = first or last
            time.sleep(0.001)
        with suppress(psutil.NoSuchProcess):
            workers = len(process.children())
            process.kill()
        if self.finish(process).returncode != -signal.SIGKILL:
            self._locked_seconds[key] = last - first + 0.002 if first else 0.002
            return False
        self.done.update(["kills", *["kills with workers"][:workers]])
        return True

    def expect_no_orphans(self):
        """Whatever was started here, and all that it started, works in the scratch folder."""
        own = [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(self.scratch)]
        deadline = time.monotonic() + _ORPHAN_SECONDS
        while (own := list(filter(_is_alive, own))) and time.monotonic() < deadline:
            time.sleep(0.05)
        for process in own:
            self.faults.append(f"left running: {' '.join(process.cmdline())}")
            process.kill()


def _open_locks(process: psutil.Process) -> set[str]:
    with suppress(psutil.Error, OSError):
        return {Path(file.path).name for file in process.open_files() if file.path.endswith(".lock")}
    return set()


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False
