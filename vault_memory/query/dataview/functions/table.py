"""The table of Dataview's functions, and how a call finds the variant for its arguments' types."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

from vault_memory.query import limits
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.dataview.rules.ordering import type_of
from vault_memory.query.failures import EvaluationError
from vault_memory.query.values.kinds import Value

Work = Callable[..., Value]
"""The code of a function, which takes the `Pages` and then the call's arguments."""
W = TypeVar("W", bound=Work)


class _Variant(NamedTuple):
    parameters: list[str]
    work: Work

    def takes(self, types: Sequence[str]) -> bool:
        if self.parameters == ["..."]:
            return True
        least = sum(not parameter.endswith("?") for parameter in self.parameters)
        return least <= len(types) <= len(self.parameters) and all(
            wanted.startswith("any") or given in wanted.removesuffix("?").split("|")
            for wanted, given in zip(self.parameters, types, strict=False)
        )


class Builtin:
    """One function. Unless a variant takes a null argument, the result for one is null."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.variants: list[_Variant] = []
        self.each: Sequence[int] = ()
        self._chosen: dict[tuple[type, ...], Work] = {}

    def __call__(self, pages: Pages, *arguments: Value) -> Value:
        classes = tuple(map(type, arguments))
        if not (work := self._chosen.get(classes)):
            work = self._choose(list(map(type_of, arguments)))
            if len(classes) <= 3:
                self._chosen[classes] = work
        return work(pages, *arguments)

    def _choose(self, types: list[str]) -> Work:
        if any(types[place] == "array" for place in self.each if place < len(types)):
            return self._for_each
        if variant := next((variant for variant in self.variants if variant.takes(types)), None):
            return variant.work
        if "null" in types and any(len(types) <= len(variant.parameters) for variant in self.variants):
            return lambda *_: None
        takes = " or ".join(f"({', '.join(variant.parameters)})" for variant in self.variants)
        raise EvaluationError(f"{self.name} takes {takes}, and not ({', '.join(types[:9])})")

    def _for_each(self, pages: Pages, *arguments: Value) -> list[Value]:
        """Applies the function to each item of a list. Several lists are taken in step, as far as the shortest goes."""
        places = [place for place in self.each if place < len(arguments) and type(arguments[place]) is list]
        results, size, taken = [], 0, list(arguments)
        for items in zip(*(arguments[place] for place in places), strict=False):
            pages.budget.check_time()
            for place, item in zip(places, items, strict=True):
                taken[place] = item
            results.append(result := self(pages, *taken))
            limits.require_size(size := size + limits.ITEM_SIZE + limits.size_of(result))
        return results


FUNCTIONS: dict[str, Builtin] = {}


def function(names: str, parameters: str, each: Sequence[int] = ()) -> Callable[[W], W]:
    """Adds a variant, which is tried after those before it.

    `parameters` are types such as `string number|null? any?`, or `...` for any arguments. If an argument at one of the
    places in `each` is a list, the function is applied to each of its items.
    """

    def add(work: W) -> W:
        for name in names.split():
            builtin = FUNCTIONS.setdefault(name, Builtin(name))
            builtin.variants.append(_Variant(parameters.split(), work))
            builtin.each = each or builtin.each
        return work

    return add


def plain(name: str, parameters: str, work: Callable[..., Value], each: Sequence[int] = ()) -> None:
    """Adds a variant that needs only its arguments."""
    function(name, parameters, each)(lambda _, *arguments: work(*arguments))
