"""The commands that make a vault, and start and stop its owner."""

import json
import os
import sys
from pathlib import Path

import click

from vault_memory.cli.options import json_option, vault_option
from vault_memory.client.connection import Connection
from vault_memory.client.manifest import DEFAULT_TOOLSETS, TOOLSETS, toolsets_in
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.config.vaults import copy_template, default_vault, find_vault


@click.command()
@click.argument("path", required=False)
@vault_option
@json_option
def init(path: str | None, vault: str | None, as_json: bool) -> None:
    """Make a vault from the starter notes. No file is overwritten, and a folder with notes gets only the settings."""
    root = Path(path or vault or os.environ.get("VAULT_MEMORY_VAULT") or default_vault()).expanduser().resolve()
    added = copy_template(root)
    if as_json:
        click.echo(json.dumps({"vault": str(root), "created": added}, ensure_ascii=False))
    else:
        from vault_memory.cli.install.connecting import offer

        click.echo(
            f"Added {len(added)} file{'s' * (len(added) != 1)} to {root}" if added else f"{root} is already a vault"
        )
        click.echo(f'Open it with: vault-memory serve --vault "{root}"')
        offer(root)


@click.command()
@vault_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="The port. By default 8765, or any free one if that is taken."
)
@click.option("--no-browser", is_flag=True, help="Print the sign-in link without opening it.")
def serve(vault: str | None, host: str, port: int | None, no_browser: bool) -> None:
    """Serve the web pages, the REST API and MCP over HTTP, until interrupted."""
    if sys.getfilesystemencoding() != "utf-8":
        # Names in a vault are UTF-8, whatever the locale, and Python decides how to read them as it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "vault_memory", *sys.argv[1:]])
    from vault_memory.cli.serving import serve_vault

    serve_vault(find_vault(vault), host, port, open_browser=not no_browser)


@click.command()
@vault_option
@click.option("--tools", default=DEFAULT_TOOLSETS, show_default=True, help=f"Toolsets: {', '.join(TOOLSETS)} or all.")
@click.option("--read-only", is_flag=True, help="Hide and refuse the tools that write.")
def mcp(vault: str | None, tools: str, read_only: bool) -> None:
    """Serve MCP on standard input and output, for an agent."""
    from vault_memory.client.stdio import StdioServer

    connection = Connection.to_folder(find_vault(vault), "mcp")
    StdioServer(connection, toolsets_in(tools), read_only=read_only, output=sys.stdout.buffer).serve(sys.stdin.buffer)


@click.command()
@vault_option
@json_option
def stop(vault: str | None, as_json: bool) -> None:
    """Stop the process that owns the vault, and wait for it to exit."""
    stopped = stop_owner(Seat(find_vault(vault), Places.of_user()))
    click.echo(json.dumps({"stopped": stopped}) if as_json else "Stopped" if stopped else "Nothing was running")
