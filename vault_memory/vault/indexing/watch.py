"""Noticing what other programs do. Events are hints only: they are missed, doubled and out of order."""

import logging
import os
import stat
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import watchfiles

from vault_memory.vault.store.worker import Worker

if TYPE_CHECKING:
    from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)
logging.getLogger("watchfiles").setLevel(logging.WARNING)

_STEP_MS, _TICK_MS = 40, 200
"""watchfiles wakes once a step to look for events, which is most of what an idle owner costs."""
_SECOND_LOOKS = (0.2, 1.0)
"""Files that land in a new folder before it is watched raise no event."""
_RESCAN_SECONDS, _POLL_SECONDS = 30.0, 0.5
_RESCAN_SHARE, _POLL_SHARE = 0.002, 0.05
"""Of one core, at most."""
_WRITE_GAP = 0.1


class Watcher:
    def __init__(self, vault: "Vault") -> None:
        self._vault = vault
        self.listening = threading.Event()
        self.worker = Worker("watcher", self._watch)
        self.rescanner = Worker("rescans", self._rescan)
        self.last_rescan = time.monotonic()
        self._missed_events = False

    @property
    def polling(self) -> bool:
        return self._vault.settings.user.watch.poll or bool(self.worker.failure and self._missed_events)

    @property
    def interval(self) -> float:
        """The seconds between rescans. It grows with the vault, so that their share of a core does not."""
        least, share = (_POLL_SECONDS, _POLL_SHARE) if self.polling else (_RESCAN_SECONDS, _RESCAN_SHARE)
        return max(least, self._vault.indexer.survey_cost / share)

    def _watch(self) -> float | None:
        vault = self._vault
        if vault.settings.user.watch.poll:
            self._missed_events = True
            self.listening.set()
            return 1
        later: list[tuple[float, str]] = []
        try:
            inode = vault.root.stat().st_ino
            for changes in self._events():
                self.listening.set()
                now = time.monotonic()
                paths = {path for _, name in changes if (path := self._relative(name)) is not None}
                # A program that saves in place empties the file first, and that is no version of it.
                emptied = {path for path in paths if _is_empty_file(vault.root / path)}
                due = {path for when, path in later if when <= now} | ({""} if self._missed_events else set())
                later = [item for item in later if item[0] > now] + [(now + _WRITE_GAP, path) for path in emptied]
                self._missed_events = False
                if paths or due:
                    folders = vault.indexer.hint(sorted(paths - emptied | due))
                    later += [(now + delay, folder) for folder in folders if folder in paths for delay in _SECOND_LOOKS]
                if vault.root.stat().st_ino != inode or vault.settings.user.watch.poll:
                    break
        finally:
            self._missed_events = True
            self.listening.set()
            self.rescanner.wake()
        return 0

    def _events(self) -> Iterator[set[tuple[Any, str]]]:
        return watchfiles.watch(
            self._vault.root,
            watch_filter=None,
            step=_STEP_MS,
            debounce=50,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=self.worker.stopping,
            ignore_permission_denied=True,
            raise_interrupt=False,
        )

    def _relative(self, name: str) -> str | None:
        path = Path(name)
        if not path.is_relative_to(self._vault.root):
            return None
        parts = path.relative_to(self._vault.root).parts
        return None if any(part.startswith(".") for part in parts) else "/".join(parts)

    def _rescan(self) -> float:
        reloaded = self._vault.reload_settings()
        due = time.monotonic() - self.last_rescan >= self.interval
        if reloaded or (due and not self._vault.indexer.building):
            self._vault.indexer.hint([""])
            self.last_rescan = time.monotonic()
            self._vault.prune_history()
        return _POLL_SECONDS


def _is_empty_file(path: Path) -> bool:
    try:
        status = os.stat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size
