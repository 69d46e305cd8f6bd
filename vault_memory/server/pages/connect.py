"""The settings that connect each agent client to this vault."""

import json
import os
import shlex
import subprocess
import sys
from typing import Any, NamedTuple

from flask import Blueprint, render_template, request

from vault_memory.server.pages.visit import ask

routes = Blueprint("connect", __name__)

_NAME = "vault-memory"
_AUTHORIZATION = "Bearer YOUR_TOKEN"


class Client(NamedTuple):
    name: str
    place: str
    """Where its settings are."""
    key: str = "mcpServers"
    url_key: str | None = "url"
    """None if it only starts programs."""
    typed: bool = False


_CLIENTS = {
    "claude-code": Client("Claude Code", ".mcp.json in your project", typed=True),
    "claude-desktop": Client(
        "Claude Desktop",
        r"claude_desktop_config.json in ~/Library/Application Support/Claude, %APPDATA%\Claude or ~/.config/Claude",
        url_key=None,
    ),
    "cursor": Client("Cursor", "~/.cursor/mcp.json, or .cursor/mcp.json in your project"),
    "vscode": Client("VS Code", ".vscode/mcp.json in your project", "servers", typed=True),
    "windsurf": Client("Windsurf", "~/.codeium/windsurf/mcp_config.json", url_key="serverUrl"),
    "zed": Client("Zed", r"~/.config/zed/settings.json, or %APPDATA%\Zed\settings.json", "context_servers"),
    "codex": Client("Codex", "~/.codex/config.toml", "mcp_servers"),
}


@routes.get("/connect")
def connect() -> str:
    chosen = request.args.get("client", "")
    chosen = chosen if chosen in _CLIENTS else next(iter(_CLIENTS))
    client, read_only = _CLIENTS[chosen], "read-only" in request.args
    over_http = "http" in request.args and client.url_key is not None
    root = ask("status")["vault"]
    entry = _http_entry(client, read_only) if over_http else _program_entry(root, read_only)
    if client.typed:
        entry = {"type": "http" if over_http else "stdio", **entry}
    settings = {client.key: {_NAME: entry}}
    return render_template(
        "connect.html",
        clients=_CLIENTS,
        chosen=chosen,
        read_only=read_only,
        over_http=over_http,
        snippet=_toml(client, entry) if chosen == "codex" else _json(settings),
        token_command=_command_line([_NAME, "token", "create", chosen, "--vault", root]),
    )


def _program_entry(root: str, read_only: bool) -> dict[str, Any]:
    """A client's PATH is not the user's, so it is given this very Python. `-P` keeps its project's modules out."""
    arguments = ["-P", "-m", "vault_memory", "mcp", "--vault", root, *(["--read-only"] if read_only else [])]
    entry: dict[str, Any] = {"command": sys.executable, "args": arguments}
    if home := os.environ.get("VAULT_MEMORY_HOME"):
        entry["env"] = {"VAULT_MEMORY_HOME": os.path.abspath(home)}
    return entry


def _http_entry(client: Client, read_only: bool) -> dict[str, Any]:
    address = f"{request.host_url}mcp{'?readOnly=true' if read_only else ''}"
    if client is _CLIENTS["codex"]:
        return {"url": address, "bearer_token_env_var": "VAULT_MEMORY_TOKEN"}
    return {str(client.url_key): address, "headers": {"Authorization": _AUTHORIZATION}}


def _json(value: object, indent: str = "") -> str:
    """With each list on one line."""
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    members = ",\n".join(f'{indent}  "{name}": {_json(item, f"{indent}  ")}' for name, item in value.items())
    return f"{{\n{members}\n{indent}}}"


def _toml(client: Client, entry: dict[str, Any]) -> str:
    """JSON's strings and lists of them are TOML's too."""
    values = {name: value for name, value in entry.items() if name != "env"}
    values |= {f"env.{name}": value for name, value in entry.get("env", {}).items()}
    lines = (f"{name} = {_json(value)}" for name, value in values.items())
    return "\n".join([f"[{client.key}.{_NAME}]", *lines])


def _command_line(words: list[str]) -> str:
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
