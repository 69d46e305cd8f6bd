"""One run of a query: what it is given, and the table that it gives back."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from vault_memory.model.text import counted
from vault_memory.query.files import File, Files
from vault_memory.query.layout import Cell, Layout
from vault_memory.query.limits import Budget
from vault_memory.query.values.dates import Date
from vault_memory.query.values.kinds import Value

T = TypeVar("T")
_WARNINGS = 10


@dataclass
class Run:
    files: Files
    this: File | None = None
    """The file that `this` means."""
    offset: int = 0
    limit: int | None = None
    now: Date = field(default_factory=lambda: Date.at(time.time()))
    budget: Budget = field(default_factory=Budget)
    is_drawn: bool = False
    """Whether a page will draw the table, which then has a layout, and cells in place of JSON values."""
    sort_column: int | None = None
    """The column by which the reader has the rows reordered, after the query has chosen them."""
    descending: bool = False
    _failures: dict[str, tuple[str, str | None, int]] = field(default_factory=dict)
    _advice: dict[str, None] = field(default_factory=dict)

    def page(self, rows: Sequence[T]) -> Sequence[T]:
        """Returns the rows that the caller asked for, whose cells are the only ones that need working out."""
        return rows[self.offset :][: self.limit]

    def chosen(self, columns: Sequence[T]) -> T | None:
        """Returns the column that the reader sorts by, if the table has it."""
        return None if self.sort_column is None or self.sort_column >= len(columns) else columns[self.sort_column]

    def warn(self, label: str, reason: str, path: str | None = None) -> Value:
        """Notes that the expression called `label` failed for a row, and returns the null that takes its place."""
        reason, path, count = self._failures.get(label, (reason, path, 0))
        self._failures[label] = reason, path, count + 1
        return None

    def advise(self, sentence: str) -> None:
        """Notes something that is amiss in the query, whatever the rows hold."""
        self._advice[sentence] = None

    @property
    def warnings(self) -> list[str]:
        """The advice, and one sentence for each expression that failed, with its first failure."""
        sentences = list(self._advice)
        for label, (reason, path, count) in self._failures.items():
            place = f" for {path}" if path else ""
            others = f" and {counted(count - 1, 'other row')}" if count > 1 else ""
            sentences.append(f"{label[:120]} failed{place}{others}: {reason[:200]}.")
        return sentences[:_WARNINGS]


@dataclass(frozen=True, slots=True)
class Row:
    """`values` and `group` are in their JSON form. `path` is None for a row that stands for no one file."""

    path: str | None
    values: list[Any]
    line: int | None = None
    group: Any = None
    cover: Cell = None
    """The image of the row's card, in a view of cards."""


@dataclass(frozen=True, slots=True)
class Group:
    """A group that has rows on the page. `total` and `summaries` take in all its rows."""

    value: Any
    total: int
    summaries: dict[str, Any]
    shown: int
    """How many of the group's rows are on the page."""


@dataclass(frozen=True)
class Table:
    """One page of a result. `total` counts the rows of all pages, and `summaries` are by column."""

    columns: list[str]
    rows: list[Row]
    total: int
    summaries: dict[str, Any] = field(default_factory=dict)
    grouped_by: str | None = None
    """The name of what the rows' `group` holds, if they are grouped."""
    groups: list[Group] = field(default_factory=list)
    layout: Layout | None = None
