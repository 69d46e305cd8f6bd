"""The `episode` commands that deal with files and questions on this side."""

import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import click

from vault_memory.bundled import SKILLS
from vault_memory.cli.help import GuidedGroup
from vault_memory.cli.options import connected, json_option
from vault_memory.client.agent_clients import user_path
from vault_memory.client.connection import Connection
from vault_memory.errors import Unavailable, VaultError

_USUAL_PLACES = ("{claude}/projects", "{codex}/sessions", "{codex}/archived_sessions")


@click.group(cls=GuidedGroup)
def episode() -> None:
    """Record pieces of work, and find the ones that helped."""


def _transcripts(places: tuple[Path, ...]) -> list[Path]:
    """The transcripts in these places. A subagent's is left out, since it is read with its session's."""
    places = places or tuple(map(user_path, _USUAL_PLACES))
    found = (file for place in places for file in ([place] if place.is_file() else sorted(place.rglob("*.jsonl"))))
    return list(dict.fromkeys(file.absolute() for file in found if file.parent.name != "subagents"))


@episode.command("import")
@click.argument("places", nargs=-1, type=click.Path(exists=True, path_type=Path))
@connected(local=True)
@json_option
def import_(places: tuple[Path, ...], connection: Connection, as_json: bool) -> None:
    """Make episodes of the past transcripts in PLACES: by default, all of Claude Code's and Codex's."""
    from rich.console import Console
    from rich.progress import track

    from vault_memory.cli.output import show

    console = Console(stderr=True)
    counts, warnings = Counter(dict.fromkeys(("created", "updated", "unchanged", "skipped", "failed"), 0)), []
    for file in track(
        _transcripts(places), "Importing", console=console, transient=True, disable=not console.is_terminal
    ):
        try:
            arguments = {"transcript": str(file), "past": True, "skipDeleted": True}
            last = connection.call("episode_ingest", arguments)
            counts.update(one["action"] for one in (*last.get("earlier", ()), last))
        except Unavailable:
            raise
        except VaultError as error:
            is_empty = (error.details or {}).get("noTask")
            counts["skipped" if is_empty else "failed"] += 1
            warnings += [] if is_empty else [f"{file}: {error.message}"]
    show("episode_import", {**counts, **({"warnings": warnings} if warnings else {})}, as_json=as_json)
    if counts["failed"]:
        raise SystemExit(1)


@episode.command()
@click.option("--older-than-days", default=180, show_default=True, help="Only episodes older than this.")
@click.option("--below-utility", default=0.05, show_default=True, help="Only those with less utility.")
@click.option("--min-retrievals", default=2, show_default=True, help="Only those retrieved at least this often.")
@click.option("--yes", "-y", is_flag=True, help="Trash them without asking.")
@connected()
@json_option
def prune(
    older_than_days: int, below_utility: float, min_retrievals: int, yes: bool, connection: Connection, as_json: bool
) -> None:
    """Propose the old episodes that have not helped, and move them to the trash if you agree."""
    from vault_memory.cli.output import show

    bounds = {"olderThanDays": older_than_days, "belowUtility": below_utility, "minRetrievals": min_retrievals}
    show("episode_prune", result := connection.call("episode_prune", bounds | {"confirm": yes}), as_json=as_json)
    if yes or as_json or not (ids := [one["id"] for one in result["episodes"][:1000]]):
        return
    if not sys.stdin.isatty():
        click.echo("Nothing was trashed. Add --yes to trash them.", err=True)
    elif click.confirm("Move them to the trash?"):
        show("episode_prune", connection.call("episode_prune", bounds | {"confirm": True, "ids": ids}), as_json=False)


@episode.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--vault", hidden=True, expose_value=False)
@json_option
def skills(folder: Path, as_json: bool) -> None:
    """Copy the capture and recall skills into FOLDER, where a client with no hooks reads its skills."""
    there = {folder / skill.name: (folder / skill.name).exists() for skill in sorted(SKILLS.iterdir())}
    added = [str(shutil.copytree(SKILLS / target.name, target)) for target, exists in there.items() if not exists]
    lines = (f"Left {target} as it is" if exists else f"Added {target}" for target, exists in there.items())
    click.echo(json.dumps({"created": added}) if as_json else "\n".join(lines))
