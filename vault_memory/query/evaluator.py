"""The evaluator of every query language. It turns a tree into closures once, which then run for each row.

A name in a query is only ever a key in a dialect's own tables, so no query reaches anything of Python's.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from itertools import chain, repeat
from time import monotonic
from typing import Any, TypeAlias

from vault_memory.query import limits, tree
from vault_memory.query.failures import EvaluationError
from vault_memory.query.files import Link
from vault_memory.query.run import Run
from vault_memory.query.values.kinds import Function, Markup, Value, kind_of

Variables: TypeAlias = Mapping[str, Value]
Compiled: TypeAlias = Callable[[Any, Variables], Value]
"""Gives an expression's value for a row, which is whatever the dialect takes it to be, and the lambdas' variables."""

_SIZED = frozenset({str, list, dict, Link, Markup})
_NO_VARIABLES: Variables = {}


class Dialect(ABC):
    """What a language's names, operators and functions mean.

    Most methods are asked once for each place in a query, and return the function that then runs for each row. That
    function raises `EvaluationError` if it has no value.
    """

    is_pure = False
    """Whether every operator and function gives the same value for the same arguments, throughout one run."""

    @abstractmethod
    def name(self, name: str) -> Callable[[Any], Value]:
        """Returns the function that looks up a bare name in a row."""

    @abstractmethod
    def member(self, name: str) -> Callable[[Value], Value]: ...

    @abstractmethod
    def index(self, target: Value, key: Value) -> Value: ...

    @abstractmethod
    def unary(self, operator: str) -> Callable[[Value], Value]: ...

    @abstractmethod
    def binary(self, operator: str) -> Callable[[Value, Value], Value]: ...

    @abstractmethod
    def function(self, call: tree.Call) -> Callable[..., Value]:
        """Returns the function that takes the values of the call's arguments."""

    @abstractmethod
    def is_truthy(self, value: Value) -> bool: ...

    def shortcut(self, node: tree.Expression, bound: frozenset[str]) -> Compiled | None:
        """May give a node a quicker or a special meaning. `bound` are the names that lambdas have taken."""
        return None


