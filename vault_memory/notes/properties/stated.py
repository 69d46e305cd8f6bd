"""A record's properties as people type them: with names in any case, and one value where a list was meant."""

from collections.abc import Iterator, Mapping
from typing import Any


class Stated(Mapping[str, Any]):
    """A record's properties, by their names in lower case."""

    def __init__(self, properties: Mapping[str, Any] | None = None) -> None:
        self._values = {name.lower(): value for name, value in (properties or {}).items()}

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def texts(self, name: str) -> list[str]:
        """A property's values as written."""
        return _texts(self.get(name))

    def text(self, name: str) -> str:
        """A property's first value as written, or "" if it has none."""
        return next(iter(self.texts(name)), "")


def _texts(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for item in value for text in _texts(item)]
    return [] if value in (None, "") else [str(value)]
