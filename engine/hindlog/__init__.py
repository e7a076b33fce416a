"""Search your coding agents' history, and see what the model can no longer see."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hindlog.archive.facade import Archive
    from hindlog.errors import HindlogError
    from hindlog.memory.facade import Steward

__all__ = ["Archive", "HindlogError", "Steward"]

_MODULES = {
    "Archive": "hindlog.archive.facade",
    "HindlogError": "hindlog.errors",
    "Steward": "hindlog.memory.facade",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that a worker or a quick command loads only what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module 'hindlog' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)
