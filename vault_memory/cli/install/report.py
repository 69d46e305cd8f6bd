"""Telling the user what was changed, or would be."""

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from vault_memory.cli.install.edits import Action, Edit, real
from vault_memory.client.agent_clients import CLIENTS

_FORESEEN = {"created": "would create", "updated": "would update", "removed": "would remove"}


class Step(NamedTuple):
    client: str
    edit: Edit
    action: Action

    def line(self, *, foreseen: bool) -> str:
        action = _FORESEEN.get(self.action, self.action) if foreseen else self.action
        link = f", which links to {real(self.edit.path)}" if self.edit.path.is_symlink() else ""
        return f"{CLIENTS[self.client].name}: {action} {self.edit.path}{link}"


def show_steps(steps: Sequence[Step], *, dry_run: bool) -> None:
    for step in steps:
        click.echo(step.line(foreseen=dry_run))
        if dry_run and step.action != "unchanged":
            click.echo(textwrap.indent(step.edit.shown, "    "))


def show_json(steps: Sequence[Step], vault: Path | str | None, warnings: Sequence[str] = (), *, dry_run: bool) -> None:
    files = [
        {"client": step.client, "path": str(step.edit.path), "action": step.action, "change": step.edit.shown}
        for step in steps
    ]
    result = {"vault": vault and str(vault), "dryRun": dry_run, "files": files, "warnings": list(warnings) or None}
    click.echo(json.dumps({name: value for name, value in result.items() if value is not None}, ensure_ascii=False))
