"""`serve`: owning the vault in the foreground."""

import json
import socket
import sys
import threading
import webbrowser
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vault_memory.cli.exposing import Plan, completed
from vault_memory.cli.progress import follow
from vault_memory.cli.takeover import take_over
from vault_memory.client.line import DirectLine
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import Unavailable
from vault_memory.model.caller import Caller
from vault_memory.model.text import counted
from vault_memory.server.exposure import Exposure
from vault_memory.server.owner import leave, listen, own

if TYPE_CHECKING:
    from vault_memory.server.context import Context

_PORT = 8765


def serve_vault(root: Path, host: str, port: int | None, plan: Plan, *, open_browser: bool) -> None:
    places = Places.of_user()
    seat = Seat(root, places)
    if isinstance(lock := take_over(seat), DirectLine):
        _announce(f"{root} is already served", json.loads(lock.exchange({"kind": "sign-in links"})))
        if plan.exposure != Exposure():
            click.echo("Warning: it keeps its own options. To change them, `vault-memory stop` it.", err=True)
        return
    listener = _listener(host, port)
    plan = completed(plan, seat, places, host)

    def on_ready(context: "Context") -> None:
        _announce(f"Serving {root}", links := context.sign_in_links())
        for fact in plan.facts:
            click.echo(fact)
        for warning in plan.warnings:
            click.echo(f"Warning: {warning}", err=True)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[links["once"]], daemon=True).start()
        threading.Thread(target=_report, args=[context], daemon=True).start()

    own(seat, places, listener, host, plan.exposure, on_ready)
    if sys.stderr.isatty():
        # A progress bar that was cut short has hidden the cursor.
        click.echo("\x1b[?25h", err=True)
    leave(0, lock)


def _listener(host: str, port: int | None) -> socket.socket:
    if port is None:
        with suppress(Unavailable):
            return listen(host, _PORT)
    return listen(host, port or 0)


def _announce(what: str, links: dict[str, str]) -> None:
    click.echo(f"{what}. Sign in at\n{links['lasting']}")


def _report(context: "Context") -> None:
    from vault_memory.operations.dispatch import call

    def status() -> Any:
        if context.stopping.is_set():
            threading.Event().wait()
        return call(context.vault, Caller("serve", "read"), "memory_status", {})

    final = follow(status, ("keyword", "vectors"))
    click.echo(f"Ready to search {counted(final['documentCount'], 'note')}. Press Ctrl-C to stop.", err=True)
    if reason := final["index"]["vectors"].get("reason"):
        click.echo(f"Warning: {reason.removesuffix('.')}. Search uses keywords alone.", err=True)
