"""What a reader must remember from one line to a later one."""

from typing import Generic, TypeVar

T = TypeVar("T")
_MOST, _MOST_CHARACTERS = 1000, 8 * 2**20
_KEY_CHARACTERS = 200


class Pending(Generic[T]):
    """A map that forgets its oldest entries, so that calls which are never answered cannot fill the memory."""

    def __init__(self) -> None:
        self._held: dict[str, tuple[T, int]] = {}
        self._size = 0

    def put(self, key: str, value: T, size: int = 0) -> None:
        self.take(key)
        self._held[key[:_KEY_CHARACTERS]] = (value, size)
        self._size += size
        while len(self._held) > _MOST or self._size > _MOST_CHARACTERS:
            self.take(next(iter(self._held)))

    def take(self, key: str) -> T | None:
        if (found := self._held.pop(key[:_KEY_CHARACTERS], None)) is None:
            return None
        self._size -= found[1]
        return found[0]
