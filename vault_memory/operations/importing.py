"""Importing a file, a folder or a zip, and asking how far that is."""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from pydantic import Field

from vault_memory.errors import InvalidArgument, NotFound, TooLarge, Unavailable
from vault_memory.memory.redaction import redaction_warning
from vault_memory.model.caller import Caller
from vault_memory.model.text import encodable
from vault_memory.operations.outside import local_path
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.vault import Vault

if TYPE_CHECKING:
    from vault_memory.memory.importing.run import Run


@dataclass
class _Imports:
    """The imports of one vault. They take turns, since each must see what the one before has added."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    running: "Run | None" = None


class ImportRequest(Request):
    file: str = Field(description="A file, a folder or a zip: an export, agents' rules, notes, a web page or a .docx")
    into: str | None = Field(None, description="The folder for its notes; by default /imported, or /private/chats")
    project: str | None = Field(None, description="The project of agents' rules, or * for all; by default their own")
    dry_run: bool = Field(False, description="Change nothing, and say what would be imported")


class LeftOut(Shape):
    file: str
    reason: str


class ImportResult(Result):
    formats: list[str]
    imported: int
    """New notes and memories."""
    updated: int
    attachments: int
    skipped: int
    """Notes and memories that were here already."""
    paths: list[str]
    left_out: list[LeftOut]
    dry_run: bool | None = None
    memories: list[str] | None = None
    """In a dry run, the texts of the memories that have no path until they are added."""


def import_memories(vault: Vault, caller: Caller, request: ImportRequest) -> ImportResult:
    """Bring in chats, agents' rules, notes, documents or memories, but for what is here. Nothing is overwritten."""
    from vault_memory.memory.importing.recognition import import_path
    from vault_memory.memory.importing.run import Run

    path = local_path(caller, request.file)
    if not (path.is_file() or path.is_dir()):
        raise NotFound(f"There is no file or folder {path}. Check the path.")
    imports = vault.kept(_Imports, _Imports)
    with imports.turn:
        if not vault.indexer.catch_up_with_disk():
            raise Unavailable(
                "The vault is still being indexed, so what it has cannot be told. Import when it is done."
            )
        imports.running = run = Run(vault, caller, into=request.into, project=request.project, dry_run=request.dry_run)
        try:
            import_path(run, path)
        except (InvalidArgument, TooLarge) as error:
            raise type(error)(encodable(f"Cannot import {path}. {error.message}")) from None
        finally:
            imports.running = None
    outcome = run.outcome
    notes = sum(path.is_versioned for path in outcome.created)
    updated = outcome.updated.keys() - outcome.created
    return ImportResult(
        formats=outcome.formats,
        imported=notes + len(outcome.memories),
        updated=len(updated),
        attachments=len(outcome.created) - notes,
        skipped=outcome.skipped,
        paths=[path.wire for path in (*outcome.created, *sorted(updated))],
        left_out=[LeftOut(file=encodable(name), reason=reason) for name, reason in outcome.left_out.items()],
        dry_run=request.dry_run or None,
        memories=outcome.memories or None,
        warnings=list(dict.fromkeys([*redaction_warning(outcome.secrets), *outcome.warnings])) or None,
    )


class ImportProgressRequest(Request):
    pass


class ImportProgressResult(Result):
    done: int
    total: int


def import_progress(vault: Vault, caller: Caller, request: ImportProgressRequest) -> ImportProgressResult:
    """Say how much of its work the import under way has done. Both numbers are 0 if there is none."""
    run = vault.kept(_Imports, _Imports).running
    return ImportProgressResult(done=run.done if run else 0, total=run.total if run else 0)
