"""Carrying out a move so that a crash cannot leave it half done.

The plan is stored first. One rename then decides it: before that nothing has changed, and after it the rest is
finished, if need be at the next start.
"""

import json
import logging
import os
import zlib
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from vault_memory.errors import Conflict, VaultError
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import PRIVATE, may_be_private
from vault_memory.vault.changes.save import prepare_place
from vault_memory.vault.disk import files
from vault_memory.vault.disk.checkout import let_into_git
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.sessions import is_session, is_session_place

if TYPE_CHECKING:
    from vault_memory.vault.vault import Vault

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MovePlan:
    source: str
    """Who asked."""
    old: str
    new: str
    identity: str
    """Of what was at `old`, to tell it from anything put there later."""
    moved: dict[str, str]
    """Each file's new path."""
    rewrites: dict[str, tuple[str, str]]
    """The text before and after, by the file's old path."""


def identity_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_ino} {0 if path.is_dir() else status.st_mtime_ns}"


def carry_out(vault: "Vault", plan: MovePlan) -> list[NotePath]:
    """Returns the notes whose links could not be rewritten after all. The caller holds the disk lock."""
    root, database = vault.root, vault.history.database
    prepare_place(vault, plan.new)
    with ExitStack() as stack:
        stack.enter_context(files.new_folders((root / plan.new).parent))
        # Whatever needs space or permission is done while backing out is still free.
        temporaries = {}
        for path, (before, after) in plan.rewrites.items():
            with files.reported_for(NotePath(path).wire):
                found = files.snapshot(root / path)
                if found is None or found.data != before.encode():
                    raise Conflict(f"{NotePath(path).wire} changed during the move, so nothing was moved. Retry.")
                files.require_writable(root / path, found.stat)
                temporary = stack.enter_context(files.staged(root / path, after.encode(), found.stat))
            travels = temporary.is_relative_to(root / plan.old)
            temporaries[path] = root / plan.new / temporary.relative_to(root / plan.old) if travels else temporary
        stored = zlib.compress(json.dumps(asdict(plan)).encode())
        number = database.run("INSERT INTO unfinished_moves VALUES (NULL, ?)", stored)
        try:
            files.rename_new(root / plan.old, root / plan.new)
        except OSError:
            database.run("DELETE FROM unfinished_moves WHERE id = ?", number)
            raise
        return _finish(vault, number, plan, temporaries)


def finish_interrupted_moves(vault: "Vault") -> None:
    root, database = vault.root, vault.history.database
    for number, stored in database.rows("SELECT id, plan FROM unfinished_moves"):
        plan = MovePlan(**json.loads(zlib.decompress(stored)))
        arrived, old = vault.names.exactly(plan.new), root / plan.old
        # A file is renamed by linking, then unlinking.
        if arrived and vault.names.exactly(plan.old) and old.samefile(root / plan.new):
            os.unlink(old)
        if arrived and not (vault.names.exactly(plan.old) and identity_of(old) == plan.identity):
            _finish(vault, number, plan, {})
        else:
            database.run("DELETE FROM unfinished_moves WHERE id = ?", number)


def _finish(vault: "Vault", number: int, plan: MovePlan, temporaries: dict[str, Path]) -> list[NotePath]:
    history, skipped = vault.history, []
    rewritten = {old: NotePath(plan.moved.get(old, old)) for old in plan.rewrites}
    try:
        # The files come first, so that a failure of history leaves no link broken.
        for old, (before, after) in plan.rewrites.items():
            if not _rewrite(vault, rewritten[old], before.encode(), after.encode(), temporaries.get(old)):
                skipped.append(rewritten[old])
        for folder in {NotePath(path).folder for path in (plan.old, plan.new, *rewritten.values())}:
            files.sync_folder(vault.root / folder)
        if plan.old == PRIVATE and not may_be_private(plan.new):
            let_into_git(vault.root / plan.new)
        # A folder may itself have become the private one.
        prepare_place(vault, f"{plan.new}/" if (vault.root / plan.new).is_dir() else plan.new)
        with history.database.transaction():
            for old, new in plan.moved.items():
                if (head := history.head(old)) and head.state == "present":
                    history.moved(head, NotePath(new), plan.source)
                else:
                    history.journal.append(Writer(plan.source), "moved", new, previous_file=old)
                    if is_session_place(NotePath(old)):
                        _begin_history(vault, NotePath(new), plan.source)
            for old, (_, after) in plan.rewrites.items():
                if rewritten[old] not in skipped:
                    history.record(rewritten[old], after.encode(), plan.source)
            history.database.run("DELETE FROM unfinished_moves WHERE id = ?", number)
    finally:
        vault.indexer.saved(map(NotePath, [*plan.moved, *plan.moved.values(), *rewritten.values()]))
    return skipped


def _begin_history(vault: "Vault", path: NotePath, source: str) -> None:
    """A session that is moved becomes a note like any other, made by whoever moved it."""
    with suppress(OSError):
        if (found := files.text_snapshot(vault.root / path)) and not is_session(path, found.data):
            vault.history.record(path, found.data, source)


def _rewrite(vault: "Vault", path: NotePath, before: bytes, after: bytes, temporary: Path | None) -> bool:
    """False if someone else has changed the file, whose text then wins."""
    target, keep = vault.root / path, partial(vault.stragglers.watch, path)
    try:
        found = files.snapshot(target)
        if found is None or found.data == after:
            return found is not None
        if temporary and temporary.exists():
            return files.put_in_place(temporary, target, before, keep)
        with files.staged(target, after, found.stat) as temporary:
            return files.put_in_place(temporary, target, before, keep)
    except (OSError, VaultError):
        log.exception("Cannot rewrite the links in %s", target)
        return False
    finally:
        if temporary:
            temporary.unlink(missing_ok=True)
