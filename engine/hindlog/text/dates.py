"""Finds a date that a question names, such as `last week`, `in March` or `昨天`."""

import re
from collections.abc import Callable
from datetime import date, datetime, timedelta
from typing import NamedTuple

from hindlog.text.times import Period, calendar_period

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_MONTH = "|".join(_MONTHS)
_NUMBERS = {
    **dict(zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True)),  # noqa: SIM905
    **dict(zip("一二三四五六七八九十", range(1, 11), strict=True)),
    "a": 1,
    "两": 2,
    "十一": 11,
    "十二": 12,
}
_NUMBER = rf"\d{{1,3}}|{'|'.join(sorted(_NUMBERS, key=len, reverse=True))}"
_UNITS = {"day": "天日", "week": "周星礼", "month": "月", "year": "年"}
_STEPS_BACK = {"this": 0, "这": 0, "本": 0, "今": 0, "last": 1, "上": 1, "昨": 1, "去": 1, "前": 2, "上上": 2}
_DAY_WORDS = {"today": 0, "this morning": 0, "yesterday": 1, "last night": 1}
_ORDINAL = "(?:st|nd|rd|th)?"

# Compiling the patterns below takes milliseconds, so most queries are let through by this one.
_HINT = rf"{_MONTH}|today|yesterday|this |last | ago|20\d\d|[天周月年晚期拜]"
_RELATIVE = (
    rf"\b(?P<day>{'|'.join(_DAY_WORDS)})\b"
    r"|\b(?P<step>this|last) (?P<unit>week|month|year)\b"
    rf"|\b(?P<count>{_NUMBER}) (?P<units>day|week|month|year)s? ago\b"
    r"|(?P<zh>[今昨前][天晚]|[今去前]年|(?:上上|[上这本])个?(?:周(?!期)|星期|礼拜|月))"
    rf"|(?P<zh_count>{_NUMBER})个?(?P<zh_unit>天|周|星期|月|年)以?前"
)
_CALENDAR = (
    r"(?P<year>20\d\d)[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)\b",
    rf"(?:(?P<year>20\d\d)年)?(?P<month>{_NUMBER})月份?(?:(?P<day>\d\d?)[日号])?",
    rf"\b(?P<day>\d\d?){_ORDINAL} (?:of )?(?P<month>{_MONTH})\b(?:,? ?(?P<year>20\d\d))?",
    rf"\b(?P<month>{_MONTH}) (?P<day>\d\d?){_ORDINAL}\b(?:,? ?(?P<year>20\d\d))?",
    rf"\b(?P<month>{_MONTH}),? (?:of )?(?P<year>20\d\d)\b",
    rf"\b(?:in|of|during|last|early|late) (?P<month>{_MONTH})\b",
    r"\b(?:in|during) (?P<year>20\d\d)\b",
    r"(?P<year>20\d\d)年",
)


class NamedDate(NamedTuple):
    words: str
    period: Period


def named_date(lowered: str, newest: Callable[[], date], today: date | None = None) -> NamedDate | None:
    """A month without a year is the last such month up to `newest`, the end of what is searched."""
    if not re.search(_HINT, lowered):
        return None
    try:
        for pattern in _CALENDAR:
            if found := re.search(pattern, lowered):
                return NamedDate(found[0], _calendar(found.groupdict(), newest))
        if found := re.search(_RELATIVE, lowered):
            return NamedDate(found[0], _relative(found, today or datetime.now().date()))
    except (ValueError, OverflowError, OSError):
        pass  # It only looked like a date.
    return None


def _number(text: str) -> int:
    return _MONTHS.index(text) + 1 if text in _MONTHS else _NUMBERS.get(text) or int(text)


def _calendar(named: dict[str, str | None], newest: Callable[[], date]) -> Period:
    year, month, day = (_number(named.get(field) or "0") for field in ("year", "month", "day"))
    if not year:
        end = newest()
        year = end.year - ((month, day) > (end.month, end.day))
    return calendar_period(year, month, day or None)


def _relative(found: re.Match[str], today: date) -> Period:
    if found["day"]:
        unit, back = "day", _DAY_WORDS[found["day"]]
    elif found["step"]:
        unit, back = found["unit"], _STEPS_BACK[found["step"]]
    elif found["count"]:
        unit, back = found["units"], _number(found["count"])
    elif words := found["zh"]:
        unit, back = _chinese_unit(words), _STEPS_BACK.get(words[:2]) or _STEPS_BACK[words[0]]
    else:
        unit, back = _chinese_unit(found["zh_unit"]), _number(found["zh_count"])
    if unit == "year":
        return calendar_period(today.year - back)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - back, 12)
        return calendar_period(year, month + 1)
    first = today - timedelta(days=back if unit == "day" else today.weekday() + 7 * back)
    last = first + timedelta(days=0 if unit == "day" else 6)
    return calendar_period(*first.timetuple()[:3])[0], calendar_period(*last.timetuple()[:3])[1]


def _chinese_unit(words: str) -> str:
    return next((unit for unit, marks in _UNITS.items() if any(mark in words for mark in marks)), "day")
