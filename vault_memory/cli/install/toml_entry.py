"""Our entry in a TOML settings file."""

import re
import tomllib
from collections.abc import Iterator, MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from vault_memory.cli.install.text import Unusable, line_at, with_paragraph, without_paragraph
from vault_memory.client.agent_clients import AgentClient
from vault_memory.client.agent_entries import snippet
from vault_memory.client.mcp_texts import NAME


def entry_in(text: str, client: AgentClient) -> dict[str, Any]:
    """Our entry in the settings, which is empty if there is none. Raises Unusable."""
    try:
        table = _values(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"at line (\d+)", str(error))
        raise Unusable("it is not valid TOML", int(found[1]) if found else line_at(text, len(text.rstrip()))) from None
    for key in (client.key, NAME):
        if not isinstance(table := table.get(key, {}), dict):
            raise Unusable(f'"{key}" should be a table')
    return table


def with_entry(text: str, client: AgentClient, entry: dict[str, Any] | None) -> str:
    """None removes the entry, or one of its keys. Raises Unusable rather than change anything else."""

    def values(text: str) -> dict[str, Any]:
        return {client.key: {}} | _values(text)

    wanted = values(text)
    _merge(wanted, {client.key: {NAME: entry}})
    if wanted == values(text):
        return text
    for candidate in _candidates(text, client, entry):
        with suppress(tomllib.TOMLDecodeError):
            if values(candidate) == wanted:
                return candidate
    raise Unusable(f"{client.key}.{NAME} cannot be changed without rearranging other settings, so remove it by hand")


def _candidates(text: str, client: AgentClient, entry: dict[str, Any] | None) -> Iterator[str]:
    """Texts that may have the entry, least rewritten first: tomlkit reorders tables that it was not asked about."""
    ours = rf"\[{client.key}\.{NAME}[].]"
    yield _without_tables(text, ours) if entry is None else with_paragraph(text, snippet(client, entry))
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


def _without_tables(text: str, header: str) -> str:
    """Comments after a table's last value stay, since they may be about the next."""
    table = rf"^[ \t]*{header}.*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*[^\s#[].*\n?)*"
    for found in reversed(list(re.finditer(table, text, re.MULTILINE))):
        text = without_paragraph(text, *found.span())
    return text


def _values(text: str) -> dict[str, Any]:
    """Fractions stay text, since NaN is unequal to itself."""
    return tomllib.loads(text, parse_float=str)


def _merge(table: MutableMapping[str, Any], values: dict[str, Any]) -> None:
    for name, value in values.items():
        present = table.get(name)
        if value is None:
            table.pop(name, None)
        elif isinstance(value, dict) and isinstance(present, MutableMapping):
            _merge(present, value)
        elif isinstance(value, list) and isinstance(present, list):
            _refill(present, value)
        elif present != value:
            table[name] = _inline(value)


def _refill(items: list[Any], values: list[Any]) -> None:
    """Gives the list these values item by item, which keeps its layout and comments."""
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
