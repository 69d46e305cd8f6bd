"""Trashing, restoring and erasing so that a crash cannot leave the files and history apart.

As with a move, the plan is stored first, and one change on the disk decides it. The rest follows, if need be at the
next start.
"""

import json
import os
import sqlite3
import time
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from vault_memory.config.places import TRASH
from vault_memory.model.paths import NotePath
from vault_memory.vault.catalog.records import VERSIONED, kind_of
from vault_memory.vault.disk import files
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.store.worker import Worker

if TYPE_CHECKING:
    from vault_memory.vault.vault import Vault

_PLAN, _PURGE = "trash plan", "purge"


@dataclass(frozen=True)
class TrashPlan:
    action: Literal["trashed", "restored", "erased"]
    source: str
    """Who asked."""
    path: str
    """Where in the vault the file is, was or will be."""
    files: list[str]
    """From the vault's root: a rename's two ends, or all that is to be erased."""
    note: int | None = None
    """The history that is restored or erased."""
    digest: str | None = None
    """Of the text that is restored, if history keeps such a file."""


def carry_out(vault: "Vault", plan: TrashPlan) -> None:
    """The caller holds the disk lock."""
    places = [vault.root / file for file in plan.files]
    _remember(vault, _PLAN, json.dumps(asdict(plan)))
    try:
        if plan.action != "erased":
            with files.new_folders(places[1].parent):
                files.rename_new(*places)
        elif places:
            places[0].unlink()
        _finish(vault, plan)
    except Exception:
        # By the next start, the plan's paths may mean other files.
        with suppress(sqlite3.Error):
            _forget(vault, _PLAN)
        raise


def finish_interrupted_trashing(vault: "Vault") -> None:
    if stored := _recall(vault, _PLAN):
        plan = TrashPlan(**json.loads(stored))
        if _was_decided(plan, [vault.root / file for file in plan.files]):
            # What cannot be finished must not keep the vault from opening.
            with suppress(OSError):
                _finish(vault, plan)
        _forget(vault, _PLAN)
    if _recall(vault, _PURGE):
        _resume_purge(vault)


def _was_decided(plan: TrashPlan, places: list[Path]) -> bool:
    if plan.action == "erased":
        return not (places and os.path.lexists(places[0]))
    old, new = places
    # A file is renamed by linking, then unlinking.
    if old.exists() and new.exists() and old.samefile(new):
        old.unlink()
    # Since the crash, another program may have put a file at the end that is in the vault.
    return new.exists() if plan.action == "trashed" else not old.exists()


def _finish(vault: "Vault", plan: TrashPlan) -> None:
    history, path = vault.history, NotePath(plan.path)
    try:
        if plan.action == "erased":
            for file in plan.files[1:]:
                (vault.root / file).unlink(missing_ok=True)
        for folder in {(vault.root / file).parent for file in plan.files}:
            files.sync_folder(folder)
        with history.database.transaction():
            if plan.action == "trashed":
                head = history.removed(path, plan.source, trashed=True)
                values = (plan.files[1].removeprefix(f"{TRASH}/"), path, head.id if head else None, time.time())
                history.database.run("REPLACE INTO trash VALUES (?,?,?,?)", *values)
            else:
                _leave_trash(vault, plan.files)
                if plan.action == "restored":
                    _resume_history(vault, plan)
                else:
                    history.erase(path, plan.source, history.head_by_id(plan.note))
                    _remember(vault, _PURGE, "wanted")
            # History logs the files that it keeps.
            if kind_of(path) not in VERSIONED:
                history.journal.append(Writer(plan.source), plan.action, path)
            _forget(vault, _PLAN)
    finally:
        vault.indexer.saved([path])


def _leave_trash(vault: "Vault", gone: list[str]) -> None:
    for stored in (Path(file).relative_to(TRASH) for file in gone if file.startswith(f"{TRASH}/")):
        vault.history.database.run("DELETE FROM trash WHERE stored = ?", stored.as_posix())
        for folder in stored.parents[:-1]:
            with suppress(OSError):
                (vault.root / TRASH / folder).rmdir()


def _resume_history(vault: "Vault", plan: TrashPlan) -> None:
    path, head = NotePath(plan.path), vault.history.head_by_id(plan.note)
    if head and head.state != "present" and head.digest.hex() == plan.digest:
        vault.history.returned(head, path, plan.source)
    # Any other text is another program's, and is recorded when the file is indexed.
    if plan.digest and (found := files.text_snapshot(vault.root / path)) and found.digest.hex() == plan.digest:
        vault.history.record(path, found.data, plan.source, action="restored")


def purge(vault: "Vault") -> None:
    """Rids every store of erased text. Unless it is seen to end, the next start does it again."""
    vault.history.database.scrub()
    vault.indexer.catch_up()
    vault.pdfs.keep_only(vault.whole.catalog.database.column("SELECT digest FROM files WHERE file LIKE '%.pdf'"))
    vault.meaning.purge()
    vault.indexer.purge()
    if not vault.indexer.purging:
        _forget(vault, _PURGE)


def _resume_purge(vault: "Vault") -> None:
    def step() -> float | None:
        if vault.indexer.building:
            return 0.1
        purge(vault)
        return None

    def stop() -> None:
        worker.stop()

    worker = Worker("purge", step)
    vault.before_closing.append(stop)
    worker.start()


def _remember(vault: "Vault", name: str, value: str) -> None:
    vault.history.database.run("REPLACE INTO state VALUES (?, ?)", name, value)


def _recall(vault: "Vault", name: str) -> str:
    return str(vault.history.database.value("SELECT value FROM state WHERE name = ?", name) or "")


def _forget(vault: "Vault", name: str) -> None:
    vault.history.database.run("DELETE FROM state WHERE name = ?", name)
