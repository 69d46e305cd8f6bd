"""`sync`, which is several operations, and the merge driver that git runs."""

import os
import sys
from pathlib import Path

import click

from vault_memory.cli.options import connected, json_option
from vault_memory.client.connection import Connection


@click.command()
@connected()
@json_option
@click.option("--setup", "url", metavar="URL", help="First connect the vault to this git repository.")
@click.option("--allow", metavar="PATH", multiple=True, help="Share this file although it is held back.")
@click.option("--auto/--no-auto", default=None, help="Sync unasked from now on, while vault-memory runs; or stop.")
@click.option("--merge-driver/--no-merge-driver", default=None, help="Have your own git pull merge notes as sync does.")
def sync(
    connection: Connection,
    as_json: bool,
    url: str | None,
    allow: list[str],
    auto: bool | None,
    merge_driver: bool | None,
) -> None:
    """Share the vault's changes through git, and merge in the team's. A conflict keeps both texts."""
    from vault_memory.cli.output import show

    warnings = []
    if (url, auto, merge_driver) != (None, None, None):
        address = os.path.abspath(url) if url and os.path.exists(url) else url
        result = connection.call("sync_setup", {"url": address, "auto": auto, "mergeDriver": merge_driver})
        if merge_driver is not None and not as_json:
            click.echo(f"Your own git pull {'now merges' if merge_driver else 'no longer merges'} notes as sync does")
        if not (url or allow):
            show("sync_setup", result, as_json=as_json)
            return
        warnings = result.get("warnings", [])
    for path in allow:
        connection.call("sync_allow", {"path": path})
    result = connection.call("memory_sync", {})
    if warnings:
        result["warnings"] = warnings + result.get("warnings", [])
    show("memory_sync", result, as_json=as_json)


@click.command("merge-driver", hidden=True)
@click.argument("files", nargs=3, type=click.Path(path_type=Path))
@click.argument("path")
def merge_driver(files: tuple[Path, Path, Path], path: str) -> None:
    """Merge one note for git. See `sync --merge-driver`."""
    from vault_memory.vault.sync.driver import CONFLICTED, drive

    if copy := drive(*files, path):
        click.echo(f"Both sides changed the same words in {path}. The other text is in {copy}.", err=True)
        sys.exit(CONFLICTED)
