"""The base of the objects that work out their fields only when a query reads them."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from vault_memory.query.values.kinds import Value

MISSING: Any = object()


class Fields(Mapping[str, Value]):
    __slots__ = ()

    @abstractmethod
    def get(self, name: str, default: Value = None) -> Value: ...

    @abstractmethod
    def names(self) -> Iterable[str]:
        """Returns the names to show, each once. Some may have no value, and `get` may know others."""

    @property
    @abstractmethod
    def identity(self) -> list[Value]:
        """The values that it is compared by, which are far fewer than its fields."""

    def __getitem__(self, name: str) -> Value:
        if (value := self.get(name, MISSING)) is MISSING:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        return (name for name in self.names() if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return True


class Row(Fields):
    """A row that the steps of a query pass on: a note, a task or a group."""

    __slots__ = ()
    path: str | None
    """The file that it stands for, which a group does not."""
    line: int | None = None

    @property
    @abstractmethod
    def label(self) -> Value:
        """The value of its first column: a link to its file, or a group's key."""


def squashed(fields: Mapping[str, list[Value]]) -> dict[str, Value]:
    """A field that is given once is its value, and one that is repeated is a list."""
    return {name: values[0] if len(values) == 1 else values for name, values in fields.items()}
