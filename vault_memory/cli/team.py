"""`restore-backup`, which needs the vault closed and so is no operation."""

import os
import shutil
from pathlib import Path

import click

from vault_memory.cli.options import json_option
from vault_memory.client.line import DirectLine
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import Conflict


@click.command("restore-backup")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--vault", metavar="PATH", required=True, help="The folder to restore into. It is made if need be.")
@click.option("--overwrite", is_flag=True, help="Replace files that differ, and the history. The old ones are kept.")
@json_option
def restore_backup(file: Path, vault: str, overwrite: bool, as_json: bool) -> None:
    """Check a backup, then restore its notes and their history. Existing files stay unless you say otherwise."""
    from vault_memory.cli.output import show
    from vault_memory.cli.takeover import take_over
    from vault_memory.team.backup.checking import check, opened
    from vault_memory.team.backup.restoring import require_clear_way, restore

    root, places = Path(os.path.realpath(os.path.expanduser(vault))), Places.of_user()
    with opened(file) as tar:
        check(file, tar, shutil.disk_usage(next(path for path in (root, *root.parents) if path.exists())).free)
        require_clear_way(tar, root)
        if isinstance(lock := take_over(Seat(root, places)), DirectLine):
            lock.close()
            raise Conflict(f"{root} is being served. Stop it with `vault-memory stop`, then restore.")
        try:
            done = restore(tar, root, places, overwrite=overwrite)
        finally:
            lock.release()
    result = {"vault": str(root), **vars(done)}
    show("restore_backup", {name: value for name, value in result.items() if value != []}, as_json=as_json)
