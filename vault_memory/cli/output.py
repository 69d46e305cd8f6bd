"""Results for people to read."""

import json
import re
from collections.abc import Iterator
from typing import Any

import click

from vault_memory.cli.streams import streams
from vault_memory.cli.views import GRIDS, VIEWS
from vault_memory.cli.views.changes import way_past_conflicts
from vault_memory.cli.views.style import Result
from vault_memory.cli.views.tables import FORMATS
from vault_memory.errors import VaultError

_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def show(operation: str, result: Result, *, as_json: bool, table_format: str | None = None) -> None:
    _, stdout, stderr = streams()
    if as_json or table_format == "json":
        stdout.write(_harmless(json.dumps(result, ensure_ascii=False, indent=2)) + "\n")
        return
    if table_format:
        stdout.writelines(_harmless(f"{line}\n") for line in FORMATS[table_format](GRIDS[operation](result)))
    elif operation in ("memory_read", "memory_daily", "memory_export", "skill_read"):
        # Piped, it is the text exactly.
        stdout.write(_harmless(result["content"]))
    else:
        for line in VIEWS.get(operation, _outcome)(defused(result)):
            click.echo(line, stdout)
    for warning in result.get("warnings", ()):
        click.echo(f"Warning: {defused(warning)}", stderr)
    if "nextOffset" in result and operation != "memory_recent":
        click.echo(f"There are more: add --offset {result['nextOffset']}", stderr)


def show_error(error: VaultError, *, as_json: bool) -> None:
    message = defused(error.message + way_past_conflicts(error))
    click.echo(json.dumps(error.to_wire()) if as_json else f"{error.code}: {message}", streams().stderr)


def _harmless(text: str) -> str:
    return defused(text) if streams().stdout.isatty() else text


def defused(value: Any) -> Any:
    """A note's text must not drive the terminal."""
    if isinstance(value, dict):
        return {defused(key): defused(item) for key, item in value.items()}
    if isinstance(value, list):
        return [defused(item) for item in value]
    return _CONTROL.sub("\ufffd", value) if isinstance(value, str) else value


def _outcome(result: Result) -> Iterator[str]:
    version = f" (version {result['version']})" if "version" in result else ""
    yield f"{result['action'].capitalize()} {result.get('path') or result['name']}{version}"
