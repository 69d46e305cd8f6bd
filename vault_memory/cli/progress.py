"""Waiting for the indexes, with progress bars on a terminal."""

import time
from collections.abc import Callable, Sequence
from typing import Any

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
