"""`mcp-install` and `hooks`. Each imports its work when it runs."""

import os
import sys
from pathlib import Path

import click

from vault_memory.cli.help import GuidedGroup
from vault_memory.cli.options import json_option, no_url_option, require_one_vault, vault_option
from vault_memory.client.agent_clients import CLIENTS
from vault_memory.client.manifest import DEFAULT_TOOLSETS, TOOLSETS
from vault_memory.config.vaults import find_vault
from vault_memory.errors import InvalidArgument

_project_option = click.option(
    "--project",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="Change this project's files instead of the user's.",
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Show each file and its change, and write nothing.")


@click.command("mcp-install")
@click.option("--ide", multiple=True, type=click.Choice(list(CLIENTS)), help="Repeatable. By default, all installed.")
@vault_option
@click.option("--url", metavar="URL", help="A served vault, in place of a folder. Clients sign in to it by OAuth.")
@click.option("--token", metavar="TOKEN", help="A token in place of OAuth; - asks for it. Or $VAULT_MEMORY_TOKEN.")
@click.option("--cacert", metavar="FILE", help="The certificate to trust for it; or $VAULT_MEMORY_CACERT.")
@_project_option
@click.option("--tools", help=f"Toolsets: {', '.join(TOOLSETS)} or all.  [default: {DEFAULT_TOOLSETS}]")
@click.option("--read-only", is_flag=True, help="Hide and refuse the tools that write.")
@click.option("--no-rules", is_flag=True, help="Add no rules on when to use the vault.")
@click.option("--remove", is_flag=True, help="Take the server and its rules out again.")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@_dry_run_option
@json_option
def mcp_install(
    ide: tuple[str, ...],
    vault: str | None,
    url: str | None,
    token: str | None,
    cacert: str | None,
    project: Path | None,
    tools: str | None,
    read_only: bool,
    no_rules: bool,
    remove: bool,
    yes: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Connect agent clients to the vault. Everything else in their settings stays as it is."""
    from vault_memory.cli.install.connecting import connect_clients, disconnect_clients
    from vault_memory.cli.install.remote import Served
    from vault_memory.cli.install.servers import Setup

    if remove:
        done = disconnect_clients(ide, project, yes=yes, dry_run=dry_run, as_json=as_json)
    else:
        require_one_vault(vault, url, token, cacert)
        place = (
            find_vault(vault, make=False)
            if url is None
            else Served.checked(url, _token(token), cacert or os.environ.get("VAULT_MEMORY_CACERT"))
        )
        setup = Setup(place, project, tools, read_only, rules=not no_rules)
        done = connect_clients(ide, setup, yes=yes, dry_run=dry_run, as_json=as_json)
    if not done:
        raise SystemExit(1)


def _token(given: str | None) -> str | None:
    """Reads the token. Typed unseen or piped in, it stays out of the shell's history and the list of processes."""
    if given == "-":
        given = click.prompt("Token", hide_input=True, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if given is not None and not given.strip():
        raise InvalidArgument("The token is empty. Give one, or leave --token out to sign in by OAuth.")
    return given or os.environ.get("VAULT_MEMORY_TOKEN")


@click.group(cls=GuidedGroup)
def hooks() -> None:
    """Have Claude Code recall from the vault and record its work there."""


@hooks.command()
@vault_option
@no_url_option
@_project_option
@_dry_run_option
@json_option
def install(vault: str | None, project: Path | None, dry_run: bool, as_json: bool) -> None:
    """Add the hooks to Claude Code's settings, beside any that are there."""
    from vault_memory.cli.install.hook_files import install_hooks
    from vault_memory.cli.install.report import show_json, show_steps

    root = find_vault(vault, make=False) if dry_run else find_vault(vault)
    steps = [install_hooks(root, project, dry_run=dry_run)]
    if as_json:
        show_json(steps, root, dry_run=dry_run)
    else:
        show_steps(steps, dry_run=dry_run)


@hooks.command()
@click.option("--vault", metavar="PATH", expose_value=False, help="Not needed: the hooks go, whichever vault they use.")
@_project_option
@_dry_run_option
@json_option
def uninstall(project: Path | None, dry_run: bool, as_json: bool) -> None:
    """Take our hooks out of Claude Code's settings, and nothing else."""
    from vault_memory.cli.install.hook_files import uninstall_hooks
    from vault_memory.cli.install.report import show_json, show_steps

    steps = [uninstall_hooks(project, dry_run=dry_run)]
    if as_json:
        show_json(steps, None, dry_run=dry_run)
    else:
        show_steps(steps, dry_run=dry_run)
