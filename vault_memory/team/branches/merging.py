"""Folding a branch into its parent, by the rules of sync. The parent's owner makes every change there.

A file leaves the branch, for its trash, only once the parent has it. So a merge that was cut short can be run again.
"""

import base64
import threading
import time
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from vault_memory.errors import Conflict, InvalidArgument, NotFound, Unavailable, VaultError
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.notes import files
from vault_memory.notes.merge.files import merge_files
from vault_memory.vault import trash
from vault_memory.vault.conflict_copies import copy_names
from vault_memory.vault.family import Family
from vault_memory.vault.parents import Parent, parents_of
from vault_memory.vault.transient import is_session
from vault_memory.vault.vault import Vault


@dataclass
class Report:
    parent: str
    changes: list[tuple[NotePath, str]] = field(default_factory=list)
    """Each with what happened to it in the parent."""
    conflicts: list[tuple[NotePath, NotePath]] = field(default_factory=list)
    """Each original and its copy."""
    left: list[NotePath] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def merge_branch(vault: Vault, caller: Caller) -> Report:
    with vault.kept(Report, threading.Lock), vault.move_lock:
        if (parent := next((one for one in parents_of(vault, caller) if one.is_origin), None)) is None:
            raise InvalidArgument("This vault is no branch. Give the branch's folder; `branch list` shows them.")
        parent.ask("memory_status", {})
        if not vault.indexer.catch_up_with_disk():
            raise Unavailable("The branch is still being indexed, so nothing was merged. Retry then.")
        report = _Merge(vault, parent, Family.load(vault.checkout.data).branched or 0).run()
        with vault.disk_lock:
            family = Family.load(vault.checkout.data)
            family.branched = family.branched if report.left else time.time()
            family.store(vault.checkout.data)
        return report


class _Merge:
    def __init__(self, vault: Vault, parent: Parent, since: float) -> None:
        self._vault, self._parent, self._since, self._report = vault, parent, since, Report(parent.name)
        self._database = vault.history.database

    def run(self) -> Report:
        taken = self._database.rows("SELECT file, note, compressed FROM inherited ORDER BY file")
        for file, note, compressed in taken:
            self._attempt(self._follow, NotePath(file), note, zlib.decompress(compressed))
        for path in map(NotePath, sorted(self._vault.catalog.signatures(""))):
            self._attempt(self._fold, path)
        return self._report

    def _attempt(self, step: Any, path: NotePath, *arguments: object) -> None:
        try:
            with files.reported_for(path.wire):
                step(path, *arguments)
        except VaultError as error:
            self._report.left.append(path)
            self._report.warnings.append(f"{path.wire} was left in the branch. {error.message}")

    def _theirs(self, path: NotePath, version: int | None = None) -> dict[str, Any] | None:
        with suppress(NotFound):
            return self._parent.ask("memory_source", {"path": f"/{path}", "version": version})
        return None

    def _follow(self, path: NotePath, note: int, base: bytes) -> None:
        """Moves or deletes the parent's note, if the branch did."""
        head = self._vault.history.head_by_id(note)
        if head and head.state == "present" and head.file != path:
            with suppress(Conflict, NotFound):
                self._parent.ask("memory_move", {"path": f"/{path}", "to": f"/{head.file}"})
                self._database.run("UPDATE OR REPLACE inherited SET file = ? WHERE file = ?", head.file, path)
                self._report.changes.append((NotePath(head.file), "moved"))
                return
        if self._vault.names.exactly(path):
            return
        if (theirs := self._theirs(path)) and theirs["text"].encode() == base:
            self._parent.ask("memory_delete", {"path": f"/{path}"})
            self._report.changes.append((path, "deleted"))
        elif theirs:
            self._report.warnings.append(f"{path.wire} left the branch but was changed in the parent, so it stays.")
        self._database.run("DELETE FROM inherited WHERE file = ?", path)

    def _fold(self, path: NotePath) -> None:
        vault = self._vault
        if (ours := files.snapshot(vault.root / path)) is None or is_session(path, ours.data):
            return
        (self._fold_note if path.is_note else self._fold_other)(path, ours.data)
        with vault.note_lock(path):
            if (now := files.snapshot(vault.root / path)) and now.data != ours.data:
                # What the parent has of it is the new base.
                self._database.run("DELETE FROM inherited WHERE file = ?", path)
                if head := vault.history.head(path):
                    self._database.run("INSERT INTO inherited VALUES (?,?,?)", path, head.id, zlib.compress(ours.data))
                raise Conflict("It was changed during the merge. Merge again.")
            trash.trash(vault, self._parent.caller.agent, path)
            self._database.run("DELETE FROM inherited WHERE file = ?", path)

    def _fold_note(self, path: NotePath, ours: bytes) -> None:
        files.decode(ours)
        base, theirs = self._base_of(path), self._theirs(path)
        if theirs is None:
            if ours != base:
                self._save(path, ours, 0)
                if base is not None:
                    self._report.warnings.append(f"{path.wire} left the parent but was changed here, so it is back.")
            return
        kept, copy = merge_files(path, base or b"", theirs["text"].encode(), ours)
        if copy is not None:
            name = next(name for name in copy_names(path, self._vault.root.name) if self._theirs(name) is None)
            self._parent.ask("memory_save", {"path": f"/{name}", "text": copy.decode(), "baseVersion": 0})
            self._report.conflicts.append((path, name))
        if kept != theirs["text"].encode():
            self._save(path, kept, theirs["version"])

    def _base_of(self, path: NotePath) -> bytes | None:
        """The text that the branch took over; or, if an editor put the note there, the parent's when they parted."""
        if compressed := self._database.value("SELECT compressed FROM inherited WHERE file = ?", path):
            return zlib.decompress(compressed)
        with suppress(NotFound):
            then = self._parent.ask("memory_read", {"path": f"/{path}", "asOf": iso(self._since)})
            return str(found["text"]).encode() if (found := self._theirs(path, then["version"])) else None
        return None

    def _save(self, path: NotePath, data: bytes, version: int) -> None:
        saved = self._parent.ask("memory_save", {"path": f"/{path}", "text": data.decode(), "baseVersion": version})
        self._report.changes.append((path, "updated" if version else saved["action"]))

    def _fold_other(self, path: NotePath, ours: bytes) -> None:
        """A branch inherits no such file, so one that differs is a conflict."""
        theirs = files.snapshot(Path(self._parent.name, path))
        if theirs and theirs.data == ours:
            return
        name = next(copy_names(path, self._vault.root.name)) if theirs else path
        added = self._parent.ask("memory_attach", {"path": f"/{name}", "data": base64.b64encode(ours).decode()})
        if theirs:
            self._report.conflicts.append((path, NotePath(added["path"][1:])))
        else:
            self._report.changes.append((path, "created"))
