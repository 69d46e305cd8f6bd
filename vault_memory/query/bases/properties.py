"""What a file shows to a base: its note properties, and its fields such as `file.name`."""

from collections.abc import Callable
from typing import Any

from vault_memory.model.text import caseless
from vault_memory.notes.facts import property_tags
from vault_memory.query.bases.wording import default_label
from vault_memory.query.evaluator import Compiled, Variables
from vault_memory.query.files import File, Files, Link, wikilink_in
from vault_memory.query.values.dates import Date
from vault_memory.query.values.kinds import Markup, Value


def note_properties(file: File) -> dict[str, Value]:
    """Gives each property the kind that its value has. As in the app, the type declared for its name plays no part."""
    return {
        name: list(map(_tag, property_tags(value))) if value and name.lower() == "tags" else _typed(value, file.path)
        for name, value in file.properties.items()
    }


def _typed(value: Any, source: str) -> Value:
    if isinstance(value, str):
        return wikilink_in(value, source) or Date.parse(value) or value
    if isinstance(value, list):
        return [_typed(item, source) for item in value]
    return {name: _typed(item, source) for name, item in value.items()} if isinstance(value, dict) else value


def _tag(name: str) -> Markup:
    return Markup("tag", f"#{name}")


def _by_any_case(file: File) -> dict[str, Value]:
    exact = file.derived(note_properties)
    others = {folded: value for name, value in reversed(exact.items()) if (folded := caseless(name)) not in exact}
    return others | exact if others else exact


def property_reader(name: str) -> Compiled:
    """Returns the function that reads a note property. A name in another case counts if none has just this case."""
    folded = caseless(name)

    def read(file: File | None, variables: Variables) -> Value:
        if file is None:
            return None
        found = file.derived(_by_any_case)
        return found[name] if name in found else found.get(folded)

    return read


def file_name(file: File) -> str:
    return file.stem if file.is_note else file.name


def _tags(file: File) -> list[Markup]:
    """Returns the file's tags in the app's order: those of the body, then those of the properties."""
    stated = {tag for name, value in file.properties.items() if name.lower() == "tags" for tag in property_tags(value)}
    return [_tag(name) for name in sorted(file.tags, key=stated.__contains__)]


def _labelled(link: Link) -> Link:
    return Link(link.target, link.fragment, link.display or default_label(link), source=link.source)


def _embeds(file: File) -> list[Link]:
    return [_labelled(link) for link in file.links if link.embed]


def _links(file: File) -> list[Link]:
    return [_labelled(link) for link in file.links if not link.embed] + _embeds(file)


def _created(file: File) -> Date:
    return Date.at(file.created)


def _modified(file: File) -> Date:
    return Date.at(file.modified)


def file_fields(files: Files) -> dict[str, Callable[[File], Value]]:
    return {
        "file": lambda file: file,
        "name": lambda file: file.derived(file_name),
        "basename": lambda file: file.stem,
        "fullname": lambda file: file.name,
        "path": lambda file: file.path,
        "folder": lambda file: file.folder or "/",
        "ext": lambda file: file.extension,
        "size": lambda file: file.size,
        "ctime": lambda file: file.derived(_created),
        "mtime": lambda file: file.derived(_modified),
        "properties": lambda file: file.derived(note_properties),
        "tags": lambda file: file.derived(_tags),
        "links": lambda file: file.derived(_links),
        "embeds": lambda file: file.derived(_embeds),
        "backlinks": lambda file: [Link(other.path, display=other.stem) for other in files.backlinks(file)],
    }
