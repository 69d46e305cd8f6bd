"""A base's YAML, read into its filters, formulas and views."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from vault_memory.errors import InvalidQuery, NotFound, TooLarge
from vault_memory.model.text import caseless
from vault_memory.notes.links.property_links import written_places
from vault_memory.notes.properties.header import BOM, read_yaml
from vault_memory.notes.properties.yaml_reader import Node, YamlProblem
from vault_memory.query import tree
from vault_memory.query.bases.grammar import parse_expression
from vault_memory.query.failures import SyntaxProblem, invalid_query

_NAMESPACES = ("note", "file", "formula")
_KEYS = ("filters", "formulas", "properties", "summaries", "views")


@dataclass(frozen=True)
class Property:
    """A column, or what rows are sorted or grouped by. `written` is its name as the base has it."""

    written: str
    descending: bool = False

    @property
    def expression(self) -> tree.Member:
        namespace, dot, name = self.written.partition(".")
        if dot and namespace in _NAMESPACES:
            return tree.Member(tree.Name(namespace), name)
        return tree.Member(tree.Name("note"), self.written)


@dataclass(frozen=True)
class View:
    filters: list[tuple[str, tree.Expression]]
    """The conditions that a row must all meet, the base's and the view's, each with its name for a warning."""
    columns: list[Property]
    sort: list[Property]
    group_by: Property | None
    group_order: list[Any] | None
    """The groups that are shown, if the user has picked and ordered them."""
    limit: int | None
    summaries: dict[Property, str]
    options: dict[str, str]
    """Each key that holds one value, as text: the name, the type, and the settings of that layout."""


class Base:
    """Expressions are parsed when a view needs them, so a mistake in one view does not stop the others.

    One that `is_saved` in the vault runs, as in the app, even if a formula of the view is unfinished or deleted.
    """

    def __init__(self, text: str, first_line: int = 1, *, is_saved: bool = False) -> None:
        self._text, self._first_line, self.is_saved = text.removeprefix(BOM), first_line, is_saved
        try:
            root = read_yaml(self._text)
        except YamlProblem as problem:
            if problem.too_large:
                raise TooLarge(f"The base cannot be read: {problem.reason}. Make it smaller.") from None
            raise self._fault(problem.index, f"{problem.reason}. {problem.fix}") from None
        self._root = self._mapping(root, "a base")
        self.formulas = self._mapping(self._root.get("formulas"), "formulas")
        self.summaries = self._mapping(self._root.get("summaries"), "summaries")
        views = [self._mapping(view, "a view") for view in self._list(self._root.get("views"), "views")]
        self._views = [(self._scalar(view["name"]) if "name" in view else "", view) for view in views]
        # Early versions of the app wrote `display`.
        titles = self._mapping(self._root.get("display"), "display") | {
            name: shown
            for name, settings in self._mapping(self._root.get("properties"), "properties").items()
            if (shown := self._mapping(settings, name).get("displayName"))
        }
        self._display_names = {Property(name).expression: self._scalar(shown) for name, shown in titles.items()}
        self._formula_names = {caseless(name): name for name in reversed(self.formulas)}

    @property
    def view_names(self) -> list[str]:
        return [name for name, _ in self._views if name]

    @property
    def stray_keys(self) -> list[str]:
        """The keys at the top that mean something only inside a view."""
        return [key for key in ("order", "sort", "groupBy", "limit", "filter") if key in self._root]

    def has_view(self, name: str) -> bool:
        return caseless(name) in map(caseless, self.view_names)

    def formula_name(self, wanted: str) -> str | None:
        """Returns the name as the base spells it. Another case counts only if no formula has this very case."""
        return wanted if wanted in self.formulas else self._formula_names.get(caseless(wanted))

    def value_of(self, column: Property) -> tree.Expression:
        """Returns a column's expression. The app leaves a deleted formula in its views, as an empty column."""
        member = column.expression
        is_gone = member.target == tree.Name("formula") and self.formula_name(member.name) is None
        return tree.Literal(None) if is_gone and self.is_saved else member

    def display_name(self, column: Property) -> str | None:
        return self._display_names.get(column.expression)

    def title_of(self, column: Property) -> str:
        return self.display_name(column) or column.written

    def view(self, name: str | None) -> View:
        """Returns the view of this name, or else the first."""
        return self._view(self._named(name) if name else self._views[0][1] if self._views else {})

    def mistakes(self) -> list[str]:
        """Says what cannot be read, in any view, formula or summary, and what only the app would refuse."""
        checks: list[Callable[[], object]] = [partial(self._view, view) for _, view in self._views or [("", {})]]
        checks += [partial(self.expression, node) for node in (*self.formulas.values(), *self.summaries.values())]
        found = []
        for check in checks:
            try:
                check()
            except InvalidQuery as error:
                found.append(error.message)
        if not all(name and "type" in view for name, view in self._views):
            found.append("Obsidian needs a name for each view, and a type such as table.")
        return list(dict.fromkeys(found))

    def _view(self, view: dict[str, Node]) -> View:
        limit, grouping, order = view.get("limit"), view.get("groupBy"), view.get("groupOrder")
        if limit and limit.value is not None and not self._scalar(limit).isdecimal():
            raise self.fault(limit, "limit must be a whole number")
        summaries = self._mapping(view.get("summaries"), "summaries")
        return View(
            filters=self._shared_conditions + self._conditions(view.get("filters")),
            columns=[Property(self._scalar(node)) for node in self._list(view.get("order"), "order")]
            or [Property("file.name")],
            sort=[self._sort_key(node) for node in self._list(view.get("sort"), "sort")],
            group_by=self._sort_key(grouping) if grouping and grouping.value else None,
            group_order=[node.value for node in self._list(order, "groupOrder")] or None,
            limit=int(self._scalar(limit)[:18] or 0) or None if limit else None,
            summaries={Property(column): self._scalar(node) for column, node in summaries.items()},
            options={
                str(key): str(node.value).lower() if isinstance(node.value, bool) else str(node.value)
                for key, node in view.items()
                if not isinstance(node.value, list | dict | None)
            },
        )

    @cached_property
    def _shared_conditions(self) -> list[tuple[str, tree.Expression]]:
        return self._conditions(self._root.get("filters"))

    def _named(self, name: str) -> dict[str, Node]:
        for compared in (str, caseless):
            for own_name, view in self._views:
                if compared(own_name) == compared(name):
                    return view
        names = self.view_names
        offer = f"Its views are {', '.join(names[:50])}." if names else "It has no named view."
        raise NotFound(f"The base has no view called {name[:80]}. {offer}", details={"views": names})

    def expression(self, node: Node) -> tree.Expression:
        text = self._scalar(node)
        try:
            return parse_expression(text)
        except SyntaxProblem as problem:
            places = written_places(self._text, node) if isinstance(node.value, str) and node.style != "*" else {}
            before = max((place for place in places if place <= problem.index), default=None)
            index = node.start if before is None else places[before][before < problem.index]
            raise self._fault(index, problem.reason) from None

    def fault(self, node: Node, reason: str) -> InvalidQuery:
        return self._fault(node.start, reason)

    def _fault(self, index: int, reason: str) -> InvalidQuery:
        return invalid_query(self._text, index, reason, first_line=self._first_line)

    def _conditions(self, node: Node | None) -> list[tuple[str, tree.Expression]]:
        if node is None or not (node.children or self._scalar(node).strip()):
            return []
        if not node.children:
            return [(f"The filter {self._scalar(node).strip()}", self.expression(node))]
        if not isinstance(node.value, dict) or list(node.value) not in (["and"], ["or"], ["not"]):
            raise self.fault(node, "a filter is a text, or one of and, or, not with a list of filters under it")
        conjunction, members = (
            node.children[0].value,
            self._list(self._unaliased(node.children[1]), node.children[0].value),
        )
        inner = [self._conditions(member) for member in members]
        if conjunction == "and" or not any(inner):
            return [condition for conditions in inner for condition in conditions]
        each = tuple(tree.Logical("and", tuple(test for _, test in conditions)) for conditions in inner if conditions)
        either: tree.Expression = tree.Logical("or", each)
        return [(f"A filter under {conjunction}", either if conjunction == "or" else tree.Unary("!", either))]

    def _sort_key(self, node: Node) -> Property:
        if not node.children:
            return Property(self._scalar(node))
        key = self._mapping(node, "a sort key")
        # Early versions of the app wrote `column`.
        if not (name := key.get("property") or key.get("column")):
            raise self.fault(node, "this needs a property, and a direction of ASC or DESC")
        direction = self._scalar(key["direction"]).upper() if "direction" in key else "ASC"
        if direction not in ("ASC", "DESC"):
            raise self.fault(key["direction"], "a direction is ASC or DESC")
        return Property(self._scalar(name), direction == "DESC")

    def _mapping(self, node: Node | None, what: str) -> dict[str, Node]:
        if node is None or node.value is None:
            return {}
        if not isinstance(node.value, dict):
            keys = f", such as {', '.join(_KEYS)}" * (what == "a base")
            raise self.fault(node, f"{what[:80]} must be YAML with names and their values{keys}")
        return {key.value: self._unaliased(value) for key, value in node.pairs()}

    def _list(self, node: Node | None, what: str) -> list[Node]:
        if node and node.value is not None and not isinstance(node.value, list):
            raise self.fault(node, f"{what} must be a list")
        return list(map(self._unaliased, node.children)) if node else []

    def _unaliased(self, node: Node) -> Node:
        """Gives a YAML alias the child nodes that it lacks. They all have the alias's place in the text."""
        if node.style != "*" or node.children or not isinstance(node.value, list | dict):
            return node
        parts = node.value if isinstance(node.value, list) else [part for pair in node.value.items() for part in pair]
        children = [Node(part, node.start, node.end, "*") for part in parts]
        return Node(node.value, node.start, node.end, "*", children=children)

    def _scalar(self, node: Node) -> str:
        if self._text.startswith("!", node.start) and not self._text.startswith("!!", node.start):
            raise self.fault(node, "YAML takes a leading ! for a tag. Put quotes around the whole expression")
        if node.value in (None, [], {}):
            return ""
        if isinstance(node.value, list | dict):
            raise self.fault(node, "this must be a text. Put quotes around it")
        return str(node.value).lower() if isinstance(node.value, bool) else str(node.value)
