"""Connecting and disconnecting clients: check every file, ask, then write."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import click

from vault_memory.cli.install.edits import Edit, real
from vault_memory.cli.install.report import Step, show_json, show_steps
from vault_memory.cli.install.servers import Setup, edits_for, removals_for, warnings_for, why_not
from vault_memory.cli.output import show_error
from vault_memory.client.agent_clients import CLIENTS, AgentClient, installed_clients
from vault_memory.client.agent_entries import command_line
from vault_memory.config.vaults import copy_template
from vault_memory.errors import InvalidArgument, NotFound, VaultError


def connect_clients(
    named: Sequence[str], setup: Setup, *, yes: bool = False, dry_run: bool = False, as_json: bool = False
) -> bool:
    """Connects the named clients, or else all installed ones; none if a file is unusable. False if declined."""
    clients, warnings, served = _chosen(named), list[str](), setup.served
    if served:
        unable = {key: reason for key in clients if (reason := why_not(CLIENTS[key], setup))}
        if unable and (named or len(unable) == len(clients)):
            raise InvalidArgument(" ".join(unable.values()))
        clients = [key for key in clients if key not in unable]
        warnings += unable.values()
        warnings += ["The token and the notes will cross the network unencrypted. Use https."] * served.is_unencrypted
    steps = _planned(clients, lambda client: edits_for(client, setup))
    warnings += [warning for key in clients for warning in warnings_for(CLIENTS[key], setup)]
    for warning in () if as_json else warnings:
        click.echo(f"Warning: {warning}", err=True)
    if (changes := _changes(steps)) and not dry_run:
        if not (yes or _confirmed(changes, f"Connect {_names(changes)} to {setup.place}?")):
            return False
        if isinstance(setup.vault, Path) and not setup.vault.exists():
            copy_template(setup.vault)
        steps = _applied(steps)
    if as_json:
        show_json(steps, setup.place, warnings, dry_run=dry_run)
        return True
    show_steps(steps, dry_run=dry_run)
    if changes and not dry_run:
        for key in dict.fromkeys(step.client for step in changes) if served and not served.token else ():
            click.echo(f"To sign in from {CLIENTS[key].name}, {CLIENTS[key].sign_in}.")
        click.echo(f"Restart {_names(changes)}, and ask: What is in my vault?")
    return True


def disconnect_clients(named: Sequence[str], project: Path | None, *, yes: bool, dry_run: bool, as_json: bool) -> bool:
    """Takes our server and rules out of the clients' files. No vault is touched. False if the user declined."""
    steps = _planned(_chosen(named), lambda client: removals_for(client, project))
    if (changes := _changes(steps)) and not dry_run:
        if not (yes or _confirmed(changes, f"Disconnect {_names(changes)}?")):
            return False
        steps = _applied(steps)
    if as_json:
        show_json(steps, None, dry_run=dry_run)
    else:
        show_steps(steps, dry_run=dry_run)
    return True


def offer(root: Path) -> None:
    """Asks a person at a terminal who has a client, and tells anyone else the command. A failure is only reported."""
    try:
        if sys.stdin.isatty() and sys.stdout.isatty() and installed_clients() and connect_clients((), Setup(root)):
            return
    except VaultError as error:
        show_error(error, as_json=False)
    click.echo(f"Connect an agent with: {command_line('mcp-install', '--vault', str(root))}")


def _chosen(named: Sequence[str]) -> list[str]:
    if not (clients := list(dict.fromkeys(named)) or installed_clients()):
        raise NotFound(f"No agent client was found. Name one with --ide: {', '.join(CLIENTS)}.")
    return clients


def _changes(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.action != "unchanged"]


def _planned(clients: Sequence[str], edits_of: Callable[[AgentClient], Iterable[Edit]]) -> list[Step]:
    steps: dict[tuple[Path, str], Step] = {}
    for key in clients:
        for edit in edits_of(CLIENTS[key]):
            # Several clients may read one rules file.
            steps.setdefault((real(edit.path), edit.shown), Step(key, edit, edit.foresee()))
    return list(steps.values())


def _applied(steps: Sequence[Step]) -> list[Step]:
    done: list[Step] = []
    try:
        for step in steps:
            done.append(step._replace(action=step.edit.apply()))
    except VaultError as error:
        if written := [str(step.edit.path) for step in done if step.action != "unchanged"]:
            error.message += f" These other files were already set up: {', '.join(written)}."
        raise
    return done


def _confirmed(changes: Sequence[Step], question: str) -> bool:
    if not sys.stdin.isatty():
        raise InvalidArgument(
            "There is no terminal to ask on, so nothing was written. Pass --yes, or --dry-run to see the changes."
        )
    for step in changes:
        click.echo(step.line(foreseen=True), err=True)
    if not (is_confirmed := click.confirm(question, err=True)):
        click.echo("Nothing was changed.", err=True)
    return is_confirmed


def _names(steps: Sequence[Step]) -> str:
    *others, last = dict.fromkeys(CLIENTS[step.client].name for step in steps)
    return f"{', '.join(others)} and {last}" if others else last