class Evaluator:
    def __init__(self, dialect: Dialect, run: Run) -> None:
        self._dialect, self._run, self._budget = dialect, run, run.budget
        self._constants: set[Compiled] = set()

    def cell(self, node: tree.Expression, label: str) -> Callable[[Any], Value]:
        """Returns the function that gives an expression's value for a row, or null and a warning under `label`."""
        compiled, run, budget = self.compile(node), self._run, self._budget

        def evaluate(row: Any) -> Value:
            budget.made_for_cell = 0
            if monotonic() > budget.deadline:
                budget.check_time()
            try:
                value = compiled(row, _NO_VARIABLES)
            except EvaluationError as error:
                return run.warn(label, str(error), getattr(row, "path", None))
            except (OverflowError, ValueError, OSError):
                return run.warn(label, "a number or a date is out of range", getattr(row, "path", None))
            except RecursionError:
                raise limits.too_deep() from None
            return budget.kept(value) if type(value) in _SIZED else value

        return evaluate

    def compile(self, node: tree.Expression, bound: frozenset[str] = frozenset(), depth: int = 0) -> Compiled:
        if depth > limits.NESTING:
            raise limits.too_deep()
        self._budget.check_time()
        dialect = self._dialect
        if shortcut := dialect.shortcut(node, bound):
            return shortcut

        def inner(child: tree.Expression) -> Compiled:
            return self.compile(child, bound, depth + 1)

        match node:
            case tree.Literal(value):
                return self.constant(lambda row, variables: value)
            case tree.Name(name) if name in bound:
                return lambda row, variables: variables[name]
            case tree.Name(name):
                look_up = dialect.name(name)
                return lambda row, variables: look_up(row)
            case tree.Member(target, name):
                member, owner = dialect.member(name), inner(target)
                return self._folded(lambda row, variables: member(owner(row, variables)), [owner])
            case tree.Index(target, key):
                return self._call(dialect.index, [inner(target), inner(key)])
            case tree.ListOf(items):
                return self._call(lambda *values: list(values), list(map(inner, items)))
            case tree.ObjectOf(pairs):
                names = [name for name, _ in pairs]
                return self._call(lambda *values: dict(zip(names, values, strict=True)), [inner(v) for _, v in pairs])
            case tree.Unary(operator, operand):
                return self._call(dialect.unary(operator), [inner(operand)])
            case tree.Binary(operator, left, right):
                return self._call(dialect.binary(operator), [inner(left), inner(right)])
            case tree.Logical(operator, operands):
                return self._logical(list(map(inner, operands)), deciding=operator == "or")
            case tree.Conditional(test, then, otherwise):
                is_truthy, condition, yes, no = dialect.is_truthy, inner(test), inner(then), inner(otherwise)
                return lambda row, variables: (yes if is_truthy(condition(row, variables)) else no)(row, variables)
            case tree.Call(name, arguments, False) if name in bound:
                return inner(tree.Apply(tree.Name(name), arguments))
            case tree.Call(_, arguments):
                return self._call(dialect.function(node), list(map(inner, arguments)))
            case tree.Apply(function, arguments):
                return self._call(_apply, list(map(inner, (function, *arguments))))
            case tree.Lambda(parameters, body):
                return self._lambda(parameters, self.compile(body, bound.union(parameters), depth + 1))
        raise TypeError(f"{node!r} is no expression")

    def constant(self, compiled: Compiled) -> Compiled:
        """Marks an expression as the same for every row, so that what is made of it is worked out only once."""
        self._constants.add(compiled)
        return compiled

    def _folded(self, compiled: Compiled, arguments: list[Compiled]) -> Compiled:
        if not (self._dialect.is_pure and self._constants.issuperset(arguments)):
            return compiled
        known: list[Value] = []

        def once(row: Any, variables: Variables) -> Value:
            if not known:
                known.append(self._budget.kept(compiled(row, variables)))
            return known[0]

        return self.constant(once)

    def _call(self, function: Callable[..., Value], arguments: list[Compiled]) -> Compiled:
        """Every value that a query makes comes through here, so this is where its time and size are checked."""
        budget, count = self._budget, len(arguments)
        first, second = (*arguments, _nothing, _nothing)[:2]

        def call(row: Any, variables: Variables) -> Value:
            if count == 2:
                value = function(first(row, variables), given := second(row, variables))
            elif count == 1:
                value = function(given := first(row, variables))
            else:
                value, given = function(*[argument(row, variables) for argument in arguments]), None
            if monotonic() > budget.deadline:
                budget.check_time()
            return budget.made(value) if type(value) in _SIZED and value is not given else value

        return self._folded(call, arguments)

    def _logical(self, operands: list[Compiled], *, deciding: bool) -> Compiled:
        is_truthy = self._dialect.is_truthy

        def decide(row: Any, variables: Variables) -> bool:
            for operand in operands:
                value = operand(row, variables)
                if (value if type(value) is bool else is_truthy(value)) is deciding:
                    return deciding
            return not deciding

        return decide

    def _lambda(self, parameters: tuple[str, ...], body: Compiled) -> Compiled:
        budget = self._budget

        def close_over(row: Any, variables: Variables) -> Function:
            def call(*arguments: Value) -> Value:
                budget.check_time()
                if budget.calls > limits.NESTING:
                    raise limits.too_deep()
                budget.calls += 1
                try:
                    return body(
                        row, {**variables, **dict(zip(parameters, chain(arguments, repeat(None)), strict=False))}
                    )
                finally:
                    budget.calls -= 1

            return Function(call)

        return close_over


def _nothing(row: Any, variables: Variables) -> None:
    return None


def _apply(function: Value, *arguments: Value) -> Value:
    if not isinstance(function, Function):
        raise EvaluationError(f"a {kind_of(function)} cannot be called")
    return function.call(*arguments)
