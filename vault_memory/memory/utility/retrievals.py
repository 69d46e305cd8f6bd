"""What was retrieved, and for which session. It is kept in the data folder, so that a recall never dirties git."""

import json
import logging
import time
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from vault_memory.memory.utility.entries import anonymous
from vault_memory.vault.disk.staging import write_whole

log = logging.getLogger(__name__)

_SESSION_SECONDS = 60 * 86_400
_SLACK_BYTES = 2**20


class Retrievals:
    """A file of increments, not synced: a crash may cost a count, but never a vote. Not for several threads at once."""

    def __init__(self, folder: Path) -> None:
        # The format's version is in the name, so that no other release reads or rewrites it.
        self._path = folder / "retrievals-1.jsonl"
        self.unpublished: Counter[str] = Counter()
        self._sessions: dict[str, tuple[float, dict[str, None]]] = {}
        self._compact_at = _SLACK_BYTES
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines():
                with suppress(ValueError, TypeError, AttributeError):
                    self._apply(*json.loads(line))

    def count(self, records: Iterable[str], session: str | None) -> None:
        if counts := dict.fromkeys(records, 1):
            self._add(counts, anonymous(session) if session else "")

    def end_task(self, session: str) -> None:
        """Forgets what a session was given so far. In the file, a session's line with no counts says so."""
        self._add({}, anonymous(session))

    def published(self, counts: Mapping[str, int]) -> None:
        self._add({record: -count for record, count in counts.items() if count}, "")

    def given_to(self, session: str) -> list[str]:
        return list(self._sessions.get(anonymous(session), (0, {}))[1])

    def _apply(self, at: float, session: str, counts: Mapping[str, int]) -> None:
        for record, count in counts.items():
            self.unpublished[record] = max(0, self.unpublished[record] + count)
        if not counts:
            self._sessions.pop(session, None)
        elif session and time.time() - at < _SESSION_SECONDS:
            self._sessions[session] = (at, self._sessions.get(session, (0, {}))[1] | dict.fromkeys(counts))

    def _add(self, counts: Mapping[str, int], session: str) -> None:
        if not (counts or session):
            return
        self._apply(now := round(time.time()), session, counts)
        try:
            with self._path.open("ab") as file:
                file.write(_line(now, session, counts))
                size = file.tell()
            if size > self._compact_at:
                self._compact()
        except OSError as error:
            log.warning("Cannot count retrievals in %s: %s", self._path, error)

    def _compact(self) -> None:
        since = time.time() - _SESSION_SECONDS
        self._sessions = {session: given for session, given in self._sessions.items() if given[0] > since}
        lines = [_line(at, session, dict.fromkeys(records, 0)) for session, (at, records) in self._sessions.items()]
        data = b"".join([*lines, _line(0, "", +self.unpublished)])
        write_whole(self._path, data)
        self._compact_at = 2 * len(data) + _SLACK_BYTES


def _line(at: float, session: str, counts: Mapping[str, int]) -> bytes:
    """Returns a line of the file. It starts with its line break, so that one cut short costs only itself."""
    return b"\n" + json.dumps([at, session, counts], separators=(",", ":")).encode()
