"""The query language. Only a query past the limits is an error: what is not an operator is text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from vault_memory.errors import InvalidQuery
from vault_memory.index.analysis import words_of
from vault_memory.model.limits import QUERY_CHARACTERS, QUERY_DEPTH


@dataclass(frozen=True)
class Text:
    text: str
    kind: Literal["word", "phrase", "prefix"] = "word"


@dataclass(frozen=True)
class Filter:
    field: str
    """`tag`, `path`, `file`, `type` or `property`; or `task`, `task-todo` or `task-done`."""
    value: str | None
    name: str = ""
    """The property's name."""
    comparison: str = "~"
    """`~` holds these words, `=` is this text, or `<`, `<=`, `>`, `>=`."""
    within: "Node | None" = None
    """For a task's operator, what one task must match."""


@dataclass(frozen=True)
class Not:
    node: "Node"


@dataclass(frozen=True)
class All:
    nodes: tuple["Node", ...]


@dataclass(frozen=True)
class AnyOf:
    nodes: tuple["Node", ...]


Node = Text | Filter | Not | All | AnyOf
_Token = Node | str

_QUOTED = r'["“”„](?:\\"|[^"“”„])*["“”]'
_MARKDOWN = r"\[(?:[!^][^\[\]]*|[xX]|[0-9]+)\]"
"""A callout, footnote, ticked box or citation, which no property is called."""
_TOKEN = re.compile(
    rf"""(?P<minus>(?<![^\s(])-(?=[\w"“„(\[#]))
    | (?P<phrase>(?<![^\s(-]){_QUOTED})
    | (?P<task>(?i:task-todo|task-done|task(?!:\s))):(?!//)(?:\s+(?!AND\b|OR\b|NOT\b|-))?(?P<sought>{_QUOTED}|[^\s()]+)?
    | (?P<field>(?i:tag|path|file|type)):(?!//)(?:(?P<value>{_QUOTED}|[^\s()]+)|\((?P<group>[^()]+)\))
    | (?!{_MARKDOWN})\[(?P<name>{_QUOTED}|[^\[\]:"]*[^\[\]:"\s]\s*)
        (?::(?P<test>{_QUOTED}|(?:\[\[[^\[\]]*\]\]|[^\[\]])*))?\](?![^\s)])
    | (?P<bracket>[()])
    | (?P<word>[^\s()]+)""",
    re.VERBOSE,
)
_OPERATORS = ("AND", "OR", "NOT")
_TASK_OPERATORS = ("task", "task-todo", "task-done")


@dataclass(frozen=True)
class Query:
    root: Node
    strict: bool
    """Whether the query has `AND`, `OR`, `NOT`, a prefix or a task's operator."""

    @cached_property
    def leaves(self) -> list[tuple[Text | Filter, bool]]:
        """Each text and filter, and whether it is excluded."""
        return list(leaves(self.root))

    @cached_property
    def wanted(self) -> list[Text]:
        """The text that is sought, in order, without what is excluded."""
        return [leaf for leaf, negated in self.leaves if isinstance(leaf, Text) and not negated]

    @cached_property
    def prefixes(self) -> int:
        return sum(isinstance(leaf, Text) and leaf.kind == "prefix" for leaf, _ in self.leaves)

    @property
    def is_plain(self) -> bool:
        """Whether the query has only words and phrases: no operator, filter or exclusion."""
        return not self.strict and len(self.wanted) == len(self.leaves)


def literal_query(text: str) -> Query:
    """A query of the text's words, in which nothing is an operator."""
    words = tuple(Text(word) for word in text.split() if words_of(word))
    return Query(All(words) if words else AnyOf(()), strict=False)


def leaves(node: Node, negated: bool = False) -> Iterator[tuple[Text | Filter, bool]]:
    if isinstance(node, Not):
        yield from leaves(node.node, not negated)
    elif isinstance(node, All | AnyOf):
        for child in node.nodes:
            yield from leaves(child, negated)
    else:
        yield node, negated
        if isinstance(node, Filter) and node.within:
            yield from leaves(node.within, negated)


def parse_query(text: str) -> Query:
    if len(text) > QUERY_CHARACTERS:
        raise InvalidQuery(f"The query is over {QUERY_CHARACTERS:,} characters long. Shorten it.")
    if not text.strip():
        raise InvalidQuery("The query is empty. Give some words, or a filter such as tag:name.")
    parser = _Parser(_balanced(list(_tokens(text))))
    root = parser.alternatives(0) or AnyOf(())
    query = Query(root, parser.used_operator)
    return Query(root, strict=True) if query.prefixes else query


