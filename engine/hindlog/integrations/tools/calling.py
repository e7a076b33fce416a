"""Runs a tool by name."""

from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from hindlog.archive.recall import Caller
from hindlog.errors import HindlogError, InputError, NotFoundError
from hindlog.integrations.tools.base import Tool
from hindlog.integrations.tools.history import HistoryRead, HistorySearch
from hindlog.integrations.tools.memory import MemoryAudit, MemoryPropose, MemorySweepStatus
from hindlog.integrations.tools.quoting import capped
from hindlog.memory.inputs import describe_faults

_ALL: list[type[Tool]] = [HistorySearch, HistoryRead, MemoryAudit, MemoryPropose, MemorySweepStatus]
TOOLS = {tool.name: tool for tool in _ALL}


class Answer(NamedTuple):
    text: str
    is_error: bool = False


def call_tool(home: Path, caller: Caller, name: str, arguments: object) -> Answer:
    if name not in TOOLS:
        return Answer(f"There is no such tool. Use one of: {', '.join(TOOLS)}.", True)
    try:
        return Answer(capped(TOOLS[name].model_validate(arguments or {}).run(home, caller)))
    except ValidationError as error:
        return Answer(capped(f"{describe_faults(error)} Mend the arguments and call again."), True)
    except (InputError, NotFoundError) as error:
        return Answer(capped(str(error)), True)
    except (HindlogError, OSError) as error:
        return Answer(
            capped(f"{error} Go on without this tool, and ask the user to run `hindlog doctor`."), True
        )
