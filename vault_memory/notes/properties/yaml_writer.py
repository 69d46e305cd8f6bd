"""New values written as YAML that Obsidian, this package and YAML 1.1 readers all read the same way."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any

from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.limits import FRONTMATTER_BYTES
from vault_memory.notes.properties.yaml_reader import MAX_DEPTH, plain_value

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SYNTAX = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@`=<~+.\s]|:\s|\s#|[:\s]$""")
_FLOW_SYNTAX = re.compile(r"[,\[\]{}?:]")
_OTHER_TYPE = re.compile(r"(?i:yes|no|on|off|true|false|null|0[xob][0-9a-f_]+|[0-9][0-9_:.]*(?:e[-+]?[0-9]+)?)")
_DATE_LIKE = re.compile(r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}(?:[Tt ]+[0-9]{1,2}:[0-9:.Z+\- ]*)?")


def require_room(properties: Mapping[str, Any]) -> None:
    """Refuses properties that cannot fit a header however they are written, without looking at them all."""
    room, pending = FRONTMATTER_BYTES, list[Any]([properties])
    while pending:
        value = pending.pop()
        if isinstance(value, Mapping):
            value = [*value, *value.values()]
        if isinstance(value, list):
            room -= len(value)
            pending += value
        elif isinstance(value, str):
            room -= max(len(value) - 1, 0)
        if room < 0:
            raise TooLarge(f"The properties are over {FRONTMATTER_BYTES // 1024} KB. Move long values into the body.")


def storable(value: Any, name: str, depth: int = 1) -> Any:
    """`value` as it will read back: dates, and numbers that JSON cannot carry, become text."""
    if isinstance(value, str):
        if _SURROGATE.search(value):
            raise InvalidArgument(f"The property {name!r} holds half of a surrogate pair. Send valid Unicode.")
        return value
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, float) and not math.isfinite(value):
        return ".nan" if math.isnan(value) else "-.inf" if value < 0 else ".inf"
    if isinstance(value, int | float):
        return plain_value(repr(value))
    if isinstance(value, date):
        return value.isoformat()
    if depth >= MAX_DEPTH:
        raise InvalidArgument(f"The property {name!r} nests more than {MAX_DEPTH} levels deep. Flatten it.")
    if isinstance(value, Mapping):
        return {storable(str(key), name): storable(item, name, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [storable(item, name, depth + 1) for item in value]
    raise InvalidArgument(f"The property {name!r} holds a {type(value).__name__}. Use a JSON value.")


def is_block(value: Any) -> bool:
    """Whether `value` takes lines of its own when nothing says otherwise."""
    return isinstance(value, dict | list) and bool(value)


def inline(value: Any, quote: str = "", *, in_flow: bool = False) -> str:
    """`value` on one line. Text gets `quote` where that is possible, and double quotes where it needs some."""
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, quote, in_flow=True) for item in value) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(flow_pair(name, item, quote) for name, item in value.items()) + "}"
    if not isinstance(value, str):
        return json.dumps(value)
    if quote == "'" and not _UNPRINTABLE.search(value):
        return "'" + value.replace("'", "''") + "'"
    if quote != '"' and _can_be_plain(value) and not (in_flow and _FLOW_SYNTAX.search(value)):
        return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value, ensure_ascii=False))


def flow_pair(name: str, value: Any, quote: str) -> str:
    return f"{inline(name, quote, in_flow=True)}: {inline(value, quote, in_flow=True)}"


def block_lines(value: dict[str, Any] | list[Any], indent: str) -> list[str]:
    """A mapping or list in Obsidian's layout, as lines without endings."""
    if isinstance(value, list):
        return [line for item in value for line in item_lines(item, indent)]
    lines = []
    for name, item in value.items():
        label = f"{indent}{inline(name)}:"
        if is_block(item):
            lines += [label, *block_lines(item, indent + "  ")]
        else:
            lines.append(label if item is None else f"{label} {inline(item)}")
    return lines


def item_lines(item: Any, indent: str, quote: str = "") -> list[str]:
    if not is_block(item):
        return [f"{indent}- {inline(item, quote)}"]
    first, *rest = block_lines(item, indent + "  ")
    return [f"{indent}- {first.lstrip(' ')}", *rest]


def literal_lines(text: str, indent: str) -> list[str] | None:
    """`text` as a `|` scalar, its indicator first, or None if that style cannot hold it exactly."""
    lines = text.removesuffix("\n").split("\n")
    if not lines[0][:1].strip() or not lines[-1].strip() or any(map(_UNPRINTABLE.search, lines)):
        return None
    return ["|" if text.endswith("\n") else "|-", *(indent + line if line else "" for line in lines)]


def _can_be_plain(text: str) -> bool:
    if not text or _SYNTAX.search(text) or _UNPRINTABLE.search(text) or _OTHER_TYPE.fullmatch(text):
        return False
    if _DATE_LIKE.fullmatch(text):
        # Obsidian wants dates bare, but an impossible one makes other readers raise.
        try:
            datetime.fromisoformat(text)
        except ValueError:
            return False
    return True
