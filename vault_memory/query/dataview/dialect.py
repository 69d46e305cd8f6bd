"""Gives the shared evaluator Dataview's names, operators and functions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from vault_memory.query import tree
from vault_memory.query.dataview.functions import FUNCTIONS
from vault_memory.query.dataview.pages.fields import Row
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.dataview.rules import members
from vault_memory.query.dataview.rules.operators import operator_for
from vault_memory.query.dataview.rules.ordering import is_truthy
from vault_memory.query.evaluator import Compiled, Dialect
from vault_memory.query.files import Link
from vault_memory.query.values.kinds import Value

NO_THIS = "The query refers to the note that it is in, and is in none. Give thisPath."


class DataviewDialect(Dialect):
    def __init__(self, pages: Pages) -> None:
        self._pages = pages

    def name(self, name: str) -> Callable[[Row], Value]:
        if name == "row":
            return lambda row: row
        if name != "this":
            return lambda row: row.get(name)
        run = self._pages.run
        if not run.this:
            run.advise(NO_THIS)
        this = self._pages.page(run.this) if run.this else None
        return lambda _: this

    def member(self, name: str) -> Callable[[Value], Value]:
        return partial(members.member, self._pages, name)

    def index(self, target: Value, key: Value) -> Value:
        return members.index(self._pages, target, key)

    def unary(self, operator: str) -> Callable[[Value], Value]:
        return lambda value: not is_truthy(value)

    def binary(self, operator: str) -> Callable[[Value, Value], Value]:
        return operator_for(self._pages, operator)

    def function(self, call: tree.Call) -> Callable[..., Value]:
        return partial(FUNCTIONS[call.name], self._pages)

    def is_truthy(self, value: Value) -> bool:
        return is_truthy(value)

    def shortcut(self, node: tree.Expression, bound: frozenset[str]) -> Compiled | None:
        """Works out a literal link, date or duration once for all rows. A link is looked up from the query's note."""
        match node:
            case tree.Literal(Link() as link):
                value: Value = replace(link, source=self._pages.origin)
                if not (link.target or self._pages.origin):
                    self._pages.run.advise(NO_THIS)
            case tree.Call("date" | "dur" as name, (tree.Literal(str(text)),)):
                value = FUNCTIONS[name](self._pages, text)
            case _:
                return None
        return lambda row, variables: value
