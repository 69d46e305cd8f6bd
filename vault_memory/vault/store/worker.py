"""A background thread that outlives its own failures."""

import logging
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)

_FIRST_RETRY, _LAST_RETRY = 0.5, 60.0


class Worker:
    """Calls `step` again and again. It returns the seconds to rest, or None to rest until woken."""

    def __init__(self, name: str, step: Callable[[], float | None]) -> None:
        self._step = step
        self._woken = threading.Event()
        self.stopping = threading.Event()
        self.failure: str | None = None
        """Why the last step failed, if it did."""
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self, wait: float | None = None) -> bool:
        """Asks the thread to end, waits for that, and returns whether it has."""
        self.stopping.set()
        self.wake()
        if self._thread.is_alive():
            self._thread.join(wait)
        return not self._thread.is_alive()

    def _run(self) -> None:
        retry = _FIRST_RETRY
        while not self.stopping.is_set():
            self._woken.clear()
            try:
                rest = self._step()
            except Exception as error:
                log.exception("%s failed", self._thread.name)
                self.failure = str(error) or type(error).__name__
                self.stopping.wait(retry)
                retry = min(retry * 2, _LAST_RETRY)
                continue
            self.failure, retry = None, _FIRST_RETRY
            if rest != 0 and not self.stopping.is_set():
                self._woken.wait(rest)
