"""The fault run in its quick form, and the faults that only its full form is likely to meet."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from hindlog import Steward
from hindlog.errors import StorageError
from hindlog.memory.locks import holding
from hindlog.paths import hindlog_home
from tests.helpers import HINDLOG, run
from tests.memory_helpers import op, propose, write_track

if sys.platform != "linux":
    pytest.skip("The fault run needs Linux.", allow_module_level=True)

import resource

from benchmarks.faults.__main__ import PARTS, run_part
from benchmarks.faults.checks import files_holding


def test_the_quick_fault_run_finds_nothing():
    with ThreadPoolExecutor(2) as pool:
        results = dict(zip(PARTS, pool.map(lambda part: run_part(part, seed=1, count=4), PARTS), strict=True))
    assert {part: result["faults"] for part, result in results.items() if result["faults"]} == {}
    assert sum(result["done"].get("kills", 0) for result in results.values()) == 4


@contextmanager
def no_room():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.fixture
def removed_entry():
    write_track("MEMORY.md", "The walrus is wrong.", "This stays.")
    with Steward() as steward:
        assert steward.approve(propose(steward, op("remove", "walrus")))[0].ok


@pytest.mark.parametrize("command", ["memory audit", "forget --text walrus --dry-run"])
def test_commands_that_only_report_need_no_room(removed_entry, command):
    run("ingest")
    with no_room():
        done = subprocess.run([*HINDLOG, *command.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_lock_that_could_not_be_written_is_not_left_behind(tmp_path):
    with no_room(), pytest.raises(StorageError, match="Cannot lock"), holding([tmp_path / "lock"]):
        pass
    assert not (tmp_path / "lock").exists()


def test_forgetting_reaches_the_temporary_file_of_a_killed_approval(removed_entry):
    (hindlog_home() / "removed" / ".hindlog-killed.tmp").write_text("The walrus is wrong.")
    run("forget", "--text", "walrus", "--yes")
    assert files_holding(hindlog_home(), "walrus") == []
