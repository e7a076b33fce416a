"""The addresses of the pages. A session goes by its short name."""

from urllib.parse import quote, urlencode


def session(name: str, seq: int | None = None) -> str:
    path = f"/session/{quote(name, safe='')}"
    return path if seq is None else f"{path}?at={seq}#e{seq}"


def prompt(name: str, number: int | None = None) -> str:
    return f"{session(name)}/prompt" + ("" if number is None else f"/{number}")


def last_request(name: str, seq: int) -> str:
    """The last request that held an event."""
    return f"{prompt(name)}?held={seq}"


def lost(name: str, seq: int) -> str:
    return f"{session(name)}/lost/{seq}"


def part(ref: str, kind: str, nth: int) -> str:
    """The whole text of one of an event's parts."""
    return f"/part?{urlencode({'ref': ref, 'kind': kind, 'nth': nth})}"


def search(**parameters: object) -> str:
    return f"/search?{urlencode(parameters)}"


def sessions(**parameters: object) -> str:
    return f"/sessions?{urlencode(parameters)}"


def proposal(proposal_id: str) -> str:
    return f"/memory/proposal/{quote(proposal_id, safe='')}"
