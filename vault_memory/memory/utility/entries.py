"""A line of a feedback log. It names records, and never holds a query or any of a note's text."""

import hashlib
import json
from typing import Any, NamedTuple

from vault_memory.model.times import iso, parse_time

FORMAT = 1
_VERDICTS = {
    "vote": ("helpful", "unhelpful"),
    "outcome": ("success", "partial", "failure", "unknown"),
    "propagate": ("",),
    "move": ("",),
}
_MOST_RETRIEVALS = 2**31


class NewerFormat(ValueError):
    """A later release wrote the line."""


class LogEntry(NamedTuple):
    """One event in a feedback log. Entries sort into the order in which they count."""

    at: float
    id: str
    """An event about both shared and private records is a line in each log, under one id."""
    event: str
    """`vote`, `outcome`, `propagate`, or the `move` of a note that is named by its path."""
    verdict: str = ""
    task: str = ""
    """An outcome's episode or a vote's session, on which the last verdict stands; or the path that a note left."""
    records: tuple[tuple[str, int], ...] = ()
    """The id of each record, with its retrievals that no earlier line has published."""

    def to_line(self) -> bytes:
        fields = {"format": FORMAT, **self._asdict(), "at": iso(self.at), "records": dict(self.records)}
        given = {name: value for name, value in fields.items() if value}
        return json.dumps(given, ensure_ascii=False, separators=(",", ":")).encode() + b"\n"


def parse_entry(line: bytes) -> LogEntry:
    """Parses a line, or raises ValueError unless it is whole and sound. Unknown fields are passed over."""
    try:
        fields = json.loads(line)
        if fields["format"] > FORMAT:
            raise NewerFormat
        texts = [fields["id"], fields["event"], fields.get("verdict", ""), fields.get("task", "")]
        records = tuple(sorted(fields.get("records", {}).items()))
        entry = LogEntry(parse_time(fields["at"]), *texts, records=records)  # type: ignore[misc]
        if all(isinstance(text, str) for text in texts) and _is_sound(entry):
            return entry
    except (AttributeError, KeyError, RecursionError, TypeError) as error:
        raise ValueError("not an entry") from error
    raise ValueError("not an entry")


def _is_sound(entry: LogEntry) -> bool:
    is_whole = {"outcome": entry.task, "move": entry.task and len(entry.records) == 1}.get(entry.event, True)
    return entry.verdict in _VERDICTS[entry.event] and bool(is_whole) and all(_is_count(n) for _, n in entry.records)


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < _MOST_RETRIEVALS


def anonymous(task: str) -> str:
    """Returns a name that stands for a session or a private episode in a log that others read."""
    return "task:" + hashlib.sha256(task.encode()).hexdigest()[:16]
