"""What goes into an agent client's settings to connect it to a vault."""

import json
import os
import sys
from pathlib import Path
from typing import Any

from vault_memory.client.agent_clients import AgentClient
from vault_memory.client.mcp_texts import NAME
from vault_memory.system.processes import as_typed

TOKEN_VARIABLE = "VAULT_MEMORY_TOKEN"
FOLDER_VARIABLES = ("VAULT_MEMORY_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


def python_command(module: str) -> list[str]:
    """A client's PATH is not the user's, so it is given this very Python. `-P` keeps its project's modules out."""
    return [sys.executable, "-P", "-m", module]


def environment() -> dict[str, str]:
    """The variables that move the user's data folders. A client without them would not find the vault's owner."""
    names = FOLDER_VARIABLES[:1] if os.environ.get(FOLDER_VARIABLES[0]) else FOLDER_VARIABLES[1:]
    return {name: str(Path(value).expanduser().resolve()) for name in names if (value := os.environ.get(name))}


def server_options(root: Path | str, *, read_only: bool, tools: str | None = None) -> list[str]:
    return ["--vault", str(root), *tool_options(tools, read_only=read_only)]


def tool_options(tools: str | None, *, read_only: bool) -> list[str]:
    return [*(["--tools", tools] if tools else []), *(["--read-only"] if read_only else [])]


def program_entry(client: AgentClient, options: list[str], variables: dict[str, str] | None = None) -> dict[str, Any]:
    """Has the client start `vault-memory mcp` with these options, and by default with `environment()`."""
    command, *arguments = python_command("vault_memory")
    arguments += ["mcp", *options]
    variables = environment() if variables is None else variables
    entry = {"type": "stdio" if client.typed else None, "command": command, "args": arguments, "env": variables}
    return {name: value for name, value in entry.items() if value}


def http_entry(client: AgentClient, address: str, token: str | None, *, by_variable: bool = False) -> dict[str, Any]:
    """Without a token the client signs in by OAuth. `by_variable` has it take the token from its environment."""
    entry: dict[str, Any] = dict([client.url_mark] if client.url_mark else []) | {str(client.url_key): address}
    is_toml = client.syntax == "toml"
    if by_variable and is_toml:
        return entry | {"bearer_token_env_var": TOKEN_VARIABLE}
    if by_variable and client.variable:
        token = client.variable.format(TOKEN_VARIABLE)
    return entry | ({"http_headers" if is_toml else "headers": {"Authorization": f"Bearer {token}"}} if token else {})


def snippet(client: AgentClient, entry: dict[str, Any]) -> str:
    """A settings file that holds this entry alone."""
    if client.syntax != "toml":
        return laid_out({client.key: {NAME: entry}})
    tables = {name: value for name, value in entry.items() if isinstance(value, dict)}
    values = {name: value for name, value in entry.items() if name not in tables and value is not None}
    values |= {f"{table}.{name}": value for table in tables for name, value in tables[table].items()}
    # JSON's strings and lists of them are TOML's too.
    return "\n".join([f"[{client.key}.{NAME}]", *(f"{name} = {laid_out(value)}" for name, value in values.items())])


def laid_out(value: object, unit: str = "  ") -> str:
    """Indented JSON, with each list of plain values on one line."""
    if isinstance(value, dict) and value:
        brackets, items = "{}", [f"{laid_out(name)}: {laid_out(item, unit)}" for name, item in value.items()]
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        brackets, items = "[]", [laid_out(item, unit) for item in value]
    else:
        return json.dumps(value, ensure_ascii=False)
    return (f"{brackets[0]}\n" + ",\n".join(items)).replace("\n", f"\n{unit}") + f"\n{brackets[1]}"


def command_line(*words: str) -> str:
    """A command of ours, as the user would type it."""
    return as_typed([NAME, *words])
