"""The Agent Skills format, and the same as one JSON object."""

import json
import re
from dataclasses import dataclass
from typing import Any

from vault_memory.errors import InvalidArgument
from vault_memory.notes.document import parse_document
from vault_memory.notes.properties.header import BOM
from vault_memory.notes.properties.splice import new_note_text

_NAME = re.compile(r"(?=.{1,64}\Z)[a-z0-9]+(?:-[a-z0-9]+)*")
_LONGEST = {"description": 1024, "compatibility": 500}
_BODY = ("instructions", "content", "body")
"""What JSON may call the text under the header."""


@dataclass(frozen=True)
class Definition:
    name: str
    text: str
    """The skill in the form of a `SKILL.md`."""


def is_json(content: str) -> bool:
    return content.removeprefix(BOM).lstrip().startswith("{")


def is_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None


def markdown_of(content: str) -> str:
    if not is_json(content):
        return content
    try:
        fields = json.loads(content.removeprefix(BOM))
        json.dumps(fields, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise InvalidArgument(f"The skill starts like JSON but is not: {error}.") from None
    parts = [fields.pop(name) for name in _BODY if name in fields]
    if len(parts) > 1 or not all(isinstance(part, str) for part in parts):
        raise InvalidArgument("A skill in JSON has its Markdown as one text, under instructions.")
    properties = {"allowed-tools" if name == "allowedTools" else name: value for name, value in fields.items()}
    return new_note_text({k: v for k, v in properties.items() if v is not None}, "".join(parts))


def json_of(text: str) -> str:
    document = parse_document(text)
    return json.dumps(document.properties | {"instructions": document.body}, ensure_ascii=False, indent=2)


def definition_of(content: str) -> Definition:
    """Parses a skill in Markdown or JSON, and refuses one that an agent's client would not load."""
    document = parse_document(text := markdown_of(content))
    if fault := document.problem or fault_in(document.properties):
        raise InvalidArgument(fault)
    return Definition(str(document.properties["name"]), text)


def fault_in(properties: dict[str, Any]) -> str | None:
    if not properties:
        return "A skill starts with a header between two lines of ---, with its name and description."
    if (name := properties.get("name")) is None or not is_name(str(name)):
        return "A skill's name is up to 64 of a-z and 0-9, with single hyphens between, such as fire-kiln."
    if not (isinstance(description := properties.get("description"), str) and description.strip()):
        return "A skill needs a description: what it does, and when to use it."
    for field, most in _LONGEST.items():
        if len(str(properties.get(field, ""))) > most:
            return f"A skill's {field} is at most {most:,} characters. Move the rest into its text."
    if not isinstance(properties.get("metadata") or {}, dict):
        return "A skill's metadata is a map of names to texts."
    return None
