"""Turns the text of a Dataview query into a `Query`, or says where and why it cannot be read."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from functools import cache
from itertools import groupby
from typing import Any, TypeVar

from lark import Lark, Token, Tree
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive, v_args

from vault_memory.model.text import lines_of, nfc
from vault_memory.notes.inline_queries import NO_JAVASCRIPT
from vault_memory.query import tree
from vault_memory.query.dataview.functions import FUNCTIONS
from vault_memory.query.dataview.grammar import GRAMMAR
from vault_memory.query.dataview.literals import RELATIVE_DATE, parse_date, unquoted
from vault_memory.query.dataview.query import Named, Query, SortKey, Source, Step
from vault_memory.query.failures import SyntaxProblem, invalid_query
from vault_memory.query.files import Link
from vault_memory.query.parsing import parse

T = TypeVar("T")
_WRAPPED = re.compile(r"\s*+(?:(`{3,}+|~{3,}+)[ \t]*+dataview\b|(`++)(?=\s*+=))")
_JAVASCRIPT = re.compile(r"\s*+(?:(?:`{3,}+|~{3,}+)\s*+dataviewjs|`*+\s*+\$=|(?:await\s+)?dv\.|(?:const|let|var)\s)")
_CONSTANTS = {"true": True, "false": False, "null": None}
_HINTS = {
    r"(?<==)=": "write = to compare",
    r"(?<=&)&|(?<=\|)\||(?<=\bnot\s)": "write and, or and !",
    "'": "text goes between double quotes",
    r"(?i)from\b": "FROM comes once, straight after the first line's columns",
    r"(?i)order\s+by": "write SORT",
    r"(?i)(?<=\bfrom\s)\w": 'a source is a #tag, a [[link]] or a "folder" in double quotes',
    "#": 'outside FROM a tag is text, as in contains(file.tags, "#tag")',
    "<%|%|{{": "this looks like a template that has not been filled in",
}


def parse_query(text: str, *, first_line: int = 1) -> Query:
    """Reads a query or, after `=`, an inline one. It may still have the fences or backticks that it has in a note."""
    bare = _unwrapped(text)
    try:
        if _JAVASCRIPT.match(text):
            raise SyntaxProblem(len(text) - len(text.lstrip()), NO_JAVASCRIPT)
        return _Builder(bare).build(_parsed(bare))
    except SyntaxProblem as problem:
        raise invalid_query(text, problem.index, problem.reason, first_line=first_line) from None


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", start=["query", "inline"], regex=True, propagate_positions=True)


def _unwrapped(text: str) -> str:
    """Blanks out a query's fences. Every character keeps its place, so that errors point into the text as given."""
    if not (opening := _WRAPPED.match(text)):
        return text
    return " " * opening.end() + text[opening.end() :].rstrip().removesuffix(opening[1] or opening[2])


def _parsed(text: str) -> Tree[Token]:
    try:
        return parse(_parser(), text, "inline" if text.lstrip().startswith("=") else "query")  # type: ignore[no-any-return]
    except SyntaxProblem as problem:
        hints = (hint for sign, hint in _HINTS.items() if re.compile(sign).match(text, problem.index))
        hint = next(hints, None)
        if not text[: problem.index].strip():
            hint = "a query starts with TABLE, LIST, TASK or CALENDAR, and an inline one with ="
        if hint:
            raise SyntaxProblem(problem.index, f"{text[problem.index :][:1]!r} is not expected here; {hint}") from None
        raise


def _chained(children: Sequence[Any], join: Callable[[Any, tuple[T, ...]], T]) -> T:
    """Joins operands from the left by the `and` and `or` between them, since in Dataview neither binds tighter."""
    result: T = children[0]
    pairs = zip(children[1::2], children[2::2], strict=True)
    for word, run in groupby(pairs, lambda pair: "and" if pair[0].lower() in ("and", "&") else "or"):
        result = join(word, (result, *(operand for _, operand in run)))
    return result


def _command(token: Token) -> Any:
    return token.type.replace("_", " ")


def _label(token: Token) -> str:
    return unquoted(token) if token.type == "STRING" else nfc(str(token))


