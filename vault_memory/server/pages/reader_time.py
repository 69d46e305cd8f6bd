"""Days and times as the reader's own clock has them."""

from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from zoneinfo import ZoneInfo

from flask import request

from vault_memory.model.times import iso


def reader_zone() -> tzinfo | None:
    """Returns the time zone that the browser has put in a cookie. None stands for that of the server's computer."""
    with suppress(KeyError, ValueError, OSError):
        return ZoneInfo(request.cookies["zone"][:64])
    return None


def on_readers_clock(moment: str) -> datetime:
    """Returns a moment in the reader's zone, or as it is given if it is too near the year 1 or 9999 for that."""
    with suppress(ValueError, OverflowError, OSError):
        return datetime.fromisoformat(moment).astimezone(reader_zone())
    return datetime.fromisoformat(moment)


def readers_day(moment: str) -> str:
    """Words the reader's day of a moment, such as `Friday, 2 May 2031`."""
    day = on_readers_clock(moment)
    return f"{day:%A}, {day.day} {day:%B %Y}"


def as_moment(typed: str | None, *, end_of_day: bool = False) -> str | None:
    """Turns a date or a time with no zone, which are the reader's, into UTC. Other text is left to the operation."""
    typed = (typed or "").strip()
    with suppress(ValueError, OverflowError, OSError):
        named = {"today": 0, "yesterday": 1}.get(typed.lower())
        if named is not None:
            typed = date.fromordinal(datetime.now().astimezone(reader_zone()).toordinal() - named).isoformat()
        moment = datetime.fromisoformat(typed)
        if end_of_day and len(typed) <= len(date.min.isoformat()):
            moment = datetime.combine(moment, time(23, 59, 59, 999_000))
        return iso((moment if moment.tzinfo else moment.replace(tzinfo=reader_zone())).timestamp())
    return typed or None
