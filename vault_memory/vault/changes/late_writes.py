"""Rescuing what another program wrote to a file after we had replaced it."""

import logging
import time
from functools import partial

from vault_memory.errors import Forbidden, InvalidArgument, TooLarge
from vault_memory.model.paths import NotePath
from vault_memory.notes.merge.files import merge_files
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.committer import Stale
from vault_memory.vault.changes.displaced import LateWrite
from vault_memory.vault.changes.draft import Draft, unrecorded_if_transient
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.disk.conflict_copies import copy_names
from vault_memory.vault.history.history import EXTERNAL
from vault_memory.vault.history.journal import Writer

log = logging.getLogger(__name__)

_PATIENCE, _REST = 5.0, 0.1


def rescue(vault: WritableVault, late: LateWrite) -> None:
    """Merges a late write into its note, wherever that now is. What cannot be merged becomes a conflict copy."""
    until = time.monotonic() + _PATIENCE
    # The program that wrote late is often still writing, and nobody is waiting for an answer.
    while time.monotonic() < until:
        try:
            if change(vault, Writer(EXTERNAL), partial(_merge, late)):
                return
            break
        except Stale:
            time.sleep(_REST)
        except (Forbidden, InvalidArgument, TooLarge) as error:
            log.info("A late write to %s cannot be merged: %s", late.origin.path, error)
            break
    copy = change(vault, Writer(EXTERNAL), partial(_keep_copy, late))
    # What that program writes next continues the copy.
    late.origin.path, late.origin.note = copy, head.id if (head := vault.history.present(copy)) else None


def _place_of(draft: Draft, late: LateWrite) -> tuple[NotePath, bool]:
    """Gives the path that a late write's file has or last had, and whether it is still there."""
    if (head := draft.vault.observer.look_for(late.origin.note)) is None:
        return late.origin.path, late.origin.note is None
    return NotePath(head.file), head.state == "present"


def _merge(late: LateWrite, draft: Draft) -> bool:
    path, is_there = _place_of(draft, late)
    if not (is_there and (file := draft.file(path))) or (data := draft.content(file)) is None:
        return False
    if late.origin.note and (file.head is None or file.head.id != late.origin.note):
        raise Stale(path)
    kept, copy = merge_files(path, late.before, data, late.after)
    if copy is None and kept != data:
        draft.put(path, kept, **unrecorded_if_transient(path, kept))
    return copy is None


def _keep_copy(late: LateWrite, draft: Draft) -> NotePath:
    name = next(name for name in copy_names(_place_of(draft, late)[0], EXTERNAL) if not draft.exists(name))
    draft.put(name, late.after, **unrecorded_if_transient(name, late.after))
    return name
