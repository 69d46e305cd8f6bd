"""Which folder is the vault. Every command asks before it loads anything else, so this imports only `os`."""

import os

VAULT_FOLDER = ".vault-memory"
DEFAULT_VAULT = "~/memory-vault"


def vault_folder(given: str | os.PathLike[str] | None) -> str:
    """The real path of the vault that was named, else of the one around the working folder, else of the default."""
    return os.path.realpath(os.path.expanduser(named_vault(given) or vault_around(os.getcwd()) or DEFAULT_VAULT))


def named_vault(given: str | os.PathLike[str] | None) -> str | os.PathLike[str] | None:
    return given or os.environ.get("VAULT_MEMORY_VAULT")


def vault_around(folder: str) -> str | None:
    while not any(os.path.isdir(os.path.join(folder, mark)) for mark in (VAULT_FOLDER, ".obsidian")):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return folder
