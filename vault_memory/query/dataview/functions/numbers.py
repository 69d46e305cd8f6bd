"""The functions of numbers, and those that make one value of a list."""

import re
from collections.abc import Iterable
from functools import partial, reduce

from vault_memory.query import limits
from vault_memory.query.dataview.functions.table import function, plain
from vault_memory.query.dataview.literals import NUMBER
from vault_memory.query.dataview.pages.notes import Pages
from vault_memory.query.dataview.rules.operators import Operator, operator_for
from vault_memory.query.dataview.rules.ordering import order_key
from vault_memory.query.failures import EvaluationError
from vault_memory.query.values import numbers
from vault_memory.query.values.kinds import Function, Value

_NUMBER = re.compile(NUMBER)
_SIGNS = {
    "USD": "$",
    "EUR": "€",
    "GBP": "£",
    "JPY": "¥",
    "INR": "₹",
    "KRW": "₩",
    "ILS": "₪",
    "VND": "₫",
    "PHP": "₱",
    "AUD": "A$",
    "CAD": "CA$",
    "NZD": "NZ$",
    "HKD": "HK$",
    "MXN": "MX$",
    "BRL": "R$",
    "TWD": "NT$",
    "CNY": "CN¥",
}
_DECIMALS = {
    **dict.fromkeys(("JPY", "KRW", "VND", "CLP", "ISK", "PYG", "UGX"), 0),
    **dict.fromkeys(("BHD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
}
_WORD = 2**32


def number_in(text: str) -> float | None:
    """Returns the first number in a text."""
    return float(found[0]) if (found := _NUMBER.search(text)) else None


def _round(number: float, digits: float | None = None) -> float:
    places = numbers.integer(digits or 0, 0, 100)
    return float(numbers.to_fixed(number, places)) if places else numbers.round_half_up(number)


def _currency(amount: float, code: str = "USD") -> str:
    """Writes an amount of money in American English."""
    if not re.fullmatch("[A-Z]{3}", code := code.upper()):
        raise EvaluationError(f"{code[:20]!r} is no currency code, such as EUR")
    places = _DECIMALS.get(code, 2)
    sign = _SIGNS.get(code) or f"{code}\xa0"
    return f"{'-' * (amount < 0)}{sign}{numbers.round_half_up(abs(amount), places):,.{places}f}"


@function("hash", "string number")
def _hash(pages: Pages, text: str, variant: float = 0) -> int:
    """The public cyrb53 hash, which Dataview uses, so that a shuffled order is the same in both."""
    seed = numbers.integer(variant) % _WORD
    low, high = 0xDEADBEEF ^ seed, 0x41C6CE57 ^ seed
    for place, unit in enumerate(memoryview(text.encode("utf-16", "surrogatepass")).cast("H")[1:]):
        low, high = (low ^ unit) * 2654435761 % _WORD, (high ^ unit) * 1597334677 % _WORD
        if not place % 10_000:
            pages.budget.check_time()
    low = _mixed(low, high)
    return _mixed(high, low) % 2**21 * _WORD + low


def _mixed(own: int, other: int) -> int:
    return ((own ^ own >> 16) * 2246822507 ^ (other ^ other >> 13) * 3266489909) % _WORD


def _extreme(pages: Pages, *values: Value, is_most: bool) -> Value:
    items = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    return _chosen(pages, [(item, item) for item in items], is_most)


def _extreme_by(pages: Pages, items: list[Value], key: Function, *, is_most: bool) -> Value:
    return _chosen(pages, [(pages.budget.made(key.call(item)), item) for item in items], is_most)


def _chosen(pages: Pages, keyed: list[tuple[Value, Value]], is_most: bool) -> Value:
    """Picks the first item with the least key, or the last with the greatest. Null keys are passed over."""
    if not (known := [pair for pair in keyed if pair[0] is not None]):
        return keyed[0][1] if keyed else None
    choose, pairs = (max, known[::-1]) if is_most else (min, known)
    return choose(pairs, key=lambda pair: order_key(pages, pair[0]))[1]


@function("reduce", "array string", each=(1,))
def _reduce(pages: Pages, items: list[Value], sign: str) -> Value:
    if sign not in ("+", "-", "*", "/", "&", "|"):
        raise EvaluationError("reduce takes one of the operators + - * / & |, or a function")
    return _folded(pages, operator_for(pages, sign), items) if items else None


@function("reduce", "array function")
def _reduce_by(pages: Pages, items: list[Value], combine: Function) -> Value:
    return (
        _folded(pages, combine.call, (items[0], *(item for item in items[1:] if item is not None))) if items else None
    )


def _folded(pages: Pages, combine: Operator, items: Iterable[Value]) -> Value:
    def step(so_far: Value, item: Value) -> Value:
        pages.budget.check_time()
        if isinstance(result := combine(so_far, item), str | list):
            limits.require_size(len(result))
        return result

    return reduce(step, items)


@function("average", "array")
def _average(pages: Pages, items: list[Value]) -> Value:
    total = _reduce(pages, items, "+")
    return None if total is None else operator_for(pages, "/")(total, len(items))


plain("number", "string", number_in, each=(0,))
plain("number", "number", lambda number: number)
plain("round", "number number|null?", _round, each=(0,))
plain("trunc", "number", numbers.truncate, each=(0,))
plain("floor", "number", numbers.floor, each=(0,))
plain("ceil", "number", numbers.ceil, each=(0,))
plain("currencyformat", "number string?", _currency, each=(0,))
function("hash", "string string number?")(lambda pages, seed, text, variant=0: _hash(pages, seed + text, variant))
function("min", "...")(partial(_extreme, is_most=False))
function("max", "...")(partial(_extreme, is_most=True))
function("minby", "array function")(partial(_extreme_by, is_most=False))
function("maxby", "array function")(partial(_extreme_by, is_most=True))
function("sum", "array")(partial(_reduce, sign="+"))
function("product", "array")(partial(_reduce, sign="*"))
plain("sum product average", "any", lambda value: value)