def _unquoted(text: str) -> str:
    return text[1:-1].replace('\\"', '"') if re.fullmatch(_QUOTED, text) else text.strip()


def _tokens(text: str, depth: int = 0) -> Iterator[_Token]:
    _require_shallow(depth)
    for found in _TOKEN.finditer(text):
        if found["task"]:
            # The operator is always followed by parentheses. With nothing in them, it takes any task.
            yield found["task"].lower()
            if found["sought"] or not text.startswith("(", found.end()):
                yield from ("(", *_tokens(found["sought"] or "", depth + 1), ")")
        elif found["field"]:
            field = found["field"].lower()
            if found["group"]:
                yield from _grouped(field, found["group"])
            else:
                yield Filter(field, _unquoted(found["value"]))
        elif found["name"]:
            yield _property(_unquoted(found["name"]), found["test"] or "")
        elif found["minus"] or found["bracket"] or found[0] in _OPERATORS:
            yield found[0]
        elif not words_of(found[0]):
            continue
        elif found["phrase"]:
            yield Text(_unquoted(found[0]), "phrase")
        elif re.fullmatch(r"[^*]*\w\*", found[0]):
            yield Text(found[0][:-1], "prefix")
        else:
            yield Text(found[0])


def _grouped(field: str, group: str) -> Iterator[_Token]:
    """`tag:(a OR b)` is `(tag:a OR tag:b)`."""
    yield "("
    for value in re.findall(rf"{_QUOTED}|(?<!\S)-|\S+", group):
        yield value if value in (*_OPERATORS, "-") else Filter(field, _unquoted(value))
    yield ")"


def property_filter(name: str, test: str | None) -> Filter:
    """`test` is what follows the colon in `[name:test]`."""
    test = (test or "").strip()
    if not test:
        return Filter("property", None, name)
    if re.fullmatch(_QUOTED, test):
        return Filter("property", _unquoted(test), name, "=")
    comparison = next((sign for sign in ("<=", ">=", "<", ">") if test.startswith(sign)), "")
    return Filter("property", _unquoted(test.removeprefix(comparison).strip()), name, comparison or "~")


def _property(name: str, test: str) -> Node:
    """`[status:draft OR done]` takes either."""
    options = [test] if re.fullmatch(_QUOTED, test) else test.split(" OR ")
    return AnyOf(tuple(property_filter(name, option) for option in options))


def _balanced(tokens: list[_Token]) -> list[_Token]:
    """The tokens without the parentheses that have no partner."""
    opened, stray = [], set()
    for at, token in enumerate(tokens):
        if token == "(":
            opened.append(at)
            _require_shallow(len(opened))
        elif token == ")" and opened:
            opened.pop()
        elif token == ")":
            stray.add(at)
    stray.update(opened)
    return [token for at, token in enumerate(tokens) if at not in stray]


def _require_shallow(depth: int) -> None:
    if depth > QUERY_DEPTH:
        raise InvalidQuery(f"The query nests more than {QUERY_DEPTH} levels deep. Simplify it.")


class _Parser:
    def __init__(self, tokens: list[_Token]) -> None:
        self._rest = tokens[::-1]
        self.used_operator = False

    def _has_operand_next(self) -> bool:
        return len(self._rest) > 1 and self._rest[-2] != ")"

    def alternatives(self, depth: int) -> Node | None:
        options: list[list[Node]] = [[]]
        while self._rest and (token := self._rest[-1]) != ")":
            if token in ("AND", "OR") and options[-1] and self._has_operand_next():
                self.used_operator = True
                if self._rest.pop() == "OR":
                    options.append([])
            elif node := self._operand(depth):
                options[-1].append(node)
        nodes = [option[0] if len(option) == 1 else All(tuple(option)) for option in options if option]
        return AnyOf(tuple(nodes)) if len(nodes) > 1 else next(iter(nodes), None)

    def _operand(self, depth: int) -> Node | None:
        _require_shallow(depth)
        negates = self._rest[-1] in ("NOT", "-") and self._has_operand_next()
        token = self._rest.pop()
        if negates:
            self.used_operator |= token == "NOT"
            node = self._operand(depth + 1)
            return node and Not(node)
        if token == "(":
            node = self.alternatives(depth + 1)
            self._rest.pop()
            return node
        if isinstance(token, str) and token in _TASK_OPERATORS:
            self.used_operator = True
            within = self._operand(depth + 1) if self._rest and self._rest[-1] != ")" else None
            return Filter(token, None, within=within or All(()))
        if isinstance(token, str):
            return Text(token) if token in _OPERATORS else None
        return token
