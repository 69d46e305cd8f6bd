"""Keeping what was used last."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

V = TypeVar("V")


class Memo(dict[str, V]):
    """What a quick function gives for each word, at half the cost of `lru_cache`. When it is full, it starts again."""

    def __init__(self, work: Callable[[str], V], capacity: int) -> None:
        self._work, self._capacity = work, capacity

    def __missing__(self, word: str) -> V:
        if len(self) >= self._capacity:
            self.clear()
        value = self[word] = self._work(word)
        return value


class Cache(Generic[V]):
    """The most recently used values, up to a total size. Not for two threads at once."""

    def __init__(self, capacity: int, size: Callable[[V], int]) -> None:
        self.capacity, self._size, self._held = capacity, size, 0
        self._values: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        """Each value with its size."""

    def peek(self, key: Hashable) -> V | None:
        if (held := self._values.get(key)) is None:
            return None
        self._values.move_to_end(key)
        return held[0]

    def put(self, key: Hashable, value: V) -> V:
        if (replaced := self._values.pop(key, None)) is not None:
            self._held -= replaced[1]
        self._values[key] = (value, size := self._size(value))
        self._held += size
        while self._held > self.capacity and len(self._values) > 1:
            self._held -= self._values.popitem(last=False)[1][1]
        return value

    def clear(self) -> None:
        self._values.clear()
        self._held = 0
