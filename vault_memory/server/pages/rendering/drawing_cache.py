"""What has been drawn lately. It is kept in memory alone, so that nothing of an erased note stays on the disk."""

import hashlib
import json
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from cachetools import LRUCache, TTLCache
from flask import g

from vault_memory.errors import InvalidArgument

_CHARACTERS = 30_000_000
_REASONS, _REASON_SECONDS = 1000, 120
"""A failure is soon forgotten, since a busy machine may have caused it."""
T = TypeVar("T")
_Key = tuple[str | None, str]


def drawing_key(source: object) -> str:
    return hashlib.sha256(json.dumps(source).encode()).hexdigest()


class DrawingCache(Generic[T]):
    """Recent drawings and failures. Each token has entries of its own, so that none learns what another has read."""

    def __init__(self, size_of: Callable[[T], int]) -> None:
        self._lock = threading.Lock()
        self._kept: LRUCache[_Key, T] = LRUCache(_CHARACTERS, lambda entry: min(_CHARACTERS, size_of(entry)))
        self._reasons: TTLCache[_Key, str] = TTLCache(_REASONS, _REASON_SECONDS)

    def get(self, key: str) -> T | None:
        """Returns a drawing if it is still kept, or raises again the InvalidArgument that drawing it raised."""
        with self._lock:
            if reason := self._reasons.get((g.caller.token, key)):
                raise InvalidArgument(reason)
            return self._kept.get((g.caller.token, key))

    def get_or_draw(self, key: str, draw: Callable[[], T]) -> T:
        if (found := self.get(key)) is not None:
            return found
        try:
            drawn = draw()
        except InvalidArgument as error:
            with self._lock:
                self._reasons[g.caller.token, key] = error.message
            raise
        with self._lock:
            self._kept[g.caller.token, key] = drawn
        return drawn
