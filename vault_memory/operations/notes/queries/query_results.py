"""What a query answers with: its table and, for a note, the tables of that note's other queries."""

from typing import Any

from vault_memory.model.paths import NotePath
from vault_memory.operations.wire import Result, Shape
from vault_memory.query.run import Row


class QueryRow(Shape):
    path: str | None = None
    line: int | None = None
    group: Any = None
    values: list[Any]

    @classmethod
    def of(cls, row: Row) -> "QueryRow":
        return cls(path=row.path and NotePath(row.path).wire, line=row.line, group=row.group, values=row.values)


class QueryGroup(Shape):
    group: Any = None
    total: int
    summaries: dict[str, Any] | None = None


class OtherQuery(Shape):
    """It has a table or an error."""

    view: str
    """Runs this query alone."""
    line: int
    columns: list[str] | None = None
    rows: list[QueryRow] | None = None
    total: int | None = None
    warnings: list[str] | None = None
    error: str | None = None


class QueryResult(Result):
    columns: list[str]
    rows: list[QueryRow]
    total: int
    summaries: dict[str, Any] | None = None
    """By column, over the rows of all pages."""
    grouped_by: str | None = None
    groups: list[QueryGroup] | None = None
    """Those that have rows on this page."""
    views: list[str] | None = None
    """The names of the base's views, if it has several."""
    line: int | None = None
    """Where this Dataview query is in the note."""
    others: list[OtherQuery] | None = None
    """The note's other Dataview queries."""
    next_offset: int | None = None
