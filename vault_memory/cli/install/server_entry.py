"""Our server's entry in the text of a client's settings, in either syntax."""

from itertools import pairwise
from typing import Any

from vault_memory.cli.install import jsonc, splice, toml_entry
from vault_memory.cli.install.receipts import Before, as_before, before_adding
from vault_memory.cli.install.text import Unusable
from vault_memory.client.agent_clients import AgentClient
from vault_memory.client.agent_entries import FOLDER_VARIABLES
from vault_memory.client.mcp_texts import NAME

_URL_KEYS = ("url", "serverUrl", "httpUrl")
_PROGRAM_KEYS = ("command", "args", "env", "env_vars", "cwd")


def entry_in(client: AgentClient, text: str | None) -> dict[str, Any]:
    """Our entry in a client's settings, which is empty if there is none. Raises Unusable."""
    if client.syntax == "toml":
        return toml_entry.entry_in(text or "", client)
    text = splice.with_root(text or "")
    jsonc.checked(text, (), dict)
    jsonc.checked(text, (client.key,), dict)
    return dict(jsonc.checked(text, (client.key, NAME), dict))


def url_of(entry: dict[str, Any]) -> str | None:
    return next((str(entry[key]) for key in _URL_KEYS if key in entry), None)


def option_of(entry: dict[str, Any], flag: str) -> Any:
    """The value that a program's entry gives this flag, or None."""
    arguments = entry.get("args")
    return next(
        (value for one, value in pairwise(arguments if isinstance(arguments, list) else []) if one == flag), None
    )


def with_entry(client: AgentClient, entry: dict[str, Any], text: str | None) -> str:
    """The user's own keys in the entry stay, but a URL takes the place of all that starts a program."""
    present = entry_in(client, text)
    if obstacle := _obstacle(present, entry):
        raise Unusable(
            f'its "{NAME}" entry {obstacle}, and is replaced only once `mcp-install --remove` has removed it'
        )
    dropped = [key for key in (*_PROGRAM_KEYS, *_URL_KEYS) if key in present and key not in entry and url_of(entry)]
    if client.syntax == "toml":
        return toml_entry.with_entry(text or "", client, entry | dict.fromkeys(dropped))
    if "type" in present and "type" not in entry and dropped:
        dropped.append("type")
    text = splice.put(splice.with_root(text or ""), (client.key, NAME), entry)
    for key in dropped:
        text = splice.remove(text, (client.key, NAME, key))
    return text


def _obstacle(present: dict[str, Any], entry: dict[str, Any]) -> str | None:
    """Why the present entry must not be overwritten, if so. It may hold a token that is meant for its server alone."""
    if isinstance(present.get("command"), dict):
        return "has a nested command"
    if (url := url_of(present)) is not None:
        is_same = url.partition("?")[0].rstrip("/") == (url_of(entry) or "").partition("?")[0]
        return None if is_same else "has a URL of its own"
    if (relayed := option_of(present, "--url")) and option_of(entry, "--url") not in (None, relayed):
        return "has a URL of its own"
    variables = present.get("env")
    if url_of(entry) and isinstance(variables, dict) and variables.keys() - set(FOLDER_VARIABLES):
        return "has variables that a URL would leave no place for"
    return None


def before_entry(client: AgentClient, text: str | None) -> Before | None:
    """What the settings look like before our entry is added. None if the entry is there already."""
    if entry_in(client, text):
        return None
    if client.syntax == "toml":
        return Before({}, None if text is None else "")
    return before_adding(text, [(), (client.key,)])


def without_entry(client: AgentClient, before: Before, text: str | None) -> str | None:
    if text is None or not entry_in(client, text):
        return text
    if client.syntax == "toml":
        return toml_entry.with_entry(text, client, None) or (None if before.text is None else "")
    return as_before(splice.remove(text, (client.key, NAME)), [(client.key,), ()], before)
