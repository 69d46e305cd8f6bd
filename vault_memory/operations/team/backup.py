"""Backup. Restoring one is no operation, since it needs the vault closed."""

from pydantic import Field

from vault_memory.model.caller import Caller
from vault_memory.operations.outside import local_path
from vault_memory.operations.wire import Request, Result
from vault_memory.team.backup.making import back_up
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault


class BackupRequest(Request):
    file: str = Field(description="Such as notes.tar.gz. Only an earlier backup is replaced")


class BackupResult(Result):
    file: str
    file_count: int
    version_count: int
    bytes: int


def backup(vault: Vault, caller: Caller, request: BackupRequest) -> BackupResult:
    """Write one archive of the notes, the trash, history and the settings, with no keys or tokens."""
    made = back_up(vault, file := local_path(caller, request.file))
    vault.history.journal.append(Writer(caller.source), "backup.made", subject=file.name)
    size, warnings = file.stat().st_size, made.warnings[:20] or None
    return BackupResult(
        file=str(file), file_count=made.files, version_count=made.versions, bytes=size, warnings=warnings
    )
