"""Waiting for the indexes or for an import, with progress bars on a terminal."""

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import click

from vault_memory.client.connection import Connection

_LABELS = {"keyword": "Indexing words", "vectors": "Indexing meaning"}


def follow(status: Callable[[], Any], indexes: Sequence[str]) -> Any:
    """Returns the first status in which none of these indexes is building."""

    def building(now: Any) -> list[str]:
        return [name for name in indexes if now["index"][name]["state"] == "building"]

    if not building(now := status()):
        return now
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bars:
        tasks = {name: bars.add_task(_LABELS[name], total=None) for name in indexes}
        while names := building(now):
            for name, task in tasks.items():
                state = now["index"][name]
                total = now["documentCount"] + now["index"]["keyword"]["pending"]
                done = now["documentCount"] - state["pending"] * (name == "vectors")
                if download := state.get("download"):
                    total, done = download["totalBytes"], download["bytes"]
                label = state["reason"].partition(" (")[0].removeprefix("the ") if download else _LABELS[name]
                bars.update(task, description=label, total=total or None, completed=done, visible=name in names)
            time.sleep(0.2)
            now = status()
    return now


def follow_import(connection: Connection, arguments: dict[str, Any]) -> Any:
    """The owner does the work, and is asked over a second line how far it is."""
    from concurrent.futures import Future, wait

    from rich.console import Console
    from rich.progress import Progress

    if not (console := Console(stderr=True)).is_terminal:
        return connection.call("memory_import", arguments)
    outcome = Future[Any]()

    def work() -> None:
        try:
            outcome.set_result(connection.call("memory_import", arguments))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    try:
        with Progress(console=console, transient=True, redirect_stdout=False) as bars:
            task = bars.add_task("Importing", total=None)
            while not wait([outcome], 0.2).done:
                if (now := connection.call("memory_import_progress", {}))["total"]:
                    bars.update(task, total=now["total"], completed=now["done"])
    except KeyboardInterrupt:
        click.echo("The import goes on in the background. `vault-memory changes` shows it, to be undone.", err=True)
        raise
    return outcome.result()
