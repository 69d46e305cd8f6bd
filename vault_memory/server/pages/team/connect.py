"""The settings that connect each agent client to this vault."""

from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from flask import Blueprint, render_template, request

from vault_memory.client.agent_clients import CLIENTS, AgentClient, user_path
from vault_memory.client.agent_entries import command_line, http_entry, program_entry, server_options, snippet
from vault_memory.client.mcp_texts import NAME
from vault_memory.server.exposure import LOOPBACK_NAMES
from vault_memory.server.pages.visit import ask, context

routes = Blueprint("connect", __name__)


@routes.get("/connect")
def connect() -> str:
    chosen = request.args.get("client", "")
    chosen = chosen if chosen in CLIENTS else next(iter(CLIENTS))
    client, read_only = CLIENTS[chosen], "read-only" in request.args
    over_http = "http" in request.args and client.url_key is not None
    root = ask("status")["vault"]
    options = server_options(root, read_only=read_only)
    address = f"{request.root_url}mcp{'?readOnly=true' if read_only else ''}"
    from_afar = urlsplit(request.host_url).hostname not in LOOPBACK_NAMES
    program = _relay_entry(client, read_only=read_only) if from_afar else program_entry(client, options)
    return render_template(
        "connect.html",
        clients=CLIENTS,
        chosen=chosen,
        read_only=read_only,
        over_http=over_http,
        from_afar=from_afar,
        self_signed=context().exposure.self_signed,
        place=_place(client),
        snippet=snippet(
            client,
            http_entry(client, address, "YOUR_TOKEN", by_variable=client.syntax == "toml") if over_http else program,
        ),
        install_command=command_line("mcp-install", "--ide", chosen, *options),
        token_command=command_line("token", "create", chosen, "--vault", root),
    )


def _relay_entry(client: AgentClient, *, read_only: bool) -> dict[str, Any]:
    """Returns the settings for a client on another machine, where this machine's paths mean nothing."""
    arguments = ["mcp", "--url", request.root_url.rstrip("/"), *["--read-only"] * read_only]
    arguments += ["--cacert", "CERTIFICATE_FILE"] * context().exposure.self_signed
    entry = {"command": NAME, "args": arguments, "env": {"VAULT_MEMORY_TOKEN": "YOUR_TOKEN"}}
    return {"type": "stdio", **entry} if client.typed else entry


def _place(client: AgentClient) -> Path:
    path = user_path(str(client.user.settings))
    return "~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path
