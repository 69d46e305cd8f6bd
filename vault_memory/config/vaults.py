"""Which folder is the vault, and making a new one."""

import os
from contextlib import suppress
from pathlib import Path

from vault_memory.bundled import TEMPLATE
from vault_memory.config.locating import DEFAULT_VAULT, VAULT_FOLDER, named_vault, vault_around
from vault_memory.errors import NotFound
from vault_memory.model.paths import NotePath
from vault_memory.system.names import real_path


def find_vault(given: str | os.PathLike[str] | None = None, *, make: bool = True) -> Path:
    """The real path of the vault that was named, else of the one around the working folder, else of the default."""
    if named := named_vault(given):
        root = real_path(Path(named).expanduser())
        if not root.is_dir():
            raise NotFound(f"There is no folder at {root}. Check the path, or make a vault with `vault-memory init`.")
        return root
    if around := vault_around(os.getcwd()):
        return real_path(Path(around))
    if not (root := default_vault()).exists() and make:
        copy_template(root)
    return real_path(root)


def default_vault() -> Path:
    return Path(DEFAULT_VAULT).expanduser()


def copy_template(root: Path) -> list[str]:
    """Adds the starter files that `root` lacks, and names them. A folder that holds notes gets the settings alone."""
    files = (NotePath(file.relative_to(root).as_posix()) for file in root.rglob("*.*"))
    has_notes = any(file.is_note and not file.startswith(".") for file in files)
    added = []
    for source in sorted(TEMPLATE.rglob("*")):
        relative = source.relative_to(TEMPLATE)
        target = root / relative
        if source.is_file() and (not has_notes or relative.parts[0] == VAULT_FOLDER):
            target.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileExistsError), target.open("xb") as file:
                file.write(source.read_bytes())
                added.append(relative.as_posix())
    return added
