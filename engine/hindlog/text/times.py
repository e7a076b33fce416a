"""Times as people type them. All are local, and are handled as epoch milliseconds."""

import re
from datetime import date, datetime, timedelta

from hindlog.errors import InputError

Moment = str | int | date
Period = tuple[int, int]

_UNIT_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "y": 24 * 365}


def milliseconds(moment: datetime) -> int:
    return int(moment.timestamp() * 1000)


def parse_period(value: Moment, now: datetime | None = None) -> Period:
    """The first and last millisecond of what was typed: a day is all of that day."""
    if isinstance(value, int):
        return value, value
    text = str(value).strip().lower()
    now = now or datetime.now()
    try:
        if text in ("today", "yesterday", "今天", "昨天"):
            text = str(now.date() - timedelta(days=text in ("yesterday", "昨天")))
        if ago := re.fullmatch(r"(\d+) ?([hdwy])", text):
            moment = milliseconds(now - timedelta(hours=int(ago[1]) * _UNIT_HOURS[ago[2]]))
            return moment, moment
        if day := re.fullmatch(r"(\d{4})(?:[-/.年](\d\d?)(?:[-/.月](\d\d?)日?|月)?)?", text):
            return calendar_period(*(int(number) for number in day.groups() if number))
        moment = milliseconds(datetime.fromisoformat(text.upper()))
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"Cannot read the time {str(value)!r}. Write 2026-03-31, 2026-03-31T14:00,"
            " yesterday, 12h, 7d or 2w."
        ) from None
    return moment, moment


def calendar_period(year: int, month: int = 0, day: int | None = None) -> Period:
    if day is not None:
        start = datetime(year, month, day)
        end = start + timedelta(days=1)
    elif month:
        start, end = datetime(year, month, 1), datetime(year + month // 12, month % 12 + 1, 1)
    else:
        start, end = datetime(year, 1, 1), datetime(year + 1, 1, 1)
    return milliseconds(start), milliseconds(end) - 1


def local_time(time: int) -> str:
    return datetime.fromtimestamp(time / 1000).strftime("%Y-%m-%d %H:%M") if time else "no time"
