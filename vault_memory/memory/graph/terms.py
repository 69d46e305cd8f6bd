"""The vocabulary, and values as N-Triples terms."""

import json
import math
import re
from contextlib import suppress
from datetime import UTC, date, datetime
from functools import lru_cache
from urllib.parse import quote

from vault_memory.model.paths import NotePath

PREFIXES = {
    "mem": "https://ns.flur.ee/memory#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
IS_A = f"<{PREFIXES['rdf']}type>"

_UNSAFE = re.compile(r"[^A-Za-z0-9_./~\u00a1-\ud7ff\uf900-\ufdcf\U00010000-\U0001fffd\U00020000-\U0002fffd-]+")
_SEPARATORS = re.compile(r"[\s_-]+")
_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?", re.ASCII)
_DECIMAL = re.compile(r"-?\d{1,18}\.\d{1,18}")
"""The numbers that the engine's decimals hold exactly."""


def _escaped(name: str) -> str:
    return _UNSAFE.sub(lambda match: quote(match[0], errors="replace"), name)


def note_term(path: NotePath) -> str:
    """Returns a note's IRI, such as `<note:/team/Our%20plan>`."""
    return f"<note:{_escaped(path.wire)}>"


@lru_cache(maxsize=1024)
def mem(name: str) -> str:
    return f"<{PREFIXES['mem']}{_escaped(name)}>"


def class_term(name: str) -> str:
    """Returns the class for a type or kind, such as `mem:TaskComplete` for `task-complete`."""
    return mem("".join(word.capitalize() for word in _SEPARATORS.split(name)))


def text_term(text: str) -> str:
    # N-Triples has all of JSON's escapes.
    return json.dumps(text, ensure_ascii=False)


def value_term(value: str | float | bool) -> str:
    """Returns a literal, typed if it is a number, a boolean, or an ISO date or time. A time with no zone is UTC."""
    if isinstance(value, bool):
        return _typed(str(value).lower(), "boolean")
    if isinstance(value, int):
        return _typed(str(value), "integer")
    if isinstance(value, float) and math.isfinite(value):
        # A query's `0.8` is a decimal, and a triple pattern matches only its own type.
        return _typed(repr(value), "decimal" if _DECIMAL.fullmatch(repr(value)) else "double")
    text = str(value)
    if time := _TIME.fullmatch(text):
        with suppress(ValueError):
            if not time[1]:
                return _typed(date.fromisoformat(text).isoformat(), "date")
            moment = datetime.fromisoformat(text)
            return _typed(moment.replace(tzinfo=moment.tzinfo or UTC).isoformat(), "dateTime")
    return text_term(text)


def _typed(text: str, datatype: str) -> str:
    return f'"{text}"^^<{PREFIXES["xsd"]}{datatype}>'
