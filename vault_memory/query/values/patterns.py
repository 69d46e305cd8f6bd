"""JavaScript's regular expressions, translated for the `regex` package, which can give up on one in time."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from time import monotonic

import regex

from vault_memory.query import limits
from vault_memory.query.failures import EvaluationError
from vault_memory.query.values.texts import WHITESPACE, well_formed

_ESCAPE = r"\\(?:u[dD][89abAB]\w\w\\u\w{4}|u\{\w+\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[pP]\{[\w=]+\}|c[A-Za-z]|k<\w+>|.)"
_TOKEN = re.compile(rf"{_ESCAPE}|\[(?:\\.|[^\]\\])*+\]|\(\?(?:[:=!]|<[=!]|<\w+>)|\{{[0-9]+(?:,[0-9]*)?\}}|.", re.DOTALL)
_IN_CLASS = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
_REFERENCE = re.compile(r"\$(?:[$&`']|[0-9]{1,2}|<\w+>)")
_WORD, _BREAKS = "A-Za-z0-9_", r"\n\r\u2028\u2029"
_SETS = {"d": "0-9", "w": _WORD, "s": WHITESPACE}
_BOUNDARIES = {r"\b": r"(?a:\b)", r"\B": r"(?a:\B)", "[]": "(?!)", "[^]": "(?s:.)"}
_ALONE_SECONDS = 0.02
_GROWTH = 3
"""How much longer than the limit an expression may get when its sets, such as `\\s`, are written out."""


@dataclass(frozen=True, slots=True)
class Regex:
    """A regular expression as written between slashes. One that is not valid raises `EvaluationError`.

    Compiling is slow, so that waits for the first match, when the query's time is running. A few faults show only then.
    """

    source: str
    flags: str = ""

    def __post_init__(self) -> None:
        _pattern(self.source, self.flags)

    @property
    def parts(self) -> tuple[str]:
        return (self.source,)

    def __str__(self) -> str:
        return f"/{self.source}/{self.flags}"

    def matches(self, text: str) -> Iterator[regex.Match[str]]:
        """Yields every match, whatever the `g` flag says."""
        pattern, start, deadline = _compiled(self.source, self.flags), 0, monotonic() + limits.PATTERN_SECONDS
        try:
            while start <= len(text) and (found := _search(pattern, text, start, deadline)):
                yield found
                start = found.end() + (found.end() == found.start())
        except (TimeoutError, MemoryError):
            what = f"the regular expression {str(self)[:80]} took more than {limits.PATTERN_SECONDS:g} s on one text"
            raise limits.exceeded("time", what, "Avoid repeats inside repeats") from None

    def test(self, text: str) -> bool:
        return next(self.matches(text), None) is not None

    def replace(self, text: str, replacement: str) -> str:
        """Replaces the first match, or all with the `g` flag. The replacement may hold `$1`, `$&` and the like."""
        pieces: list[str] = []
        limits.require_size(each := len(replacement) + replacement.count("$") * limits.ITEM_SIZE)
        end, size = 0, len(text)
        references = _REFERENCE.findall(replacement)
        literals = _REFERENCE.split(replacement)
        for found in self.matches(text):
            pieces += text[end : found.start()], literals[0]
            limits.require_size(size := size + each)
            for reference, literal in zip(references, literals[1:], strict=True):
                pieces += (part := _referenced(reference, found)), literal
                limits.require_size(size := size + len(part))
            end = found.end()
            if "g" not in self.flags:
                break
        return "".join(pieces) + text[end:]

    def split(self, text: str) -> list[str | None]:
        """Splits at each match, and keeps what its groups captured."""
        if not text:
            return [] if self.test(text) else [""]
        pieces: list[str | None] = []
        end = size = 0
        for found in self.matches(text):
            if found.end() > end and found.start() < len(text):
                pieces += (added := [text[end : found.start()], *found.groups()])
                limits.require_size(size := size + limits.size_of(added))
                end = found.end()
        return [*pieces, text[end:]]


def _search(pattern: regex.Pattern[str], text: str, start: int, deadline: float) -> regex.Match[str] | None:
    """Finds the next match before the deadline. Letting other threads run costs a wait, so only a slow search does."""
    if (seconds := deadline - monotonic()) <= 0:
        raise TimeoutError
    with suppress(TimeoutError):
        return pattern.search(text, start, concurrent=False, timeout=_ALONE_SECONDS)
    return pattern.search(text, start, concurrent=True, timeout=seconds)


def _referenced(reference: str, found: regex.Match[str]) -> str:
    name = reference[1:]
    if name[0] == "<":
        return (found.groupdict().get(name[1:-1]) or "") if found.re.groupindex else reference
    if name.isdigit():
        digits = next((n for n in (name, name[0]) if 0 < int(n) <= found.re.groups), None)
        return reference if digits is None else (found[int(digits)] or "") + name[len(digits) :]
    if name in "`'":
        return found.string[: found.start()] if name == "`" else found.string[found.end() :]
    return found[0] if name == "&" else "$"


@lru_cache(64)
def _pattern(source: str, flags: str) -> str:
    """Returns the expression in the syntax of the `regex` package."""
    if set(flags) - set("dgimsuvy") or len(set(flags)) < len(flags):
        raise EvaluationError(f"{flags[:20]} are not flags of a regular expression")
    _require_small(len(source))
    try:
        tokens = _checked(found[0] for found in _TOKEN.finditer(source))
        pattern = "".join(_translated(token, flags) for token in tokens)
    except (ValueError, OverflowError) as error:
        raise _invalid(source, error) from None
    _require_small(len(pattern) // _GROWTH)
    return rf"(?-f)\G(?:{pattern})" if "y" in flags else f"(?-f){pattern}"


@lru_cache(64)
def _compiled(source: str, flags: str) -> regex.Pattern[str]:
    options = regex.VERSION1 | regex.IGNORECASE * ("i" in flags)
    try:
        return regex.compile(_pattern(source, flags), options, cache_pattern=False)
    except (regex.error, ValueError, OverflowError) as error:
        raise _invalid(source, error) from None


def _invalid(source: str, error: Exception) -> EvaluationError:
    return EvaluationError(f"/{source[:80]}/ is not a regular expression: {getattr(error, 'msg', error)}")


def _require_small(size: int) -> None:
    if size > limits.PATTERN_SIZE:
        what = f"a regular expression is over {limits.PATTERN_SIZE:,} characters with its repeats written out"
        raise limits.exceeded("size", what, "Use smaller counts")


def _checked(tokens: Iterable[str]) -> Iterator[str]:
    """Refuses what only the `regex` package would accept, and counted repeats that it would unroll without end."""
    sizes, last, previous = [0], 0, ""
    for token in tokens:
        if token in ("[", "\\") or (previous in "(|" and token in "?*+") or (token == ")" and len(sizes) == 1):
            raise ValueError(f"{token} is out of place")
        if token[0] == "(":
            sizes.append(0)
            if len(sizes) > limits.NESTING // 2:
                raise ValueError("its groups nest too deep")
        elif token == ")":
            last = sizes.pop()
            sizes[-1] += last
        elif token == "+" or (token[0] == "{" and len(token) > 1):
            added = last * (1 if token == "+" else int(token[1:-1].partition(",")[0]))
            sizes[-1], last = sizes[-1] + added, last + added
        else:
            sizes[-1], last = sizes[-1] + 1, 1
        _require_small(sizes[-1])
        yield (previous := token)
    if len(sizes) > 1:
        raise ValueError("a bracket is never closed")


def _translated(token: str, flags: str) -> str:
    if token in _BOUNDARIES:
        return _BOUNDARIES[token]
    if token[0] == "[":
        negated = token[1] == "^"
        members = _IN_CLASS.findall(token[1 + negated : -1])
        # A hyphen makes a range only between two single characters.
        written = [_escaped(m) if m[0] == "\\" else regex.escape(m) for m in members]
        place = 1
        while place < len(members) - 1:
            if members[place] == "-" and not any(
                written[place + side].startswith(("[", r"\p", r"\P")) for side in (-1, 1)
            ):
                written[place], place = "-", place + 2
            place += 1
        return f"[{'^' * negated}{''.join(written)}]"
    if token[0] == "\\":
        return _escaped(token)
    if token in "^$":
        return f"(?{'<' * (token == '^')}![^{_BREAKS}])" if "m" in flags else r"\A" if token == "^" else r"\Z"
    if token == ".":
        return "(?s:.)" if "s" in flags else f"[^{_BREAKS}]"
    return rf"\{token}" if token in "{}" else token


def _escaped(token: str) -> str:
    letter, rest = token[1], token[2:]
    if letter.lower() in _SETS:
        return f"[{'^' * letter.isupper()}{_SETS[letter.lower()]}]"
    if letter in "ux" and rest:
        return regex.escape(well_formed("".join(chr(int(code, 16)) for code in rest.strip("{}").split(r"\u"))))
    if letter in "ck" and rest:
        return regex.escape(chr(ord(rest) % 32)) if letter == "c" else rf"\g{rest}"
    return token if rest or letter in "0123456789bfnrtv" else regex.escape(letter)
