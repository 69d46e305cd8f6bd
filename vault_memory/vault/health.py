"""What is wrong in a vault, and what to do about each thing."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vault_memory.config.settings import NO_MODEL
from vault_memory.model.paths import NotePath, portable_name
from vault_memory.vault.catalog.broken_links import BrokenLinks
from vault_memory.vault.catalog.unportable_names import UnportableNames
from vault_memory.vault.disk.conflict_copies import is_conflict_copy
from vault_memory.vault.disk.packages import how_to_include
from vault_memory.vault.store.database_files import lost_in, set_aside_in
from vault_memory.vault.sync.state import as_told
from vault_memory.vault.vault import Vault

_HELD_BY = {
    "history.sqlite": "the earlier versions of all notes and the journal",
    "tokens.sqlite": "all tokens, accepted keys and disabled agents",
    "webhooks.sqlite": "all webhooks",
}


class Finding(NamedTuple):
    kind: str
    path: str
    message: str
    line: int | None = None


def problems(vault: Vault) -> list[Finding]:
    """What keeps a file or a setting from working fully, then what is left out. Cheap enough for every status."""
    return [*_faults(vault), *_packages(vault)]


def _packages(vault: Vault) -> Iterator[Finding]:
    """Names the folders of installed packages. They need no mending, so `examine` leaves them out."""
    for folder in filter(vault.access.sees, sorted(vault.indexer.packages)):
        yield Finding(
            "packages", f"/{folder}", f"It holds installed packages, so it is left out. {how_to_include(folder)}"
        )


def _faults(vault: Vault) -> list[Finding]:
    found = _own_problems(vault) if vault.access.is_whole or vault.is_admin else []
    for file, message in sorted((vault.meaning.refusals() | vault.catalog.problems() | vault.indexer.problems).items()):
        if vault.access.sees(path := NotePath(file)):
            found.append(Finding("conflict" if is_conflict_copy(path) else "file", path.wire, message))
    return found


def _own_problems(vault: Vault) -> list[Finding]:
    """Lists the problems with settings and stores, which are for whoever runs the server."""
    found = [Finding("settings", path, message) for path, message in vault.settings.faults.items()]
    found += [Finding("settings", "/.vault-memory/config.toml", message) for message in vault.exclusions.faults]
    message = (
        "This store was damaged and has been set aside; a new one is in use. Delete it when you have no use for it."
    )
    found += [Finding("store", str(path), message) for path in set_aside_in(vault.checkout.data)]
    found += [Finding("store", str(path), message) for path, message in lost_stores(vault)]
    if failure := vault.committer.worker.failure:
        found.append(Finding("store", "/", failure))
    return found


def lost_stores(vault: Vault) -> list[tuple[Path, str]]:
    """The stores that have been deleted, each with what went with it and what to do."""
    found = []
    for path in lost_in(vault.checkout.data):
        name = path.name.partition(".lost-")[0]
        found.append(
            (
                path,
                f"{name} was deleted, and with it {_HELD_BY[name]}. No note is affected."
                f" Restore a backup if you have one, or delete {path.name} in the data folder to end this message.",
            )
        )
    for name, database in (("history.sqlite", vault.whole.history.database), ("tokens.sqlite", vault.tokens.database)):
        if database.is_deleted:
            found.append(
                (
                    vault.checkout.data / name,
                    f"{name} was deleted while in use, so {_HELD_BY[name]} will be lost when the owner stops."
                    + " Take a backup now." * (name == "history.sqlite"),
                )
            )
    return found


def examine(vault: Vault) -> list[Finding]:
    """The problems, and what takes longer to find."""
    if vault.watcher.catch_up_by_events():
        vault.watcher.rescan_soon()
    else:
        vault.indexer.catch_up_with_disk()
    return [*_index_health(vault), *_sync_health(vault), *_faults(vault), *_names(vault), *_broken_links(vault)]


def meaning_fault(vault: Vault) -> str | None:
    """Why search by meaning does not work, unless the user turned it off."""
    return None if vault.settings.user.embedding.model == NO_MODEL else vault.meaning.failure


def revision(vault: Vault) -> str:
    """Gives text that differs once a note, an attachment or the progress of an index does. It waits for nothing."""
    indexer, meaning = vault.indexer, vault.meaning
    syncing = (vault.syncer.running, vault.syncer.state.synced_at or 0, bool(vault.syncer.state.error))
    progress = (indexer.building, meaning.building, meaning.pending, bool(meaning.failure), *(meaning.download or ()))
    parts = (vault.history.last_sequence, indexer.last_change * 1e6, *progress, *syncing)
    return "-".join(f"{int(part):x}" for part in parts)


def _index_health(vault: Vault) -> Iterator[Finding]:
    if failure := vault.indexer.worker.failure or vault.indexer.committer.failure:
        yield Finding(
            "index", "/", f"Indexing has stalled: {failure}. Check the disk, then run `vault-memory reindex`."
        )
    elif vault.indexer.building:
        yield Finding("index", "/", "Indexing is still under way, so this report is partial. Run it again later.")
    elif not _keyword_index_agrees(vault):
        yield Finding("index", "/", "The keyword index disagrees with the notes. Run `vault-memory reindex`.")
    if failure := meaning_fault(vault):
        step = "Search uses keywords alone. Check the network, and the embedding and vector settings."
        yield Finding("index", "/", f"{failure.removesuffix('.')}. {step}")
    if (failure := vault.watcher.worker.failure) and vault.watcher.polling:
        yield Finding("index", "/", f"File events failed ({failure}), so edits are found by polling. Mend the cause.")


def _sync_health(vault: Vault) -> Iterator[Finding]:
    """Reports a failed sync and what is held back, to callers who may sync, which takes every folder."""
    state = vault.syncer.state
    if vault.access.folders is not None:
        return
    if state.error:
        yield Finding("sync", "/", f"The last sync failed. {as_told(state.error, vault.access)}")
    for path, hold in sorted(state.held.items()):
        if hold.allowable and vault.access.sees(path):
            yield Finding("sync", NotePath(path).wire, f"Sync holds it back until you mend or allow it. {hold.reason}")
    for path in state.hidden_copies:
        if (vault.root / path).exists():
            yield Finding("conflict", f"/{path}", "It is a conflict copy. Take what you need from it, then delete it.")


def _keyword_index_agrees(vault: Vault) -> bool:
    with vault.view_lock:
        notes, wanted = vault.catalog.values("SELECT id, stamp FROM files WHERE stamp")
        held = vault.keyword.stamps
        is_as_many = np.count_nonzero(held) == len(notes) and notes.max(initial=0) < len(held)
        return bool(is_as_many and np.array_equal(held[notes].astype(float), wanted))


def _names(vault: Vault) -> Iterator[Finding]:
    refused, alike = vault.kept((UnportableNames, vault.access), lambda: UnportableNames(vault.catalog)).now()
    for path, fault in refused:
        portable = NotePath(portable_name(path.rpartition("/")[2]))
        yield Finding("name", path.wire, f"{fault}. Move it to {portable.name}.")
    for first, *others in alike:
        for other in others:
            yield Finding("name", other.wire, f"macOS and Windows cannot tell it from {first.wire}. Move one of them.")


def _broken_links(vault: Vault) -> Iterator[Finding]:
    for edge in vault.kept((BrokenLinks, vault.access), lambda: BrokenLinks(vault.catalog, vault.root)).now():
        if edge.target is None:
            message = f"Nothing is called {edge.text}. Create it, or mend the link."
        else:
            kind = "block" if edge.fragment[0] == "^" else "footnote" if edge.fragment[:2] == "[^" else "heading"
            link = f"{edge.text}#{edge.fragment[:200]}"
            message = f"The link to {link} names no {kind} of {edge.target.wire}. Add that {kind}, or mend the link."
        yield Finding("link", edge.source.wire, message, edge.line)
