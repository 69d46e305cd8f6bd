"""Runs a Dataview query: takes the rows of its source through its steps, and makes a table of what is left."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

from vault_memory.errors import InvalidQuery
from vault_memory.query import limits, tree
from vault_memory.query.dataview.dialect import DataviewDialect
from vault_memory.query.dataview.drawing import drawn_cell, layout_of
from vault_memory.query.dataview.pages.fields import Row
from vault_memory.query.dataview.pages.items import tasks_of
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.dataview.pages.rows import Flattened, Group, Task
from vault_memory.query.dataview.query import Named, Query, SortKey, Step
from vault_memory.query.dataview.rules.ordering import order_key, type_of
from vault_memory.query.dataview.rules.wording import json_of, link_label
from vault_memory.query.dataview.sources import notes_from
from vault_memory.query.evaluator import Evaluator
from vault_memory.query.run import Group as ResultGroup
from vault_memory.query.run import Row as ResultRow
from vault_memory.query.run import Run, Table
from vault_memory.query.values.kinds import Value, is_number
from vault_memory.query.values.numbers import integer

_OF_TASKS = Named(tree.Name("text"), "text"), Named(tree.Name("status"), "status")
_OF_DRAWN_TASKS = tuple(Named(tree.Name(name), name) for name in ("text", "status", "children", "visual"))


def run_query(query: Query, run: Run) -> Table:
    """Returns the page of the result that `run` asks for."""
    if len(query.steps) > limits.NESTING:
        raise limits.too_deep()
    try:
        return _Engine(run).table(query)
    except RecursionError:
        raise limits.too_deep() from None


class _Engine:
    def __init__(self, run: Run) -> None:
        self._run, self._pages = run, Pages(run)
        self._evaluator = Evaluator(DataviewDialect(self._pages), run)
        self._json = partial(drawn_cell if run.is_drawn else json_of, self._pages)

    def table(self, query: Query) -> Table:
        table = self._table(query)
        return replace(table, layout=layout_of(self._pages, query, table.columns)) if self._run.is_drawn else table

    def _table(self, query: Query) -> Table:
        if query.kind == "inline":
            [column] = query.columns
            row = ResultRow(self._pages.origin or None, [self._json(self._cell(column)({}))])
            return Table([column.name], list(self._run.page([row])), 1)
        rows = self._first_rows(query)
        for step in query.steps:
            rows = self._after(step, rows)
        groups = [step.keys[0].by.name for step in query.steps if step.command == "GROUP BY"]
        if query.kind == "TASK":
            return self._tasks(rows, groups)
        if query.kind == "CALENDAR":
            rows = self._dated(rows, query.columns[0])
        cells = list(map(self._cell, query.columns))
        if by := self._run.chosen([attrgetter("label")] * query.shows_id + cells):
            rows = self._reordered(rows, by)
        page = [self._shown(row, cells, [row.label] if groups else [], query.shows_id) for row in self._run.page(rows)]
        names = [groups[-1] if groups else "File"] * query.shows_id + [column.name for column in query.columns]
        return Table(names, page, len(rows))

    def _cell(self, named: Named) -> Callable[[Any], Value]:
        return self._evaluator.cell(named.expression, named.name)

    def _first_rows(self, query: Query) -> list[Row]:
        notes = map(self._pages.page, notes_from(self._pages, query.source))
        if query.kind != "TASK":
            return list(notes)
        tasks: list[Row] = []
        for note in notes:
            self._run.budget.check_time()
            tasks += (Task(item, note) for item in note.file.derived(tasks_of))
            limits.require_rows(len(tasks))
        return tasks

    def _after(self, step: Step, rows: list[Row]) -> list[Row]:
        named = step.keys[0].by
        match step.command:
            case "WHERE":
                return list(filter(self._cell(named._replace(expression=tree.Logical("and", named[:1]))), rows))
            case "SORT":
                return self._sorted(rows, step.keys)
            case "GROUP BY":
                return self._grouped(rows, named)
            case "FLATTEN":
                return self._flattened(rows, named)
        if not is_number(count := self._cell(named)({})):
            raise InvalidQuery(f"LIMIT takes a number, and {named.name[:80]} is of the type {type_of(count)}.")
        return rows[: integer(count)]

    def _sorted(self, rows: list[Row], keys: Sequence[SortKey]) -> list[Row]:
        for by, descending in reversed(keys):
            cell = self._cell(by)
            order = [order_key(self._pages, cell(row)) for row in rows]
            places = self._run.budget.sorted(range(len(rows)), order.__getitem__, descending=descending)
            rows = [rows[place] for place in places]
        return rows

    def _reordered(self, rows: list[Row], cell: Callable[[Row], Value]) -> list[Row]:
        """Sorts for the reader, to whom links go by their labels, and empty cells belong last either way."""
        keyed, empty = [], []
        for row in rows:
            if (value := cell(row)) is None:
                empty.append(row)
            else:
                shown = link_label(self._pages, value) if type_of(value) == "link" else value
                keyed.append((order_key(self._pages, shown), row))
        keyed = self._run.budget.sorted(keyed, itemgetter(0), descending=self._run.descending)
        return [row for _, row in keyed] + empty

    def _grouped(self, rows: list[Row], by: Named) -> list[Row]:
        cell = self._cell(by)
        groups: dict[tuple[Any, ...], tuple[Value, list[Row]]] = {}
        for row in rows:
            key = cell(row)
            groups.setdefault(order_key(self._pages, key), (key, []))[1].append(row)
        ordered = self._run.budget.sorted(groups.items(), itemgetter(0))
        return [Group(by.name, *group) for _, group in self._run.budget.timed(ordered)]

    def _flattened(self, rows: list[Row], named: Named) -> list[Row]:
        """Makes a row for each item of a list, and none for an empty one. The rows are counted before any is made."""
        cell, lists, count = self._cell(named), [], 0
        for row in rows:
            lists.append(values := value if type(value := cell(row)) is list else (value,))
            limits.require_rows(count := count + len(values))
        self._run.budget.hold(count * limits.ITEM_SIZE)
        pairs = self._run.budget.timed(zip(rows, lists, strict=True))
        return [Flattened(row, named.name, value) for row, values in pairs for value in values]

    def _dated(self, rows: list[Row], named: Named) -> list[Row]:
        cell, dated = self._cell(named), []
        for row in rows:
            if (kind := type_of(cell(row))) == "date":
                dated.append(row)
            elif kind != "null":
                self._run.warn(named.name, f"a calendar takes a date, and this is of the type {kind}", row.path)
        return dated

    def _tasks(self, rows: list[Row], groups: list[str]) -> Table:
        """Makes the table of a `TASK` query. Each task is a row, also where the steps have put it in a group."""
        tasks: list[tuple[Row, list[Value]]] = []
        for task in self._ungrouped(rows, []):
            tasks.append(task)
            limits.require_rows(len(tasks))
        columns = _OF_DRAWN_TASKS if self._run.is_drawn else _OF_TASKS
        cells = list(map(self._cell, columns))
        page = [self._shown(task, cells, keys, shows_id=True) for task, keys in self._run.page(tasks)]
        names = ["File", *(column.name for column in columns)]
        if not groups:
            return Table(names, page, len(tasks))
        # The tasks of one group share one list of keys.
        sizes = Counter(id(keys) for _, keys in tasks)
        shown = {id(keys): row.group for (_, keys), row in zip(self._run.page(tasks), page, strict=True)}
        on_page = Counter(id(keys) for _, keys in self._run.page(tasks))
        counts = [ResultGroup(group, sizes[which], {}, on_page[which]) for which, group in shown.items()]
        return Table(names, page, len(tasks), grouped_by=", ".join(reversed(groups)), groups=counts)

    def _ungrouped(self, rows: Value, keys: list[Value]) -> Iterator[tuple[Row, list[Value]]]:
        self._run.budget.check_time()
        for row in rows if type(rows) is list else [rows]:
            if isinstance(row, Row) and row.path is None:
                yield from self._ungrouped(row.get("rows"), [*keys, row.label])
            elif isinstance(row, Row):
                yield row, keys

    def _shown(self, row: Row, cells: list[Callable[[Row], Value]], keys: list[Value], shows_id: bool) -> ResultRow:
        """Makes a result's row. `keys` are those of the groups that the row is in or stands for, outermost first."""
        values = [self._json(value) for value in ([row.label] * shows_id + [cell(row) for cell in cells])]
        group = self._json(keys if len(keys) > 1 else keys[0]) if keys else None
        return ResultRow(row.path, values, row.line, group)
