"""Sets an agent up, removes that again, and checks that it still holds."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from hindlog.doctor import Check
from hindlog.errors import HindlogError
from hindlog.integrations.setup import claude, codex, dsh
from hindlog.integrations.setup.plans import Installation, Options, Plan, Wiring


class _Agent(NamedTuple):
    wiring: Callable[[Path, Options], Wiring]
    advice: Callable[[Options], list[str]]


_AGENTS = {
    name: _Agent(module.wiring, module.advice)
    for name, module in (("dsh", dsh), ("claude", claude), ("codex", codex))
}


class Setup:
    def __init__(self, home: Path, options: Options) -> None:
        self._home, self._options, self._agent = home, options, _AGENTS[options.agent]
        self._installation = Installation(home, _receipt_name(options))

    def plan(self, remove: bool = False) -> Plan:
        plan = self._installation.plan(self._agent.wiring(self._home, self._options), remove)
        return plan if remove else plan._replace(notes=plan.notes + self._agent.advice(self._options))

    def apply(self, plan: Plan) -> Path | None:
        return self._installation.apply(plan, self._options._asdict())


def _receipt_name(options: Options) -> str:
    chosen = (f"-{flag}-{value}" for flag, value in options._asdict().items() if value and flag != "agent")
    return options.agent + "".join(chosen)


def wiring_checks(home: Path) -> Iterator[Check]:
    """One for each setup that was made. Having made none is no fault."""
    for receipt in sorted(home.glob("setup/*.json")):
        name = f"wiring of {receipt.stem}"
        try:
            if not (saved := Installation(home, receipt.stem).saved):
                continue
            options = Options(**saved["options"])
            changed = [str(edit.path) for edit in Setup(home, options).plan().edits]
        except HindlogError as error:
            yield Check(name, False, "cannot be checked", str(error))
            continue
        flags = "".join(
            f" --{flag} {value}" for flag, value in options._asdict().items() if value and flag != "agent"
        )
        remedy = f"Run `hindlog setup {options.agent}{flags}`."
        yield (
            Check(name, False, "missing or out of date in", remedy, changed)
            if changed
            else Check(name, True, "in place")
        )
