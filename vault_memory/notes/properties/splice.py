"""Changing a note's properties without touching any other byte."""

from collections.abc import Mapping
from typing import Any

from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.limits import FRONTMATTER_BYTES
from vault_memory.model.text import lines_of
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.properties.header import BOM, Header, find_header, require_room_for_header
from vault_memory.notes.properties.yaml_editor import YamlEditor
from vault_memory.notes.properties.yaml_reader import same_value
from vault_memory.notes.properties.yaml_writer import require_room, storable

# YAML allows 1,024 characters for a name as written, and an escape takes six.
_NAME_CHARACTERS = 170


def set_properties(text: str, changes: Mapping[str, Any]) -> str:
    """`text` with each property in `changes` set, or removed if its value is None.

    Only the lines of values that differ change, and removing a property just added restores the exact text.
    Raises `InvalidArgument` if the header is broken or cannot be changed safely, and `TooLarge` past the limit.
    """
    if not changes:
        return text
    document = parse_document(text)
    require_readable(document)
    wanted = dict(document.properties)
    for name, value in changes.items():
        if value is None:
            wanted.pop(name, None)
        else:
            wanted[name] = value
    return with_properties(document, wanted)


def with_properties(document: Document, properties: Mapping[str, Any], *, is_new: bool = False) -> str:
    """The note's text holding exactly `properties`, as `set_properties` does it. Here None is an empty value."""
    require_room(properties)
    wanted = {storable(name, name): storable(value, name) for name, value in properties.items()}
    if same_value(wanted, document.properties):
        return document.text
    require_readable(document)
    for name in wanted.keys() - document.properties.keys():
        if not name.strip() or len(name) > _NAME_CHARACTERS:
            raise InvalidArgument(f"{name[:40]!r} cannot name a property. Use 1 to {_NAME_CHARACTERS} characters.")
    if document.head in ("", BOM):
        require_room_for_header(document.body, is_new=is_new)
    mark = BOM if document.head.startswith(BOM) else ""
    text = mark + _new_header(document, wanted) + document.body
    result = parse_document(text)
    if result.problem or result.body != document.body or not same_value(result.properties, wanted):
        raise _refusal(text)
    return text


def new_note_text(properties: Mapping[str, Any], body: str) -> str:
    """Returns the text of a note. The header is made first, so a body that starts like one stays a body."""
    return with_properties(parse_document(""), properties) + body


def require_readable(document: Document) -> None:
    """Raise the error behind `document.problem`, if there is one."""
    if document.problem and (header := find_header(document.text)) and header.error:
        raise header.error


def _new_header(document: Document, wanted: dict[str, Any]) -> str:
    fence = "---" + document.newline
    existing = find_header(document.text)
    header = existing or Header(fence, "", fence)
    newline = header.opening.lstrip("-+ \t")
    if header.is_toml:
        from vault_memory.notes.properties.toml_editor import rewrite_toml

        source = rewrite_toml(header.source, wanted, newline)
    else:
        source = YamlEditor(header.source, newline).rewrite(header.root, wanted)
    if len(source.encode()) > FRONTMATTER_BYTES:
        raise TooLarge(f"The frontmatter would pass {FRONTMATTER_BYTES // 1024} KB. Move long values into the body.")
    # Some site generators refuse a page without one, even if it is empty.
    if header.is_toml:
        return header.opening + source + header.closing
    # A header goes with its last property. One that was there empty gains a blank line, which marks it to stay.
    if existing and not header.source.strip():
        source += newline
    elif not source.strip():
        if not source and not parse_document(document.body).head:
            return ""
        source = "".join(lines_of(source)[:-1])
    return header.opening + source + header.closing


def _refusal(attempt: str) -> Exception:
    header = find_header(attempt)
    if header and isinstance(header.error, TooLarge):
        return header.error
    if header and header.is_toml:
        return InvalidArgument(
            "That change cannot be made in the TOML header (+++) without rearranging it. Make it in an editor."
        )
    return InvalidArgument(
        "That change cannot be made without disturbing other properties, as when a YAML alias shares the value. "
        "Change the frontmatter in an editor."
    )
