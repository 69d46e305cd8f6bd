"""The commands that make a vault, and start and stop its owner."""

import json
import os
import sys
from pathlib import Path

import click

from vault_memory.cli.options import connected, json_option, no_url_option, require_folder, vault_option
from vault_memory.client.connection import Connection
from vault_memory.client.manifest import DEFAULT_TOOLSETS, TOOLSETS, toolsets_in
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.config.vaults import copy_template, default_vault, find_vault


@click.command()
@click.argument("path", required=False, shell_complete=click.Path(file_okay=False).shell_complete)
@vault_option
@no_url_option
@json_option
def init(path: str | None, vault: str | None, as_json: bool) -> None:
    """Make a vault from the starter notes. No file is overwritten, and a folder with notes gets only the settings."""
    root = Path(path or vault or os.environ.get("VAULT_MEMORY_VAULT") or default_vault()).expanduser().resolve()
    added = copy_template(root)
    if as_json:
        click.echo(json.dumps({"vault": str(root), "created": added}, ensure_ascii=False))
    else:
        from vault_memory.cli.install.connecting import offer
        from vault_memory.client.agent_entries import command_line

        click.echo(
            f"Added {len(added)} file{'s' * (len(added) != 1)} to {root}" if added else f"{root} is already a vault"
        )
        click.echo(f"Open it with: {command_line('serve', '--vault', str(root))}")
        offer(root)


@click.command()
@vault_option
@no_url_option
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(0, 65535), help="The port. By default 8765, or any free one if that is taken."
)
@click.option("--no-browser", is_flag=True, help="Print the sign-in link without opening it.")
@click.option("--allow-host", "hosts", metavar="NAME", multiple=True, help="Also answer to this name. Repeatable.")
@click.option("--tls", is_flag=True, help="Serve HTTPS, with a self-signed certificate unless --cert gives one.")
@click.option("--cert", metavar="FILE", type=Path, help="Serve HTTPS with this PEM certificate and its chain.")
@click.option("--key", metavar="FILE", type=Path, help="Its private key, if that is not in the same file.")
@click.option(
    "--trust-proxy",
    "proxies",
    metavar="ADDRESS",
    multiple=True,
    help="Believe the X-Forwarded headers from this address or network. Repeatable.",
)
@click.option("--base-path", metavar="PATH", default="", help="Serve under this path, such as /notes-app.")
@click.option(
    "--public-url", metavar="URL", help="The https address of your tunnel or proxy, for claude.ai and ChatGPT."
)
@click.option("--pin", is_flag=True, help="Print a PIN that also signs you in. $VAULT_MEMORY_PIN sets your own.")
def serve(
    vault: str | None,
    host: str,
    port: int | None,
    no_browser: bool,
    hosts: tuple[str, ...],
    tls: bool,
    cert: Path | None,
    key: Path | None,
    proxies: tuple[str, ...],
    base_path: str,
    public_url: str | None,
    pin: bool,
) -> None:
    """Serve the web pages, the REST API and MCP over HTTP, until interrupted."""
    if sys.getfilesystemencoding() != "utf-8":
        # Names in a vault are UTF-8, whatever the locale, and Python decides how to read them as it starts.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", "-P", "-m", "vault_memory", *sys.argv[1:]])
    from vault_memory.cli.exposing import checked_plan
    from vault_memory.cli.serving import serve_vault

    plan = checked_plan(hosts, proxies, base_path, public_url, tls=tls, cert=cert, key=key, pin=pin)
    serve_vault(find_vault(vault), host, port, plan, open_browser=not no_browser)


@click.command()
@connected(agent="mcp")
@click.option("--tools", default=DEFAULT_TOOLSETS, show_default=True, help=f"Toolsets: {', '.join(TOOLSETS)} or all.")
@click.option("--read-only", is_flag=True, help="Hide and refuse the tools that write.")
def mcp(connection: Connection, tools: str, read_only: bool) -> None:
    """Serve MCP on standard input and output, for an agent."""
    from vault_memory.client.stdio import StdioServer

    StdioServer(connection, toolsets_in(tools), read_only=read_only, output=sys.stdout.buffer).serve(sys.stdin.buffer)


@click.command()
@vault_option
@no_url_option
@json_option
def stop(vault: str | None, as_json: bool) -> None:
    """Stop the process that owns the vault, and wait for it to exit."""
    require_folder(vault)
    stopped = stop_owner(Seat(find_vault(vault), Places.of_user()))
    click.echo(json.dumps({"stopped": stopped}) if as_json else "Stopped" if stopped else "Nothing was running")
