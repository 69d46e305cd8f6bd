"""Installing and removing the hooks. A receipt in the data folder lets removal give back the original bytes."""

from functools import partial
from pathlib import Path

from vault_memory.cli.install import hook_settings
from vault_memory.cli.install.edits import Edit, read_with
from vault_memory.cli.install.receipts import Receipt
from vault_memory.cli.install.report import Step
from vault_memory.client.agent_clients import user_path
from vault_memory.client.agent_entries import laid_out

_CLIENT = "claude-code"


def install_hooks(root: Path, project: Path | None, *, dry_run: bool) -> Step:
    path, command = _settings_file(project), hook_settings.hook_command(root)
    shown = laid_out({"hooks": {event: [group] for event, group in hook_settings.hook_groups(command).items()}})

    def keep_receipt() -> None:
        if before := read_with(path, hook_settings.before_hooks):
            Receipt("hooks", path).keep(before)

    edit = Edit(path, partial(hook_settings.with_hooks, command=command), shown, beforehand=keep_receipt)
    foreseen = edit.foresee()
    return Step(_CLIENT, edit, foreseen if dry_run else edit.apply())


def uninstall_hooks(project: Path | None, *, dry_run: bool) -> Step:
    receipt = Receipt("hooks", path := _settings_file(project))
    edit = Edit(path, partial(hook_settings.without_hooks, before=receipt.read()), "Without the hooks of vault-memory")
    if dry_run:
        return Step(_CLIENT, edit, edit.foresee())
    action = edit.apply()
    receipt.discard()
    return Step(_CLIENT, edit, action)


def _settings_file(project: Path | None) -> Path:
    """The command names this machine's paths, so in a project it goes in the file that is not shared."""
    return project / ".claude" / "settings.local.json" if project else user_path("{claude}/settings.json")
