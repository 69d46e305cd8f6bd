"""The edits that connect a client to a vault."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from vault_memory.cli.install import jsonc, splice, toml_entry
from vault_memory.cli.install.edits import Edit, read_with
from vault_memory.cli.install.rules import rules_block, with_rules
from vault_memory.cli.install.text import Unusable
from vault_memory.client.agent_clients import AgentClient, user_path
from vault_memory.client.agent_entries import program_entry, server_options, snippet
from vault_memory.client.manifest import DEFAULT_TOOLSETS, toolsets_in
from vault_memory.client.mcp_texts import NAME


@dataclass(frozen=True)
class Setup:
    root: Path
    project: Path | None = None
    tools: str | None = None
    read_only: bool = False
    rules: bool = True


def edits_for(client: AgentClient, setup: Setup) -> Iterator[Edit]:
    block = rules_block(toolsets_in(setup.tools or DEFAULT_TOOLSETS), read_only=setup.read_only)
    entry = program_entry(client, server_options(setup.root, read_only=setup.read_only, tools=setup.tools))
    # Clients keep keys in the user's file.
    private = not (setup.project and client.project.settings)
    yield Edit(_settings_file(client, setup), partial(_with_entry, client, entry), snippet(client, entry), private)
    if setup.rules and (path := _rules_file(client, setup)):
        header = client.rules_header if path.name.startswith(NAME) else ""
        yield Edit(path, partial(with_rules, block=block, header=header), block)


def warnings_for(client: AgentClient, setup: Setup) -> Iterator[str]:
    """What the user might not expect of those edits."""
    path = _settings_file(client, setup)
    if setup.project and not client.project.settings:
        yield f"{client.name} has no servers per project, so it gets this one in every project."
    arguments = read_with(path, partial(_entry_in, client)).get("args")
    arguments = arguments if isinstance(arguments, list) else []
    before = next((value for flag, value in pairwise(arguments) if flag == "--vault"), None)
    if before not in (None, str(setup.root)):
        yield f"This vault takes the place of {before} in {client.name}."
    if "--read-only" in arguments and not setup.read_only:
        yield f"{client.name} could only read until now. To keep it so, pass --read-only."
    if client.syntax == "json" and not read_with(path, _is_plain_json):
        yield f"{path} has comments or trailing commas. They stay, but {client.name} may not accept them."


def _settings_file(client: AgentClient, setup: Setup) -> Path:
    if setup.project and client.project.settings:
        return setup.project / client.project.settings
    return user_path(str(client.user.settings))


def _rules_file(client: AgentClient, setup: Setup) -> Path | None:
    """The one that the client reads already, so that ours neither hides it nor is hidden by it."""
    files = client.project if setup.project else client.user
    locate: Callable[[str], Path] = setup.project.joinpath if setup.project else user_path
    in_use = (path for path in map(locate, files.rules_first) if os.path.isfile(path) and os.path.getsize(path))
    return next(in_use, locate(files.rules) if files.rules else None)


def _entry_in(client: AgentClient, text: str | None) -> dict[str, Any]:
    if client.syntax == "toml":
        return toml_entry.entry_in(text or "", client)
    text = splice.with_root(text or "")
    jsonc.checked(text, (), dict)
    jsonc.checked(text, (client.key,), dict)
    return dict(jsonc.checked(text, (client.key, NAME), dict))


def _with_entry(client: AgentClient, entry: dict[str, Any], text: str | None) -> str:
    present = _entry_in(client, text)
    # Either may hold a token that the user has nowhere else.
    if present.keys() & {"url", "serverUrl"} or isinstance(present.get("command"), dict):
        raise Unusable(f'its "{NAME}" entry has a URL or a nested command, and is replaced only if you remove it first')
    if client.syntax == "toml":
        return toml_entry.with_entry(text or "", client, entry)
    return splice.put(splice.with_root(text or ""), (client.key, NAME), entry)


def _is_plain_json(text: str | None) -> bool:
    try:
        json.loads((text or "").strip() or "{}")
    except ValueError:
        return False
    return True
