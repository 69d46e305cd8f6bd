"""How Dataview spells dates, durations and links, and so which type the text of a field has."""

from datetime import UTC, datetime, timedelta
from typing import Any

import regex

from vault_memory.model.text import nfc
from vault_memory.query.dataview.luxon.durations import normalized
from vault_memory.query.dataview.luxon.reading import zone_named
from vault_memory.query.files import Link
from vault_memory.query.values.dates import Date, Duration
from vault_memory.query.values.kinds import Value

_UNIT_NAMES = {
    "years": "year years yr yrs",
    "months": "month months mo mos",
    "weeks": "week weeks wk wks w",
    "days": "day days d",
    "hours": "hour hours hr hrs h",
    "minutes": "minute minutes min mins m",
    "seconds": "second seconds sec secs s",
}
_UNITS = {name: unit for unit, names in _UNIT_NAMES.items() for name in names.split()}
_DAYS_AHEAD = {"yesterday": -1, "today": 0, "tomorrow": 1}
_PERIODS = {
    name: (edge == "end", period)
    for edge in ("start", "end")
    for period in ("week", "month", "year")
    for name in (f"{edge}-of-{period}", f"{edge[0]}o{period[0]}")
}

NUMBER = r"-?[0-9]++(?:\.[0-9]++)?+"
STRING = r'"(?:[^"\\]|\\[\s\S])*+"'
TAG = r"#[^\u2000-\u206f\u2e00-\u2e7f'!\"#$%&()*+,.:;<=>?@^`{|}~\[\]\\\s]*+"
LINK = r"\[\[[^\[\]]*+\]\]"
DATE = (
    r"([0-9]{4})-([0-9]{2})(?:-([0-9]{2})(?:T([0-9]{2})(?::([0-9]{2})(?::([0-9]{2})(?:\.([0-9]{3,9}))?"
    r"(Z|[-+][0-9]{1,2}(?::[0-9]{2})?|\[[0-9A-Za-z_+/-]++\])?)?)?)?)?"
)
RELATIVE_DATE = "|".join(("now", *_DAYS_AHEAD, *_PERIODS))
_AMOUNT = rf"({NUMBER})\s*+((?>{'|'.join(sorted(_UNITS, key=len, reverse=True))}))"
DURATION = rf"{_AMOUNT}(?:\s*+,?\s*+{_AMOUNT})*+"

_DATE, _DURATION, _AMOUNTS, _LINK = map(regex.compile, (DATE, DURATION, _AMOUNT, f"!?{LINK}"))
_ESCAPE = regex.compile(r'\\(["\\])')
_ATOM = rf"(?P<atom>(?>{DATE}|{DURATION}|{STRING}|{TAG}|!?{LINK}|[Tt]rue|[Ff]alse|{NUMBER}|null))"
_INLINE = regex.compile(rf"{_ATOM}(?P<listed>\s*+,\s*+(?:{_ATOM}(?:\s*+,\s*+{_ATOM})*+)?)?")
_WORDS = {"true": True, "false": False}


def parse_date(text: str) -> Date | None:
    """Reads `2030-01`, `2030-01-31` or `2030-01-31T09:30` and finer. One with a zone becomes local time."""
    if not (found := _DATE.fullmatch(text)):
        return None
    year, month, day, hour, minute, second, fraction, zone = found.groups()
    clock = int(hour or 0), int(minute or 0), int(second or 0), int((fraction or "0")[:3]) * 1000
    try:
        where = None if not zone else UTC if zone == "Z" else zone_named(zone.strip("[]"))
        return local_date(datetime(int(year), int(month), int(day or 1), *clock, tzinfo=where), has_time=bool(hour))
    except (ValueError, OverflowError, OSError):
        return None


def local_date(when: datetime, *, has_time: bool) -> Date:
    return Date(when.astimezone().replace(tzinfo=None)) if when.tzinfo else Date(when, has_time)


def relative_date(name: str, now: Date) -> Date | None:
    """Reads `now`, `today`, `sow` (the start of the week, which is Monday), `end-of-month` and the like."""
    if name in _DAYS_AHEAD:
        return now.day.plus(Duration(days=_DAYS_AHEAD[name]))
    if name not in _PERIODS:
        return now if name == "now" else None
    is_end, period = _PERIODS[name]
    today = now.day.when
    first = {
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }
    start = Date(first[period], has_time=False)
    return start.plus(Duration(**{f"{period}s": 1}, milliseconds=-1)) if is_end else start


def parse_duration(text: str) -> Duration | None:
    """Reads `4 hours`, `1h30m` or `2 weeks, 1 day`."""
    if not _DURATION.fullmatch(text):
        return None
    amounts: dict[str, float] = {}
    for amount, name in _AMOUNTS.findall(text):
        amounts[_UNITS[name]] = amounts.get(_UNITS[name], 0) + float(amount)
    duration = Duration(**amounts)
    return duration if sum(map(abs, duration)) < 2**53 else None


def unquoted(text: str) -> str:
    """Reads a quoted text. Only a quote and a backslash are escaped, so `"\\d"` reaches a pattern as typed."""
    return nfc(_ESCAPE.sub(r"\1", text[1:-1]))


def property_value(value: Any, source: str) -> Value:
    """Types a property of the note at `source`: text may be a date, a duration or a link."""
    if isinstance(value, str):
        if value.startswith(("[[", "![[")):
            return Link.parse(value, source) if _LINK.fullmatch(value) else nfc(value)
        is_numeric = value[:1].isdigit() or value.startswith("-")
        return (is_numeric and (parse_date(value) or parse_duration(value))) or nfc(value)
    if isinstance(value, list):
        return [property_value(item, source) for item in value]
    if isinstance(value, dict):
        return {nfc(key): property_value(item, source) for key, item in value.items()}
    return value


def inline_value(text: str, source: str) -> Value:
    """Types an inline field's value. Commas make a list only between values that are no plain text."""
    if not (found := _INLINE.fullmatch(text)):
        return nfc(text) or None
    values = [_atom(atom, source) for atom in found.captures("atom")]
    return values if found["listed"] else values[0]


def _atom(text: str, source: str) -> Value:
    if text[0] == '"':
        return unquoted(text)
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    if text[-1].isdigit() and "-" not in text[1:] and text[0] != "#":
        return float(text)
    value = property_value(text, source)
    return normalized(value) if isinstance(value, Duration) else value
