"""Adding a file that is not a note."""

import base64
import posixpath
from itertools import count

from pydantic import Field

from vault_memory.errors import InvalidArgument, InvalidPath, TooLarge
from vault_memory.model.caller import Caller
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.operations.notes.find.naming import Linking
from vault_memory.operations.wire import Result
from vault_memory.vault.catalog.completion import link_to
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import save_attachment
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.vault import Vault


class AttachRequest(Linking):
    path: str = Field(description="Such as /attachments/kiln.png; a number is added if it is taken")
    data: str = Field(description="The file's bytes in Base64")


class AttachResult(Result):
    path: str
    link: str
    """The Markdown that links to it from `fromPath`."""


def attach(vault: Vault, caller: Caller, request: AttachRequest) -> AttachResult:
    """Add an image or another attachment. It never overwrites."""
    try:
        data = base64.b64decode(request.data, validate=True)
    except ValueError:
        raise InvalidArgument("data is not Base64. Encode the file's bytes, with no line breaks.") from None
    if len(data) > FILE_BYTES:
        raise TooLarge(f"The file is over {FILE_BYTES // 2**20} MB. Copy it into the vault's folder instead.")
    wanted = NotePath(vault.names.folder(request.path))
    stem, extension = posixpath.splitext(wanted)
    if wanted.is_note or not extension:
        raise InvalidPath(f"{request.path} is no attachment's name. Give it an extension that is not a note's.")

    def fill(draft: Draft) -> NotePath:
        paths = (NotePath(f"{stem} {number}{extension}") if number > 1 else wanted for number in count(1))
        save_attachment(draft, path := next(p for p in paths if not (vault.access.sees(p) and draft.exists(p))), data)
        return path

    path = change(vault, Writer(caller.agent), fill)
    vault.indexer.catch_up(patience=0)
    return AttachResult(path=path.wire, link=link_to(Linker(vault.catalog), path, request.from_path.removeprefix("/")))
