"""What the names, fields and operators in a base's expressions mean. A row is a `File`."""

from collections.abc import Callable
from typing import Any

from vault_memory.errors import InvalidQuery
from vault_memory.query import limits, tree
from vault_memory.query.bases import operators, wording
from vault_memory.query.bases.definition import Base
from vault_memory.query.bases.functions import callable_for
from vault_memory.query.bases.properties import file_fields, note_properties, property_reader
from vault_memory.query.bases.times import measured
from vault_memory.query.evaluator import Compiled, Dialect, Evaluator, Variables
from vault_memory.query.failures import EvaluationError
from vault_memory.query.files import File
from vault_memory.query.run import Run
from vault_memory.query.values import texts
from vault_memory.query.values.dates import Date, Duration
from vault_memory.query.values.kinds import Value, is_number, kind_of
from vault_memory.query.values.numbers import integer

_DATE_FIELDS: dict[str, Callable[[Date], float]] = {
    "year": lambda date: date.when.year,
    "month": lambda date: date.when.month,
    "day": lambda date: date.when.day,
    "hour": lambda date: date.when.hour,
    "minute": lambda date: date.when.minute,
    "second": lambda date: date.when.second,
    "millisecond": lambda date: date.when.microsecond // 1000,
    "timestamp": lambda date: date.milliseconds,
}


class BasesDialect(Dialect):
    is_pure = True

    def __init__(self, base: Base, run: Run) -> None:
        self._base, self._run, self._file_fields = base, run, file_fields(run.files)
        self.evaluator = Evaluator(self, run)
        self._formulas: dict[str, Compiled] = {}
        self._compiling: list[str] = []

    def name(self, name: str) -> Callable[[Any], Value]:
        """Reads the name `note`. Every other name has a shortcut, which saves a call for each row."""
        return lambda row: row and row.derived(note_properties)

    def shortcut(self, node: tree.Expression, bound: frozenset[str]) -> Compiled | None:
        match node:
            case tree.Name("file"):
                return lambda row, variables: row
            case tree.Name("this"):
                return self._of_this(lambda this, _: this)
            case tree.Name(name) if name != "note" and name not in bound:
                return property_reader(name)
            case tree.Member(tree.Name("note"), name):
                return property_reader(name)
            case tree.Member(tree.Name("formula"), name):
                return self.formula(name)
            case tree.Member(tree.Name("file"), name) if field := self._file_fields.get(name.lower()):
                return lambda row, variables: row and field(row)
            case tree.Member(tree.Name("this"), "note"):
                return self._of_this(self.evaluator.compile(tree.Name("note")))
            case tree.Member(tree.Name("this"), name) if name != "file":
                return self._of_this(property_reader(name))
            case tree.Member(tree.Member(tree.Name("this"), "note"), name):
                return self._of_this(property_reader(name))
            case tree.Member(tree.Member(tree.Name("this"), "formula"), name):
                return self._of_this(self.formula(name))
            case tree.Index(tree.Name("formula"), key):
                named = self.evaluator.compile(key, bound)
                return lambda row, variables: self.formula(wording.text_in(named(row, variables)) or "")(row, {})
        return None

    def _of_this(self, read: Compiled) -> Compiled:
        if (this := self._run.this) is None:
            self._run.advise("The base uses this, which is null. Give thisPath, the note that it should mean.")
        return self.evaluator.constant(lambda row, variables: read(this, {}))

    def formula(self, wanted: str) -> Compiled:
        """Returns the function that gives a formula's value, which it works out once for each row."""
        formulas, name = self._base.formulas, self._base.formula_name(wanted)
        if name is None:
            return lambda row, variables: _fail(f"there is no formula {wanted[:80]}")
        if name in self._compiling:
            circle = " → ".join([*self._compiling[self._compiling.index(name) :], name])
            raise self._base.fault(formulas[name], f"these formulas refer to each other in a circle: {circle}")
        if name not in self._formulas:
            self._compiling.append(name)
            try:
                self._formulas[name] = self._remembering(self.evaluator.compile(self._parsed(name)))
            finally:
                self._compiling.pop()
        return self._formulas[name]

    def _parsed(self, name: str) -> tree.Expression:
        try:
            return self._base.expression(self._base.formulas[name])
        except InvalidQuery as error:
            if not self._base.is_saved:
                raise
            self._run.advise(f"The formula {name[:80]} gives null. {error.message}")
            return tree.Literal(None)

    def _remembering(self, compiled: Compiled) -> Compiled:
        values: dict[File | None, Value] = {}
        hold = self._run.budget.hold

        def value_for(row: File | None, variables: Variables) -> Value:
            if row not in values:
                values[row] = value = compiled(row, {})
                hold(limits.ITEM_SIZE + limits.size_of(value))
            return values[row]

        return value_for

    def member(self, name: str) -> Callable[[Value], Value]:
        key, now = name.lower(), self._run.now
        file_field, date_field = self._file_fields.get(key), _DATE_FIELDS.get(key)
        is_unit = key in Duration._fields

        def read(value: Value) -> Value:
            if value is None:
                return None
            if is_unit and type(value) is Duration:
                return measured(value, key, now)
            if isinstance(value, dict):
                return value[name] if name in value else next((value[n] for n in value if n.lower() == key), None)
            if key == "length" and isinstance(value, list):
                return len(value)
            if key == "length" and (text := wording.text_in(value)) is not None:
                return texts.length(text)
            if date_field and isinstance(value, Date):
                return date_field(value)
            if file_field and isinstance(value, File):
                return file_field(value)
            raise EvaluationError(f"a {kind_of(value)} has no field {name[:80]}")

        return read

    def index(self, target: Value, key: Value) -> Value:
        if target is None or key is None:
            return None
        if is_number(key) and isinstance(target, list):
            return target[int(key)] if key % 1 == 0 and -len(target) <= key < len(target) else None
        if is_number(key) and (text := wording.text_in(target)) is not None:
            return texts.sliced(text, integer(key), integer(key) + 1) if key >= 0 else ""
        if isinstance(target, dict | File) and (name := wording.text_in(key)) is not None:
            return self.member(name)(target)
        raise EvaluationError(f"a {kind_of(target)} cannot be indexed by a {kind_of(key)}")

    def unary(self, operator: str) -> Callable[[Value], Value]:
        return operators.inverted if operator == "!" else operators.negated

    def binary(self, operator: str) -> Callable[[Value, Value], Value]:
        return operators.binary(self._run, operator)

    def function(self, call: tree.Call) -> Callable[..., Value]:
        return callable_for(self._run, call)

    def is_truthy(self, value: Value) -> bool:
        return wording.is_truthy(value)


def _fail(reason: str) -> Value:
    raise EvaluationError(reason)
