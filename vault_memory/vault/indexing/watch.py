"""Noticing what other programs do. Events are hints only: they are missed, doubled and out of order."""

import logging
import os
import stat
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import watchfiles

from vault_memory.model.paths import is_hidden
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.indexing.indexer import Indexer
from vault_memory.vault.store.worker import Worker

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


class _StopQuestion(NamedTuple):
    """watchfiles asks at each step whether to stop. Its first question is the earliest sign that it is listening."""

    stopping: threading.Event
    listening: threading.Event

    def is_set(self) -> bool:
        if not self.listening.is_set():
            self.listening.set()
        return self.stopping.is_set()


class Watcher:
    def __init__(
        self, folder: VaultFolder, indexer: Indexer, reload_settings: Callable[[], bool], tidy: Callable[[], None]
    ) -> None:
        """`tidy` is called after each rescan."""
        self._folder, self._indexer, self._reload_settings, self._tidy = folder, indexer, reload_settings, tidy
        self.worker = Worker("watcher", self._watch)
        self.rescanner = Worker("rescans", self._rescan)
        self.last_rescan = time.monotonic()
        self._missed_events = False

    @property
    def polling(self) -> bool:
        return self._folder.settings.user.watch.poll or bool(self.worker.failure and self._missed_events)

    @property
    def interval(self) -> float:
        """The seconds between rescans. It grows with the vault, so that their share of a core does not."""
        least, share = (_POLL_SECONDS, _POLL_SHARE) if self.polling else (_RESCAN_SECONDS, _RESCAN_SHARE)
        return max(least, self._indexer.survey_cost / share)

    def _watch(self) -> float | None:
        root = self._folder.root
        if self._folder.settings.user.watch.poll:
            self._missed_events = True
            self._indexer.listening.set()
            return 1
        later: list[tuple[float, str]] = []
        try:
            watched = root.stat()
            for changes in self._events():
                now = time.monotonic()
                paths = {path for _, name in changes if (path := self._relative(name)) is not None}
                # A program that saves in place empties the file first, and that is no version of it.
                emptied = {path for path in paths if _is_empty_file(f"{root}/{path}")}
                due = {path for when, path in later if when <= now} | ({""} if self._missed_events else set())
                later = [item for item in later if item[0] > now] + [(now + _WRITE_GAP, path) for path in emptied]
                self._missed_events = False
                if paths or due:
                    folders = self._indexer.hint(sorted(paths - emptied | due))
                    later += [(now + delay, folder) for folder in folders if folder in paths for delay in _SECOND_LOOKS]
                if not os.path.samestat(root.stat(), watched) or self._folder.settings.user.watch.poll:
                    break
        finally:
            self._missed_events = True
            self._indexer.listening.set()
            self.rescanner.wake()
        return 0

    def _events(self) -> Iterator[set[tuple[Any, str]]]:
        return watchfiles.watch(
            self._folder.root,
            watch_filter=None,
            step=_STEP_MS,
            debounce=50,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=_StopQuestion(self.worker.stopping, self._indexer.listening),
            ignore_permission_denied=True,
            raise_interrupt=False,
        )

    def _relative(self, name: str) -> str | None:
        """None for what is hidden or outside. Each of our own saves comes here several times, so it uses no `Path`."""
        root, name = os.path.join(self._folder.root, ""), name + os.sep
        path = name[len(root) : -1].replace(os.sep, "/")
        return path if name.startswith(root) and not is_hidden(path) else None

    def _rescan(self) -> float:
        reloaded = self._reload_settings()
        due = time.monotonic() - self.last_rescan >= self.interval
        if reloaded or (due and not self._indexer.building):
            self._indexer.hint([""])
            self.last_rescan = time.monotonic()
            self._tidy()
        return _POLL_SECONDS


def _is_empty_file(path: str) -> bool:
    try:
        status = os.stat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size
