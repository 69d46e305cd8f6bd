"""Our entry in a TOML settings file."""

import re
import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from vault_memory.cli.install.text import Unusable, line_at, with_paragraph
from vault_memory.client.agent_clients import AgentClient
from vault_memory.client.agent_entries import snippet
from vault_memory.client.mcp_texts import NAME


def entry_in(text: str, client: AgentClient) -> dict[str, Any]:
    """Empty if there is none. Raises Unusable."""
    try:
        table = _values(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        raise Unusable("it is not valid TOML", int(found[1]) if found else line_at(text, len(text.rstrip()))) from None
    for key in (client.key, NAME):
        if not isinstance(table := table.get(key, {}), dict):
            raise Unusable(f'"{key}" should be a table')
    return table


def with_entry(text: str, client: AgentClient, entry: dict[str, Any]) -> str:
    """Raises Unusable rather than give a text in which anything else has changed."""
    wanted = _values(text)
    _merge(wanted, {client.key: {NAME: entry}})
    if wanted == _values(text):
        return text
    for candidate in _candidates(text, client, entry):
        with suppress(tomllib.TOMLDecodeError):
            if _values(candidate) == wanted:
                return candidate
    raise Unusable(f"{client.key}.{NAME} cannot be set without rearranging other settings, unless you remove it first")


def _candidates(text: str, client: AgentClient, entry: dict[str, Any]) -> Iterator[str]:
    """Ways to set it, least rewritten first: tomlkit reorders some tables that it was not asked about."""
    yield with_paragraph(text, snippet(client, entry))
    ours = rf"\[{client.key}\.{NAME}[].]"
    section = re.search(rf"^{ours}.*?(?=^(?!{ours})\[|\Z)", text, re.MULTILINE | re.DOTALL)
    for start, end in [*([section.span()] if section else []), (0, len(text))]:
        part = text[start:end]
        # tomlkit ends the lines that it adds with LF.
        newline = "\r\n" if 0 < part.count("\r\n") == part.count("\n") else "\n"
        with suppress(TOMLKitError):
            document = tomlkit.parse(part.replace(newline, "\n"))
            if document.as_string().replace("\n", newline) == part:
                _merge(document, {client.key: {NAME: entry}})
                yield text[:start] + document.as_string().replace("\n", newline) + text[end:]


def _values(text: str) -> dict[str, Any]:
    """Fractions stay text, since NaN is unequal to itself."""
    return tomllib.loads(text, parse_float=str)


def _merge(table: MutableMapping[str, Any], values: dict[str, Any]) -> None:
    for name, value in values.items():
        present = table.get(name)
        if isinstance(value, dict) and isinstance(present, MutableMapping):
            _merge(present, value)
        elif isinstance(value, list) and isinstance(present, list):
            _refill(present, value)
        elif present != value:
            table[name] = _inline(value)


def _refill(items: list[Any], values: list[Any]) -> None:
    """Item by item, which keeps the list's layout and comments."""
    for index, value in enumerate(values):
        if index == len(items):
            items.append(value)
        elif items[index] != value:
            items[index] = value
    while len(items) > len(values):
        del items[-1]


def _inline(value: Any) -> Any:
    """An inline table is valid wherever it is put."""
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({name: _inline(item) for name, item in value.items()})
    return table
