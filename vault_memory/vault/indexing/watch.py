"""Noticing what other programs do. Events are hints only: they are missed, doubled and out of order."""

import logging
import math
import os
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import watchfiles

from vault_memory.model.paths import is_hidden
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.disk.checkout import MARK
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.disk.staging import staged
from vault_memory.vault.indexing.indexer import Indexer
from vault_memory.vault.store.worker import Worker

log = logging.getLogger(__name__)
logging.getLogger("watchfiles").setLevel(logging.WARNING)

_STEP, _HURRIED_STEP = 0.04, 0.001
"""watchfiles wakes once a step to look for events, which is most of what an idle owner costs."""
_TICK_MS = 200
_SECOND_LOOKS = (0.2, 1.0)
"""Files that land in a new folder before it is watched raise no event."""
_RESCAN_SECONDS, _POLL_SECONDS = 30.0, 0.5
_RESCAN_SHARE, _POLL_SHARE = 0.002, 0.05
"""The most of one core that rescans and polling may take."""
_WRITE_GAP = 0.1
MANY_FILES = 2000
"""Up to this many files, comparing them all is about as quick as asking for their events."""
_PATIENCE_FOR_EVENTS, _PATIENCE_FOR_INDEXING = 1.0, 60.0


class _StopQuestion(NamedTuple):
    """watchfiles asks at each step whether to stop. Its first question is the earliest sign that it is listening.

    The step's rest is taken here, where `hurry` can cut it short.
    """

    stopping: threading.Event
    listening: threading.Event
    hurry: threading.Event

    def is_set(self) -> bool:
        if not self.listening.is_set():
            self.listening.set()
        if self.hurry.wait(_STEP):
            time.sleep(_HURRIED_STEP)
        return self.stopping.is_set()


class Watcher:
    def __init__(
        self,
        folder: VaultFolder,
        indexer: Indexer,
        catalog: Catalog,
        reload_settings: Callable[[], bool],
        tidy: Callable[[], None],
    ) -> None:
        """`tidy` is called after each rescan."""
        self._folder, self._indexer, self._reload_settings, self._tidy = folder, indexer, reload_settings, tidy
        self.worker = Worker("watcher", self._watch)
        self.rescanner = Worker("rescans", self._rescan)
        self.last_rescan = time.monotonic()
        self.compared_since = -math.inf
        """When the last rescan that has ended began."""
        self._missed_events = self._wants_rescan = False
        self._catalog, self._probe_folder = catalog, os.path.join(folder.root / MARK.parent, "")
        self._asking, self._hurry, self._heard = threading.Lock(), threading.Event(), threading.Condition()
        self._probes: set[str] = set()
        """The temporary files of our own whose events have come, and with them all earlier ones."""

    @property
    def polling(self) -> bool:
        return self._folder.settings.user.watch.poll or bool(self.worker.failure and self._missed_events)

    @property
    def interval(self) -> float:
        """The seconds between rescans. It grows with the vault, so that their share of a core does not."""
        is_hurried = self.polling or self._wants_rescan
        least, share = (_POLL_SECONDS, _POLL_SHARE) if is_hurried else (_RESCAN_SECONDS, _RESCAN_SHARE)
        return max(least, self._indexer.survey_cost / share)

    def rescan_soon(self) -> None:
        """Has every file compared in the background, no more often than polling would."""
        self._wants_rescan = True

    def catch_up_by_events(self) -> bool:
        """In a large vault, waits until all that has raised an event by now is indexed.

        False if the caller has to compare every file instead. Events come in order, so once that of a temporary file
        of our own has come, no earlier one is still on its way.
        """
        if self.polling or self._indexer.building or self._catalog.last_number <= MANY_FILES:
            return False
        is_heard = False
        with self._asking, suppress(OSError), staged(self._folder.root / MARK, b"") as probe:
            self._hurry.set()
            with self._heard:
                is_heard = self._heard.wait_for(lambda: str(probe) in self._probes, _PATIENCE_FOR_EVENTS)
                self._probes.clear()
            self._hurry.clear()
        return is_heard and self._indexer.catch_up(patience=_PATIENCE_FOR_INDEXING, large="all")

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
                probes = {name for _, name in changes if name.startswith(self._probe_folder) and os.path.lexists(name)}
                due = {path for when, path in later if when <= now or probes} | ({""} if self._missed_events else set())
                later = [item for item in later if item[0] > now] + [(now + _WRITE_GAP, path) for path in emptied]
                self._missed_events = False
                if paths or due:
                    folders = self._indexer.hint(sorted(paths - emptied | due))
                    later += [(now + delay, folder) for folder in folders if folder in paths for delay in _SECOND_LOOKS]
                if probes:
                    with self._heard:
                        self._probes |= probes
                        self._heard.notify_all()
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
            step=0,
            debounce=50,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=_StopQuestion(self.worker.stopping, self._indexer.listening, self._hurry),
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
            began, self._wants_rescan = time.monotonic(), False
            self._indexer.hint([""])
            self.compared_since, self.last_rescan = began, time.monotonic()
            self._tidy()
        return _POLL_SECONDS


def _is_empty_file(path: str) -> bool:
    try:
        status = os.stat(path)
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and not status.st_size
