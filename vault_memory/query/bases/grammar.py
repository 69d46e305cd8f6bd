"""Parsing a filter or a formula into the shared expression tree."""

import re
from functools import cache, lru_cache

from lark import Lark, Token, Transformer, v_args

from vault_memory.query import tree
from vault_memory.query.failures import EvaluationError, SyntaxProblem
from vault_memory.query.parsing import parse
from vault_memory.query.values.patterns import Regex
from vault_memory.query.values.texts import well_formed

_GRAMMAR = r"""
?start: either
?either: both ("||" both)*
?both: equality ("&&" equality)*
?equality: comparison | equality EQUALITY comparison -> binary
?comparison: sum | comparison ORDER sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product PRODUCT signed -> binary
?signed: chain | (NOT | MINUS) signed -> unary
?chain: atom
    | chain "." NAME -> member
    | chain "." NAME "(" _items? ")" -> method
    | chain "[" either "]" -> index
?atom: NUMBER -> number
    | STRING -> string
    | REGEX -> regex
    | NAME -> name
    | NAME "(" _items? ")" -> call
    | "(" either ")"
    | "[" _items? "]" -> list_of
    | "{" (pair ("," pair)* ","?)? "}" -> object_of
_items: either ("," either)* ","?
pair: (NAME | STRING) ":" either

EQUALITY: "==" | "!="
ORDER: "<=" | ">=" | "<" | ">"
PRODUCT: "*" | "/" | "%"
PLUS: "+"
MINUS: "-"
NOT: "!"
NUMBER: /([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?/
STRING: /"([^"\\]|\\.)*"|'([^'\\]|\\.)*'/s
REGEX: /\/([^\/\\\[\n]|\\.|\[([^\]\\\n]|\\.)*\])+\/[a-z]*/
NAME: /([A-Za-z_$]|[^\x00-\x7f\s])([\w$]|[^\x00-\x7f\s\w])*/
%ignore /\s+/
"""
_WORDS = {"true": True, "false": False, "null": None}
_ESCAPE = re.compile(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_VARIABLES = {
    "filter": ("value", "index", "key"),
    "map": ("value", "index", "key"),
    "reduce": ("value", "index", "acc"),
}
"""The functions whose first argument is evaluated for each item, and the names that it can use."""
_OF_THE_ROW = ("link", "file", "image", "random")
"""These functions differ by row, so they get the row's file where a method gets its subject. Others get null."""
_NAMESPACES = tuple(map(tree.Name, ("note", "file", "formula", "this")))


@lru_cache(256)
def parse_expression(text: str) -> tree.Expression:
    """Parses a filter or a formula, or raises `SyntaxProblem`. A blank text is the value null."""
    try:
        return parse(_parser(), text) if text.strip() else tree.Literal(None)
    except SyntaxProblem as problem:
        if text.startswith("=", problem.index):
            raise SyntaxProblem(problem.index, "'=' is not expected here. Compare with ==") from None
        raise


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def _unquoted(token: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] else _ESCAPED.get(found[2], found[2])

    return well_formed(_ESCAPE.sub(unescaped, token[1:-1]))


@v_args(inline=True)
class _Builder(Transformer[Token, tree.Expression]):
    def either(self, *operands: tree.Expression) -> tree.Expression:
        return tree.Logical("or", operands)

    def both(self, *operands: tree.Expression) -> tree.Expression:
        return tree.Logical("and", operands)

    def binary(self, left: tree.Expression, operator: Token, right: tree.Expression) -> tree.Expression:
        return tree.Binary(str(operator), left, right)

    def unary(self, operator: Token, operand: tree.Expression) -> tree.Expression:
        return tree.Unary(str(operator), operand)

    def member(self, target: tree.Expression, name: Token) -> tree.Expression:
        return tree.Member(target, str(name))

    def index(self, target: tree.Expression, key: tree.Expression) -> tree.Expression:
        if target in _NAMESPACES and isinstance(key, tree.Literal) and isinstance(key.value, str):
            return tree.Member(target, key.value)
        return tree.Index(target, key)

    def method(self, target: tree.Expression, name: Token, *arguments: tree.Expression) -> tree.Expression:
        if name.lower() == "if":
            return self.call(name, target, *arguments)
        if arguments and (variables := _VARIABLES.get(name.lower())):
            arguments = (tree.Lambda(variables, arguments[0]), *arguments[1:])
        return tree.Call(str(name), (target, *arguments), is_method=True)

    def call(self, name: Token, *arguments: tree.Expression) -> tree.Expression:
        if name.lower() == "if" and len(arguments) in (2, 3):
            return tree.Conditional(*(*arguments, tree.Literal(None))[:3])
        row = tree.Name("file") if name.lower() in _OF_THE_ROW else tree.Literal(None)
        return tree.Call(str(name), (row, *arguments))

    def number(self, token: Token) -> tree.Expression:
        return tree.Literal(float(token))

    def string(self, token: Token) -> tree.Expression:
        return tree.Literal(_unquoted(token))

    def regex(self, token: Token) -> tree.Expression:
        source, _, flags = token[1:].rpartition("/")
        try:
            return tree.Literal(Regex(source, flags))
        except EvaluationError as error:
            raise SyntaxProblem(token.start_pos or 0, str(error)) from None

    def name(self, token: Token) -> tree.Expression:
        return tree.Literal(_WORDS[token]) if token in _WORDS else tree.Name(str(token))

    def list_of(self, *items: tree.Expression) -> tree.Expression:
        return tree.ListOf(items)

    def pair(self, name: Token, value: tree.Expression) -> tuple[str, tree.Expression]:
        return _unquoted(name) if name.type == "STRING" else str(name), value

    def object_of(self, *pairs: tuple[str, tree.Expression]) -> tree.Expression:
        return tree.ObjectOf(pairs)
