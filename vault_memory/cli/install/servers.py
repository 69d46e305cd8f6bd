"""The edits that connect a client to a vault, and those that disconnect it."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vault_memory.cli.install.edits import Edit, read_with, real
from vault_memory.cli.install.receipts import Receipt
from vault_memory.cli.install.remote import Served
from vault_memory.cli.install.rules import rules_block, with_rules, without_rules
from vault_memory.cli.install.server_entry import before_entry, entry_in, option_of, url_of, with_entry, without_entry
from vault_memory.client.agent_clients import AgentClient, user_path
from vault_memory.client.agent_entries import TOKEN_VARIABLE, program_entry, server_options, snippet
from vault_memory.client.manifest import DEFAULT_TOOLSETS, toolsets_in
from vault_memory.client.mcp_texts import NAME


@dataclass(frozen=True)
class Setup:
    vault: Path | Served
    project: Path | None = None
    tools: str | None = None
    read_only: bool = False
    rules: bool = True

    @property
    def served(self) -> Served | None:
        return self.vault if isinstance(self.vault, Served) else None

    @property
    def place(self) -> str:
        """The vault's folder or address."""
        return self.vault.url if isinstance(self.vault, Served) else str(self.vault)


def edits_for(client: AgentClient, setup: Setup) -> Iterator[Edit]:
    block = rules_block(toolsets_in(setup.tools or DEFAULT_TOOLSETS), read_only=setup.read_only)
    path, is_shared, token = _settings_file(client, setup.project), _is_shared(client, setup.project), None
    if served := setup.served:
        entry = served.entry(client, setup.tools, read_only=setup.read_only, is_shared=is_shared)
        token = None if is_shared else served.token
    else:
        entry = program_entry(client, server_options(setup.place, read_only=setup.read_only, tools=setup.tools))
    shown = snippet(client, entry)
    yield Edit(
        path,
        partial(with_entry, client, entry),
        shown.replace(json.dumps(token)[1:-1], "[your token]") if token else shown,
        # Clients keep keys in the user's file.
        private=not (setup.project and client.project.settings),
        has_secret=bool(token),
        beforehand=partial(_keep_receipt, client, path),
    )
    if setup.rules and (rules := _rules_file(client, setup.project)):
        yield Edit(rules, partial(with_rules, block=block, header=_rules_header(client, rules)), block)


def removals_for(client: AgentClient, project: Path | None) -> Iterator[Edit]:
    """The edits that remove our entry, whichever vault it names, and our rules from any file that the client reads."""
    path = _settings_file(client, project)
    yield Edit(path, partial(without_entry, client, Receipt("servers", path).read()), f"Without the server {NAME}")
    for rules in filter(os.path.isfile, _rules_files(client, project)):
        # Through a link, the file stays even if nothing is left in it.
        header = None if rules.is_symlink() else _rules_header(client, rules)
        yield Edit(rules, partial(without_rules, header=header), f"Without the rules of {NAME}")


def why_not(client: AgentClient, setup: Setup) -> str | None:
    """What the user must do instead, if this client's settings cannot name the served vault."""
    if client.url_key or not (served := setup.served):
        return None
    instead = f"In its Settings, under Connectors, add {served.url}/mcp, which must be public."
    if not served.token:
        return f"{client.name}'s settings cannot hold a URL. {instead} Or give a token, with `--token -`."
    if _is_shared(client, setup.project):
        return f"{client.name}'s settings lie in a git repository, so they get no token. {instead}"
    return None


def warnings_for(client: AgentClient, setup: Setup) -> Iterator[str]:
    """Yields what the user might not expect of the edits that connect this client."""
    path = _settings_file(client, setup.project)
    if setup.project and not client.project.settings:
        yield f"{client.name} has no servers per project, so it gets this one in every project."
    present = read_with(path, partial(entry_in, client))
    if (before := option_of(present, "--vault")) not in (None, setup.place):
        yield f"This vault takes the place of {before} in {client.name}."
    is_read_only = "'--read-only'" in str(present.get("args")) or "readOnly=true" in (url_of(present) or "")
    if is_read_only and not setup.read_only:
        yield f"{client.name} could only read until now. To keep it so, pass --read-only."
    if client.syntax == "json" and not read_with(path, _is_plain_json):
        yield f"{path} has comments or trailing commas. They stay, but {client.name} may not accept them."
    if setup.served and setup.served.token and _is_shared(client, setup.project):
        yield f"{path} may be committed, so the token is not in it. Start {client.name} with ${TOKEN_VARIABLE} set."
    if setup.served and not setup.served.token and ("Authorization" in str(present) or TOKEN_VARIABLE in str(present)):
        yield f"{client.name} keeps the token that it has. To sign in by OAuth, run `mcp-install --remove` first."


def _keep_receipt(client: AgentClient, path: Path) -> None:
    if before := read_with(path, partial(before_entry, client)):
        Receipt("servers", path).keep(before)


def _settings_file(client: AgentClient, project: Path | None) -> Path:
    if project and client.project.settings:
        return project / client.project.settings
    return user_path(str(client.user.settings))


def _is_shared(client: AgentClient, project: Path | None) -> bool:
    """Whether the client's settings may be committed: a project's, and the user's own if they lie in a repository."""
    folders = real(_settings_file(client, project)).parents
    return bool(project and client.project.settings) or any(os.path.exists(folder / ".git") for folder in folders)


def _rules_files(client: AgentClient, project: Path | None) -> list[Path]:
    """The rules files that the client prefers, and last the one that we would make."""
    files = client.project if project else client.user
    locate: Callable[[str], Path] = project.joinpath if project else user_path
    return [locate(name) for name in (*files.rules_first, files.rules) if name]


def _rules_file(client: AgentClient, project: Path | None) -> Path | None:
    """The rules file that the client reads already, so that ours neither hides it nor is hidden by it."""
    files = _rules_files(client, project)
    return next(
        (path for path in files if os.path.isfile(path) and os.path.getsize(path)), files[-1] if files else None
    )


def _rules_header(client: AgentClient, path: Path) -> str:
    return client.rules_header if path.name.startswith(NAME) else ""


def _is_plain_json(text: str | None) -> bool:
    try:
        json.loads((text or "").strip() or "{}")
    except ValueError:
        return False
    return True
