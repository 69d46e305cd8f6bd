"""JavaScript's numbers: doubles that never overflow or fail, and how they are read and written."""

import math
import re
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal

_DECIMAL = re.compile(r"[-+]?(?:Infinity|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)")
_RADIX = re.compile(r"0(?:[xX][0-9a-fA-F]{1,200}|[oO][0-7]{1,200}|[bB][01]{1,200})")
_EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
_PLAIN_BELOW = 1e21
SAFE_INTEGER = 2**53


def number_text(number: float) -> str:
    """Writes a number as `String(number)` does."""
    if not math.isfinite(number):
        return "NaN" if math.isnan(number) else "Infinity" if number > 0 else "-Infinity"
    if abs(number) <= SAFE_INTEGER and number == int(number):
        return str(int(number))
    shortest = Decimal(repr(float(number))).normalize()
    return format(shortest, "f" if 1e-6 <= abs(number) < _PLAIN_BELOW else "e")


def parse_number(text: str) -> float:
    """Reads a whole text as `Number(text)` does: blank is 0, and what is no number is NaN."""
    text = text.strip()
    if _DECIMAL.fullmatch(text):
        return float(text)
    return float(int(text, 0)) if _RADIX.fullmatch(text) else math.nan if text else 0.0


def divide(left: float, right: float) -> float:
    if right:
        return left / right
    return math.copysign(math.inf, left) * math.copysign(1, right) if left and not math.isnan(left) else math.nan


def remainder(left: float, right: float) -> float:
    """Works out JavaScript's `%`, whose result has the sign of `left`."""
    return math.fmod(left, right) if right and math.isfinite(left) else math.nan


def _finite_only(rounding: Callable[[float], float]) -> Callable[[float], float]:
    return lambda number: float(rounding(number)) if math.isfinite(number) else number


floor, ceil, truncate = _finite_only(math.floor), _finite_only(math.ceil), _finite_only(math.trunc)


def round_half_up(number: float, digits: float = 0) -> float:
    """Rounds as `Math.round` does, after scaling by `digits` places. A half goes towards positive infinity."""
    scale = 10.0 ** integer(digits, -300, 300) if digits else 1.0
    if not math.isfinite(scaled := number * scale):
        return number
    whole = math.floor(scaled)
    return (whole + (scaled - whole >= 0.5)) / scale


def to_fixed(number: float, digits: int) -> str:
    """Writes a number as `toFixed` does, with 0 to 100 digits."""
    if not abs(number) < _PLAIN_BELOW:
        return number_text(number)
    return format(_EXACT.quantize(Decimal(number or 0), Decimal(1).scaleb(-digits)), "f")


def integer(number: float, lowest: int = -SAFE_INTEGER, highest: int = SAFE_INTEGER) -> int:
    """Makes a count or an index of a number: NaN is 0, a fraction is cut off, and the rest is kept within bounds."""
    return int(max(lowest, min(highest, 0 if math.isnan(number) else number)))
