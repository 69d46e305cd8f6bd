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
ID_END = "id_end"
"""The facet that holds that much of its id, by which a link still finds it once it is renamed."""
COPY = "conflict_copy"
"""The facet of a memory that is a conflict copy."""
EXPORT = "export"
"""The facet of a note that is an export of memories."""
SUPERSEDED, VERSION_OF = "superseded", "version_of"
"""The properties that an update leaves in the old memory and in the new one."""
SHAREABLE = {"scope": ("repo", "global"), "sensitivity": ("public", "internal", "client")}
_KEPT = {"scope": ("user", "agent", "session"), "sensitivity": ("secret",)}
TIMES = ("created", "valid_from", "valid_to", "event_time")
SHARES = ("importance", "confidence")
UNSEARCHED = frozenset(
    (
        *("type", "id", "category", "subtype", "role", "scope", "sensitivity", "severity", "branch", "agent"),
        *("project", "repository", "always"),
        *("session", "source_episode", "supersedes", "invalidates", SUPERSEDED, VERSION_OF, *TIMES, *SHARES),
    )
)
"""These properties are not searched: nearly every memory has the same words there, or they quote what is retired."""
PRIVATE_EXPORT = re.compile(r"\W*format\W+vault-memory\W+version\W+\d+\W+private\W+true")
"""How an export starts that holds private memories."""

_EXPORTED = re.compile(r'^<!-- memory [0-9a-f]{8} \{"path": |\A\W*format\W+vault-memory\W+version\W+\d', re.MULTILINE)
_OUR_NAME = re.compile(rf"-[0-9A-HJKMNP-TV-Z]{{{NAME_END}}}\Z", re.IGNORECASE)


def is_memory(note_type: str) -> bool:
    return caseless(note_type) == TYPE


def is_export(body: str) -> bool:
    """Whether it holds memories as `export` wrote them, in either format."""
    return "memory" in body and _EXPORTED.search(body) is not None


def is_untitled(note_type: str, title: str, path: NotePath) -> bool:
    """Whether a memory has no title but its name, which only repeats the first words that it once had."""
    return is_memory(note_type) and title == path.name and title[-NAME_END:] == id_end_in(title).upper()


def id_end_in(name: str) -> str:
    """Gives the end of a memory's id from its name, caseless. It is empty if the name is not shaped like ours."""
    return caseless(name[-NAME_END:]) if _OUR_NAME.search(name) else ""


def private_marking(properties: Mapping[str, Any]) -> str | None:
    """What keeps a memory from the team. A value that is not known does, since it may mean just that."""
    for key, value in properties.items():
        if (name := key.lower()) in SHAREABLE and (word := _word(value)) and word not in SHAREABLE[name]:
            return f"{name}: {word[:40]}"
    return None


def _word(value: Any) -> str:
    """Gives a property's value as caseless text, though Obsidian may have made it a list."""
    return ", ".join(map(_word, value)) if isinstance(value, list) else caseless(str(value or "")).strip()


def text_key(text: str) -> str:
    """Gives a hash that is equal for texts that differ only in spacing. Case counts: `-r` is not `-R`."""
    return hashlib.sha256(" ".join(nfc(text).split()).encode()).hexdigest()[:32]


def time_in(value: object, *, end_of_day: bool = False) -> float | None:
    """Parses a time to the millisecond, so that a day ends where the next begins. None if it is no time."""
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
    """Names each value that cannot be read, and what comes of that."""
    faults = (_fault(key.lower(), value) for key, value in properties.items() if value not in (None, "", []))
    return " ".join(filter(None, faults)) or None


def _fault(name: str, value: Any) -> str | None:
    if name in TIMES and time_in(value) is None:
        return f"The memory's {name} is no date, so it is ignored. Write it as 2031-05-04 or 2031-05-04T09:15Z."
    if name in SHARES and share_in(value) is None:
        return f"The memory's {name} is no number from 0 to 1, so it is ignored. Write it as 0.8, for instance."
    if name in SHAREABLE and _word(value) not in (known := SHAREABLE[name] + _KEPT[name]):
        return f"The memory's {name} is not known, so it is not shared. Choose from {', '.join(known)}."
    return None
