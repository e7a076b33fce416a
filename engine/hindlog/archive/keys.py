"""Row ids of events and requests: the session's row id in the high half, the seq in the low."""

_HALF = 1 << 31


def event_id(session_id: int, seq: int) -> int:
    return (session_id << 32) + seq


def session_range(session_id: int) -> tuple[int, int]:
    """The first and last id that a session's rows can have. Seqs below zero are of dropped events."""
    return event_id(session_id, -_HALF), event_id(session_id, _HALF - 1)


def within_session(column: str, session_id: str) -> str:
    """The same range as an SQL condition on two column names."""
    return f"{column} BETWEEN ({session_id} << 32) - {_HALF} AND ({session_id} << 32) + {_HALF - 1}"