@v_args(inline=True)
class _Builder(Transformer_NonRecursive[Token, Query]):
    """Has a method for each rule of the grammar."""

    def __init__(self, text: str) -> None:
        super().__init__(visit_tokens=False)
        self._text = text

    def build(self, parsed: Tree[Token]) -> Query:
        try:
            return self.transform(parsed)
        except VisitError as error:
            raise error.orig_exc from None

    def query(self, header: Query, *clauses: Source | Step) -> Query:
        source = next((clause for clause in clauses if isinstance(clause, Source)), None)
        steps = tuple(clause for clause in clauses if isinstance(clause, Step))
        return Query(header.kind, header.columns, header.shows_id, source, steps)

    def inline(self, column: Named) -> Query:
        return Query("inline", (column,), shows_id=False)

    def header(self, kind: Token, *rest: Token | Named) -> Query:
        columns = tuple(column for column in rest if isinstance(column, Named))
        return Query(_command(kind), columns, len(columns) == len(rest) or (kind.type == "LIST" and not columns))

    def step(self, command: Token, *keys: Named | SortKey) -> Step:
        return Step(_command(command), tuple(SortKey(key, False) if isinstance(key, Named) else key for key in keys))

    def sort_key(self, by: Named, direction: str = "") -> SortKey:
        return SortKey(by, direction.lower().startswith("desc"))

    def named(self, column: Named, name: Token | None = None) -> Named:
        return column if name is None else Named(column.expression, _label(name))

    @v_args(meta=True, inline=True)
    def unnamed(self, meta: Any, expression: tree.Expression) -> Named:
        return Named(expression, nfc("".join(map(str.strip, lines_of(self._text[meta.start_pos : meta.end_pos])))))

    def source_clause(self, source: Source) -> Source:
        return source

    def sources(self, *children: Source | Token) -> Source:
        return _chained(children, lambda word, parts: Source(word, parts=parts))

    def negated_source(self, source: Source) -> Source:
        return Source("not", parts=(source,))

    def outgoing(self, link: Token) -> Source:
        return Source("outgoing", Link.parse(link).target)

    def incoming(self, link: Token) -> Source:
        return Source("incoming", Link.parse(link).target)

    def path(self, path: Token) -> Source:
        return Source("path", unquoted(path))

    def tag(self, tag: Token) -> Source:
        return Source("tag", tag[1:])

    def csv(self, opening: Token, _path: Token) -> Source:
        raise SyntaxProblem(opening.start_pos or 0, "csv() reads a file or a web address, and queries read only notes")

    def function(self, parameters: Token, body: tree.Expression) -> tree.Expression:
        return tree.Lambda(tuple(re.findall(r"[^\s(),=>]+", nfc(parameters))), body)

    def logical(self, *children: tree.Expression | Token) -> tree.Expression:
        return _chained(children, tree.Logical)

    def binary(self, left: tree.Expression, operator: Token, right: tree.Expression) -> tree.Expression:
        return tree.Binary(str(operator), left, right)

    def negated(self, operand: tree.Expression) -> tree.Expression:
        return tree.Unary("!", operand)

    def member(self, target: tree.Expression, name: Token) -> tree.Expression:
        return tree.Member(target, _label(name))

    def index(self, target: tree.Expression, key: tree.Expression) -> tree.Expression:
        return tree.Index(target, key)

    @v_args(meta=True, inline=True)
    def call(self, meta: Any, called: tree.Expression, arguments: tuple[tree.Expression, ...]) -> tree.Expression:
        if isinstance(called, tree.Member) and called.name in FUNCTIONS:
            raise SyntaxProblem(meta.start_pos, f"values have no methods; write {called.name}(value, …)")
        if not isinstance(called, tree.Name):
            return tree.Apply(called, arguments)
        if called.name not in FUNCTIONS:
            close = get_close_matches(called.name[:40].lower(), FUNCTIONS, 1)
            advice = f"; the nearest is {close[0]}" if close else ""
            raise SyntaxProblem(meta.start_pos, f"there is no function {called.name[:40]}{advice}")
        return tree.Call(called.name, arguments)

    def grouped(self, expression: tree.Expression) -> tree.Expression:
        return expression

    def listed(self, items: tuple[tree.Expression, ...]) -> tree.Expression:
        return tree.ListOf(items)

    def items(self, *items: tree.Expression) -> tuple[tree.Expression, ...]:
        return items

    def keyed(self, *pairs: tuple[str, tree.Expression]) -> tree.Expression:
        return tree.ObjectOf(pairs)

    def pair(self, key: Token, value: tree.Expression) -> tuple[str, tree.Expression]:
        return _label(key), value

    def name(self, name: Token) -> tree.Expression:
        return tree.Name(_label(name))

    def literal(self, token: Token) -> tree.Expression:
        match token.type:
            case "NUMBER":
                return tree.Literal(float(token))
            case "STRING":
                return tree.Literal(unquoted(token))
            case "CONSTANT":
                return tree.Literal(_CONSTANTS[token.lower()])
            case "LINK" | "EMBED":
                return tree.Literal(Link.parse(str(token)))
        function, _, rest = token.partition("(")
        text = rest[:-1].strip()
        if function == "date" and not (re.fullmatch(RELATIVE_DATE, text) or parse_date(text)):
            raise SyntaxProblem(token.start_pos or 0, f"{text[:40]} is no date")
        return tree.Call(function, (tree.Literal(text),))
