"""What the catalog and the indexes must know of a memory's note."""

import hashlib
import re
from collections.abc import Mapping
from typing import Any

from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless, nfc
from vault_memory.model.times import parse_time

TYPE = "memory"
TEXT = "text"
"""The facet that holds `text_key` of a memory's text."""
NAME_END = 8
"""How much of its id ends the name of a memory that we write."""
PRIVATE_SCOPES = ("user", "agent", "session")
TIMES = ("created", "valid_from", "valid_to", "event_time")
SHARES = ("importance", "confidence")
UNSEARCHED = frozenset(
    (
        *("type", "id", "category", "subtype", "role", "scope", "sensitivity", "severity", "branch", "agent"),
        *("session", "source_episode", "supersedes", "invalidates", *TIMES, *SHARES),
    )
)
"""Nearly every memory has the same words in these, or they quote what no longer holds."""

_OUR_NAME = re.compile(rf"-[0-9A-HJKMNP-TV-Z]{{{NAME_END}}}\Z")


def is_memory(note_type: str) -> bool:
    return caseless(note_type) == TYPE


def is_untitled(note_type: str, title: str, path: NotePath) -> bool:
    """Its name only repeats the first words that it once had."""
    return is_memory(note_type) and title == path.name and _OUR_NAME.search(title) is not None


def text_key(text: str) -> str:
    """Equal for texts that differ only in spacing. Case counts: `-r` is not `-R`."""
    return hashlib.sha256(" ".join(nfc(text).split()).encode()).hexdigest()[:32]


def time_in(value: object, *, end_of_day: bool = False) -> float | None:
    """To the millisecond, so that a day ends where the next begins."""
    try:
        return round(parse_time(str(value).strip().upper(), end_of_day=end_of_day), 3)
    except ValueError:
        return None


def share_in(value: object) -> float | None:
    """A number from 0 to 1, which may be typed as `0,8` or `80%`."""
    text = str(value).strip().replace(",", ".")
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None


def memory_problem(properties: Mapping[str, Any]) -> str | None:
    """Names the first date or number that cannot be read, and so has no effect."""
    for key, value in properties.items():
        name = key.lower()
        if value in (None, ""):
            continue
        if name in TIMES and time_in(value) is None:
            return f"The memory's {name} is no date, so it is ignored. Write it as 2031-05-04 or 2031-05-04T09:15Z."
        if name in SHARES and share_in(value) is None:
            return f"The memory's {name} is no number from 0 to 1, so it is ignored. Write it as 0.8, for instance."
    return None
