"""`export` and `extract`, which deal with files and questions on this side."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

import click

from vault_memory.cli.options import connected, json_option
from vault_memory.cli.reading import text_from
from vault_memory.client.connection import Connection
from vault_memory.errors import Conflict


@click.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["json", "markdown"]),
    help="json has every memory; markdown has those that hold and may be shared. By default, as FILE ends, else json.",
)
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
@connected()
@json_option
def export(file: Path | None, form: str | None, overwrite: bool, connection: Connection, as_json: bool) -> None:
    """Write the memories to one FILE, such as MEMORY.md, or to standard output."""
    from vault_memory.cli.output import show

    form = form or ("markdown" if file and file.suffix.lower() == ".md" else "json")
    result = connection.call("memory_export", {"format": form})
    if file is None:
        show("memory_export", result, as_json=as_json and form != "json")
        return
    if file.exists() and not overwrite:
        raise Conflict(f"{file} exists. Choose another name, or add --overwrite.")
    with click.open_file(str(file), "wb", atomic=True) as stream:
        if form == "json":
            os.chmod(stream.fileno() if os.chmod in os.supports_fd else stream.name, 0o600)
        stream.write(result.pop("content").encode())
    show("export_file", result | {"file": str(file)}, as_json=as_json)


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option("--text", help="The text itself, in place of a FILE.")
@click.option("--yes", "-y", is_flag=True, help="Save every proposal without asking.")
@connected()
@json_option
def extract(file: BinaryIO, text: str | None, yes: bool, connection: Connection, as_json: bool) -> None:
    """Propose memories from the text in FILE or on standard input, and save those that you confirm."""
    from vault_memory.cli.output import defused, show

    result = connection.call("memory_extract", {"text": text or text_from(file)})
    can_ask = sys.stdin.isatty() and not as_json
    for proposal in result["proposals"]:
        if yes or (
            can_ask and click.confirm(f"{proposal['kind']}: {defused(proposal['text'])}\nSave it?", default=True)
        ):
            added = connection.call("memory_add", proposal)
            proposal |= {name: added[name] for name in ("id", "path", "action")}
    show("memory_extract", result, as_json=as_json)
    if result["proposals"] and not (yes or can_ask):
        click.echo("Nothing was saved. Add --yes to save them all.", err=True)
