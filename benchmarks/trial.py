"""Runs one measure of one contender in a process of its own, with scratch homes."""

import pickle
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contenders.base import Contender
from benchmarks.isolation import install, loopback_only, scratch_environment
from benchmarks.measures import Figure
from benchmarks.measuring import BenchmarkError, run
from benchmarks.workload import Workload

_PROJECT_ROOT = Path(__file__).resolve().parents[1]


def run_trial(measure: Callable, contender: type[Contender], workload: Workload, work: Path) -> list[Figure]:
    prefix = loopback_only() if contender.requirement else ()
    venv = install(contender.requirement, work) if contender.requirement else None
    with TemporaryDirectory(dir=work) as scratch:
        exchange = Path(scratch, "exchange.pickle")
        exchange.write_bytes(pickle.dumps(partial(measure, partial(contender, venv=venv), workload)))
        environment = scratch_environment(Path(scratch))
        run(*prefix, sys.executable, "-m", __name__, exchange, env=environment, cwd=_PROJECT_ROOT)
        return pickle.loads(exchange.read_bytes())


def _take_figures(exchange: Path):
    measure = pickle.loads(exchange.read_bytes())
    try:
        exchange.write_bytes(pickle.dumps(list(measure())))
    except BenchmarkError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    _take_figures(Path(sys.argv[1]))
