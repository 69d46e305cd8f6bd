"""Running Flask's waiting requests one after another in one thread, which goes straight from each to the next.

To return to the event loop after each request would put two changes of thread between any two of them. Under a crowd,
the loop instead collects the finished answers every few milliseconds. The last answer is handed over at once.
"""

import asyncio
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any, TypeVar

_COLLECT_SECONDS = 0.01
_LOOKS_A_TURN = 3
"""A turn is counted in the event loop's looks, which come late when the processor or the interpreter is crowded.

By the clock, every request would then outlast its turn, and each further thread would slow the rest down more.
"""
T = TypeVar("T")


class Relay:
    def __init__(self, pool: Executor) -> None:
        self._pool, self._lock = pool, threading.Lock()
        self._waiting: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._finished: deque[tuple[asyncio.Future[Any], Callable[[], None]]] = deque()
        self._baton: object | None = None
        """The thread that was given this object is the one that may take the next request."""
        self._looks, self._is_watched = 0, False

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Work that outlasts its turn goes on, while another thread takes over those that wait."""
        loop = asyncio.get_running_loop()
        with self._lock:
            self._waiting.append((work, result := loop.create_future()))
            if self._baton is None:
                self._pass_baton(loop)
            elif not self._is_watched:
                self._is_watched = True
                loop.call_later(_COLLECT_SECONDS, self._watch, loop)
        return result

    def _pass_baton(self, loop: asyncio.AbstractEventLoop) -> None:
        self._baton, self._looks = object(), 0
        self._pool.submit(self._work_through, self._baton, loop)

    def _watch(self, loop: asyncio.AbstractEventLoop) -> None:
        with self._lock:
            self._is_watched = bool(self._waiting)
            if self._waiting:
                loop.call_later(_COLLECT_SECONDS, self._watch, loop)
                self._looks += 1
                if self._looks >= _LOOKS_A_TURN:
                    self._pass_baton(loop)
        self._collect()

    def _work_through(self, baton: object, loop: asyncio.AbstractEventLoop) -> None:
        while True:
            with self._lock:
                if self._baton is not baton:
                    break
                if not self._waiting:
                    self._baton = None
                    break
                (work, result), self._looks = self._waiting.popleft(), 0
            if not result.cancelled():
                try:
                    self._finished.append((result, partial(result.set_result, work())))
                except Exception as error:
                    self._finished.append((result, partial(result.set_exception, error)))
        loop.call_soon_threadsafe(self._collect)

    def _collect(self) -> None:
        while self._finished:
            result, settle = self._finished.popleft()
            if not result.cancelled():
                settle()
