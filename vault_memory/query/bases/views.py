"""Running one view of a base: filter, sort, limit, group and sum up, in that order."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import partial
from itertools import chain, filterfalse
from operator import methodcaller
from typing import Any

from vault_memory.query import limits, tree
from vault_memory.query.bases.definition import Base, Property, View
from vault_memory.query.bases.dialect import BasesDialect
from vault_memory.query.bases.drawing import FILE_NAME, drawn_cell, drawn_title, layout_of
from vault_memory.query.bases.operators import identity
from vault_memory.query.bases.ordering import sorted_by
from vault_memory.query.bases.properties import file_name
from vault_memory.query.bases.summaries import DEFAULT_SUMMARIES, summary_named
from vault_memory.query.bases.wording import is_truthy, to_cell
from vault_memory.query.files import File, wikilink_in
from vault_memory.query.run import Group, Row, Run, Table
from vault_memory.query.values.kinds import Value
from vault_memory.query.values.texts import collation_key


def run_view(base: Base, name: str | None, run: Run) -> Table:
    """Runs the view of this name, or else the first."""
    try:
        return _Running(base, base.view(name), run).table()
    except RecursionError:
        raise limits.too_deep() from None


def _name_order(file: File) -> str:
    return collation_key(file_name(file), numeric=True)


class _Running:
    def __init__(self, base: Base, view: View, run: Run) -> None:
        """Compiles all that the view uses, so that a mistake is reported before any work is done."""
        self._base, self._view, self._run = base, view, run
        self._cell = BasesDialect(base, run).evaluator.cell
        self._filters = [self._cell(test, label) for label, test in view.filters]
        has_covers = run.is_drawn and view.options.get("type") == "cards" and view.options.get("image")
        self._cover = Property(view.options["image"]) if has_covers else None
        used = [*view.columns, *view.sort, *view.summaries, *filter(None, [view.group_by, self._cover])]
        self._columns = {
            one.expression: (self._cell(base.value_of(one), one.written), dict[File, Value]()) for one in used
        }
        self._summaries = {column: summary_named(base, name) for column, name in view.summaries.items()}
        for column, summary in self._summaries.items():
            if summary is None:
                known = ", ".join([*DEFAULT_SUMMARIES, *base.summaries])
                run.advise(f"There is no summary {view.summaries[column][:80]}. Use one of {known[:400]}.")
        for key in base.stray_keys:
            run.advise(f"{key} is ignored at the top of a base. The keys there are filters, formulas and views.")

    def _values(self, column: Property, rows: Sequence[File]) -> list[Value]:
        """Returns a column's values. Each is worked out only once, so that a row that fails is counted once."""
        evaluate, known = self._columns[column.expression]
        fresh = list(filterfalse(known.__contains__, rows))
        self._run.budget.hold(len(fresh) * limits.ITEM_SIZE)
        known.update(zip(fresh, map(evaluate, fresh), strict=True))
        return list(map(known.__getitem__, rows))

    def _json(self, value: Value) -> Any:
        self._run.budget.check_time()
        return drawn_cell(self._run, value) if self._run.is_drawn else to_cell(self._run, value)

    def _cells(self, column: Property, rows: Sequence[File]) -> list[Any]:
        """Returns a column's cells. On a page, a file's name is a link to that file."""
        is_link = self._run.is_drawn and column.expression == FILE_NAME
        return list(map(self._json, rows if is_link else self._values(column, rows)))

    def table(self) -> Table:
        view, run = self._view, self._run
        groups = self._grouped(self._rows())
        rows = list(chain.from_iterable(members for _, members in groups))
        page = run.page(rows)
        numbers = run.page(list(chain.from_iterable([n] * len(members) for n, (_, members) in enumerate(groups))))
        keys = {number: self._json(groups[number][0]) for number in dict.fromkeys(numbers)}
        limits.require_size(len(page) * len(view.columns) * limits.ITEM_SIZE)
        cells = zip(*(self._cells(column, page) for column in view.columns), strict=True)
        covers, shown = self._cells(self._cover, page) if self._cover else [None] * len(page), Counter(numbers)
        title_of = partial(drawn_title, self._base) if run.is_drawn else self._base.title_of
        return Table(
            columns=[self._base.title_of(column) for column in view.columns],
            rows=[
                Row(row.path, list(values), group=keys[n], cover=cover)
                for row, values, n, cover in zip(page, cells, numbers, covers, strict=True)
            ],
            total=len(rows),
            summaries=self._summed_up(rows),
            grouped_by=title_of(view.group_by) if view.group_by else None,
            groups=[Group(key, len(groups[n][1]), self._summed_up(groups[n][1]), shown[n]) for n, key in keys.items()]
            if view.group_by
            else [],
            layout=layout_of(self._base, view, run) if run.is_drawn else None,
        )

    def _rows(self) -> Sequence[File]:
        rows = self._run.files.all()
        for test in self._filters:
            rows = [row for row in rows if (met := test(row)) is True or (met and is_truthy(met))]
        limits.require_rows(len(rows))
        rows = self._run.budget.sorted(rows, methodcaller("derived", _name_order))
        for key in reversed(self._view.sort):
            rows = sorted_by(self._run, rows, self._values(key, rows), descending=key.descending)
        rows = rows[: self._view.limit]
        if column := self._run.chosen(self._view.columns):
            return sorted_by(self._run, rows, self._values(column, rows), descending=self._run.descending)
        return rows

    def _grouped(self, rows: Sequence[File]) -> list[tuple[Value, list[File]]]:
        """Returns each group's value and rows. A list is one value, so a row is in one group only."""
        by, run = self._view.group_by, self._run
        if by is None:
            return [(None, list(rows))]
        groups: dict[Hashable, tuple[Value, list[File]]] = {}
        for row, value in run.budget.timed(zip(rows, self._values(by, rows), strict=True)):
            groups.setdefault(identity(run, value), (value, []))[1].append(row)
        if order := self._view.group_order:
            wanted = (identity(run, (isinstance(one, str) and wikilink_in(one)) or one) for one in order)
            return [groups[key] for key in dict.fromkeys(wanted) if key in groups]
        valued = [group for key, group in groups.items() if key is not None]
        valued = sorted_by(run, valued, [value for value, _ in valued], descending=by.descending)
        return valued + [group for key, group in groups.items() if key is None]

    def _summed_up(self, rows: Sequence[File]) -> dict[str, Any]:
        results = {}
        for column, summary in self._summaries.items():
            call = tree.Apply(summary, (tree.Literal(self._values(column, rows)),)) if summary else tree.Literal(None)
            result = self._cell(call, f"The summary of {column.written}")(self._run.this)
            results[self._base.title_of(column)] = self._json(result)
        return results
