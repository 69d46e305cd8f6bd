"""Installing and removing the hooks. A receipt in the data folder lets removal give back the original bytes."""

import json
from contextlib import suppress
from functools import partial
from pathlib import Path

from vault_memory.cli.install import hook_settings
from vault_memory.cli.install.edits import Action, Edit, read_with, real
from vault_memory.cli.install.hook_settings import Before
from vault_memory.cli.install.report import Step
from vault_memory.client.agent_clients import user_path
from vault_memory.client.agent_entries import laid_out
from vault_memory.config.places import Places, path_digest, private_folder

_CLIENT = "claude-code"
_FORMAT = 1


def install_hooks(root: Path, project: Path | None, *, dry_run: bool) -> Step:
    path, command = _settings_file(project), hook_settings.hook_command(root)
    shown = laid_out({"hooks": {event: [group] for event, group in hook_settings.hook_groups(command).items()}})
    edit = Edit(path, partial(hook_settings.with_hooks, command=command), shown)
    action: Action = edit.foresee()
    if not dry_run:
        if before := read_with(path, hook_settings.before_hooks):
            private_folder(_receipt(path).parent)
            _receipt(path).write_text(json.dumps({"format": _FORMAT, **before._asdict()}))
        action = edit.apply()
    return Step(_CLIENT, edit, action)


def uninstall_hooks(project: Path | None, *, dry_run: bool) -> Step:
    path = _settings_file(project)
    edit = Edit(path, partial(hook_settings.without_hooks, before=_before(path)), "Without the hooks of vault-memory")
    if dry_run:
        return Step(_CLIENT, edit, edit.foresee())
    action = edit.apply()
    _receipt(path).unlink(missing_ok=True)
    return Step(_CLIENT, edit, action)


def _settings_file(project: Path | None) -> Path:
    """The command names this machine's paths, so in a project it goes in the file that is not shared."""
    return project / ".claude" / "settings.local.json" if project else user_path("{claude}/settings.json")


def _receipt(path: Path) -> Path:
    return Places.of_user().data / "hooks" / f"{path_digest(real(path))}.json"


def _before(path: Path) -> Before:
    with suppress(OSError, ValueError):
        if (receipt := json.loads(_receipt(path).read_bytes()))["format"] == _FORMAT:
            return Before(receipt["brackets"], receipt["text"])
    return Before({})
