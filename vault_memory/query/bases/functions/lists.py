"""The functions of lists and objects."""

import math
import statistics
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from operator import add

from vault_memory.query.bases.functions.table import builtin
from vault_memory.query.bases.operators import date_in, destination_of, equals
from vault_memory.query.bases.ordering import sorted_by
from vault_memory.query.bases.wording import is_truthy, text_in, to_text
from vault_memory.query.files import File, Link
from vault_memory.query.limits import require_size
from vault_memory.query.run import Run
from vault_memory.query.tags import is_within
from vault_memory.query.values.kinds import Function, Markup, Value, is_number, kind_of
from vault_memory.query.values.numbers import integer

builtin("list", "any")(lambda run, row, value: value if value is None or isinstance(value, list) else [value])
builtin("list.isEmpty")(lambda run, items: not items)
builtin("list.reverse")(lambda run, items: items[::-1])
builtin("list.sort")(lambda run, items: sorted_by(run, items, items))
builtin("list.flat")(lambda run, items: list(_flattened(items)))
builtin("list.containsAll", "any...")(lambda run, items, *all_of: all(_each_contained(run, items, all_of)))
builtin("list.containsAny", "any...")(lambda run, items, *any_of: any(_each_contained(run, items, any_of)))
builtin("object.isEmpty")(lambda run, pairs: not pairs)
builtin("object.keys")(lambda run, pairs: list(pairs))
builtin("object.values")(lambda run, pairs: list(pairs.values()))


@builtin("list.contains", "any")
def _contains(run: Run, items: list[Value], wanted: Value) -> bool:
    """A tag also stands for those above it, with or without `#` and in any case."""
    destination = destination_of(run, wanted) if isinstance(wanted, Link | File) and items else None
    for item in items:
        if destination and type(item) is Link:
            is_found = (run.files.resolve(item) or item.target) == destination
        elif type(item) is Markup and item.kind == "tag" and (text := text_in(wanted)) is not None:
            is_found = is_within(item.text, text)
        else:
            is_found = equals(run, item, wanted)
        if is_found:
            return True
        run.budget.check_time()
    return False


def _each_contained(run: Run, items: list[Value], wanted: tuple[Value, ...]) -> Iterator[bool]:
    """One list in place of several arguments stands for its items."""
    is_list = len(wanted) == 1 and isinstance(wanted[0], list)
    return (_contains(run, items, one) for one in (wanted[0] if is_list else wanted))


def _flattened(items: Iterable[Value]) -> Iterator[Value]:
    for item in items:
        yield from _flattened(item) if isinstance(item, list) else [item]


@builtin("list.join", "string")
def _join(run: Run, items: list[Value], separator: str) -> str:
    require_size(len(items) * len(separator))
    return separator.join(to_text(run, item) for item in items)


@builtin("list.slice", "number", "number?")
def _slice(run: Run, items: list[Value], start: float, end: float | None = None) -> list[Value]:
    return items[integer(start) : None if end is None else integer(end)]


@builtin("list.unique")
def _unique(run: Run, items: list[Value]) -> list[Value]:
    """Keeps the first of those that read the same, so two links to one file stay if their labels differ."""
    first: dict[tuple[str, str], Value] = {}
    for item in items:
        first.setdefault((kind_of(item), to_text(run, item)), item)
    return list(first.values())


@builtin("list.filter", "function")
def _filter(run: Run, items: list[Value], test: Function) -> list[Value]:
    return [item for index, item in enumerate(items) if is_truthy(test.call(item, index))]


@builtin("list.map", "function")
def _map(run: Run, items: list[Value], change: Function) -> list[Value]:
    return [change.call(item, index) for index, item in enumerate(items)]


@builtin("list.reduce", "function", "any")
def _reduce(run: Run, items: list[Value], step: Function, result: Value) -> Value:
    for index, item in enumerate(items):
        result = step.call(item, index, result)
    return result


@builtin("object.filter", "function")
def _filter_object(run: Run, pairs: dict[str, Value], test: Function) -> dict[str, Value]:
    return {name: item for name, item in pairs.items() if is_truthy(test.call(item, None, name))}


@builtin("object.map", "function")
def _map_object(run: Run, pairs: dict[str, Value], change: Function) -> list[Value]:
    return [change.call(item, None, name) for name, item in pairs.items()]


def _total(numbers: Iterable[float]) -> float:
    """Adds in order, as JavaScript does. Python's own `sum` rounds differently from one version to the next."""
    return reduce(add, numbers, 0.0)


def _deviation(numbers: list[float]) -> float:
    mean = _total(numbers) / len(numbers)
    return math.sqrt(_total((number - mean) * (number - mean) for number in numbers) / len(numbers))


def _add_aggregate(name: str, read: Callable[[Value], Value], aggregate: Callable[[list[Value]], Value]) -> None:
    """Adds a list function such as `sum`. `read` gives an item's value, or null for an item that does not count."""

    @builtin(f"list.{name}")
    def function(run: Run, items: list[Value]) -> Value:
        counted = [value for value in map(read, items) if value is not None]
        return aggregate(counted) if counted else None


def _number_in(item: Value) -> float | None:
    return item if is_number(item) else None


_add_aggregate("sum", _number_in, _total)
_add_aggregate("min", _number_in, min)
_add_aggregate("max", _number_in, max)
_add_aggregate("median", _number_in, statistics.median)
_add_aggregate("stddev", _number_in, _deviation)
_add_aggregate("earliest", date_in, min)
_add_aggregate("latest", date_in, max)


@builtin("list.mean")
def _mean(run: Run, items: list[Value]) -> float | None:
    """The app divides by the number of all items, also those that are empty or no number."""
    numbers = list(filter(is_number, items))
    return _total(numbers) / len(items) if numbers else None
