"""Properties given as `name=value`, which is easier to type than JSON."""

import json
import re
from contextlib import suppress
from typing import Any

from vault_memory.notes.properties.yaml_reader import plain_value

_PAIR = re.compile(r"([^=<>!]+)(=|[<>]=?)(.*)", re.DOTALL)
_ANOTHER_PAIR = re.compile(r"[,;\s][\w-]+=")


def properties_in(pairs: list[str], *, may_compare: bool) -> dict[str, Any]:
    """Reads pairs into properties; a repeated name gets a list. With `may_compare`, `rating>6` is a filter."""
    found: dict[str, list[Any]] = {}
    for text in pairs:
        pair = _PAIR.fullmatch(text)
        if not pair or not (name := pair[1].strip()) or (pair[2] != "=" and not may_compare):
            forms = "name=value, name>value" if may_compare else "name=value"
            raise ValueError(f'give {forms} or a JSON object, such as status=read or {{"status": "read"}}')
        value = pair[3].strip()
        found.setdefault(name, []).append(_value(value) if pair[2] == "=" else pair[2] + value)
    return {name: values if len(values) > 1 else values[0] for name, values in found.items()}


def _value(text: str) -> Any:
    """Reads a value as frontmatter would, except that a wikilink needs no quotes and that only `null` is null."""
    if text.startswith("[[") and text.endswith("]]"):
        return text
    if text.startswith(("[", "{", '"')):
        with suppress(ValueError, RecursionError):
            json.dumps(value := json.loads(text), ensure_ascii=False, allow_nan=False).encode()
            return value
    if _ANOTHER_PAIR.search(text):
        raise ValueError('give each name=value by itself, or put a value that holds = in "double quotes"')
    if text.startswith("[") and text.endswith("]") and not set('[]{}"').intersection(text[1:-1]):
        return [_scalar(item.strip()) for item in text[1:-1].split(",") if item.strip()]
    return _scalar(text)


def _scalar(text: str) -> Any:
    return text if text in ("", "~") else plain_value(text)
