"""Times are Unix seconds inside, and UTC ISO 8601 with `Z` on the wire."""

import re
import time
from datetime import UTC, date, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_AGO = re.compile(r"([0-9]{1,5}) ?([mhdw])")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DAYS = {"today": 0, "yesterday": -1}
_LAST_INSTANT_OF_DAY = 86_399.9999
_FIRST_MS, _LAST_MS = -62_135_596_800_000, 253_402_300_799_999
"""The bounds of the years 1 to 9999, in milliseconds. A file system may hold a time outside them."""


def iso(seconds: float) -> str:
    moment = _EPOCH + timedelta(milliseconds=min(max(round(seconds * 1000), _FIRST_MS), _LAST_MS))
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def to_milliseconds(seconds: float) -> float:
    """Cuts seconds to whole milliseconds, so that a time from a result compares equal when it is sent back."""
    return int(seconds * 1000) / 1000


def parse_moment(text: str, *, end_of_day: bool = False) -> float:
    """Parses what `parse_time` does, and `today`, `yesterday`, or a while ago such as `30m`, `2h`, `7d` or `2w`.

    Those two days are this computer's.
    """
    word = text.strip().lower()
    if ago := _AGO.fullmatch(word):
        return time.time() - int(ago[1]) * _SECONDS[ago[2]]
    if word not in _DAYS:
        return parse_time(text, end_of_day=end_of_day)
    day = datetime.now().astimezone().date() + timedelta(days=_DAYS[word])
    return datetime.combine(day, datetime.max.time() if end_of_day else datetime.min.time()).timestamp()


def parse_time(text: str, *, end_of_day: bool = False) -> float:
    """An ISO 8601 time, UTC unless it names a zone. A bare date is its first instant, or else its last.

    Raises ValueError for anything else.
    """
    moment = datetime.fromisoformat(text)
    try:
        moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError as error:
        raise ValueError(str(error)) from error
    whole_day = end_of_day and len(text) <= len(date.min.isoformat())
    return (moment - _EPOCH).total_seconds() + (_LAST_INSTANT_OF_DAY if whole_day else 0)
