from pathlib import Path

from hindlog.integrations.setup.plans import Options, Wiring


def wiring(home: Path, options: Options) -> Wiring:
    raise NotImplementedError


def advice(options: Options) -> list[str]:
    raise NotImplementedError
