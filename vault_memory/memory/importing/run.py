"""One import under way: what it was asked, the writes that wait, and what has come of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from vault_memory.errors import Conflict, InvalidArgument, InvalidPath, TooLarge, VaultError
from vault_memory.memory.importing.free_paths import FreePaths
from vault_memory.memory.importing.origins import note_from, remember_origins
from vault_memory.memory.importing.source import Source
from vault_memory.model.caller import Caller
from vault_memory.model.paths import NotePath
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import require_free, save_note
from vault_memory.vault.disk.files import digest_of, snapshot
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.vault import Vault

_MOST_WRITES, _MOST_BYTES = 250, 8 * 2**20
"""The most that one change set takes, which bounds the memory. All those of a request are undone as one."""


class Write(NamedTuple):
    source: str
    """The file that it is made of, for the report."""
    path: NotePath
    data: bytes
    origins: tuple[str, ...] = ()
    revise: Callable[[str], str] | None = None
    """For a note that is there, makes its new text of its present one. `data` is then what it gains."""


@dataclass
class Outcome:
    formats: list[str] = field(default_factory=list)
    created: list[NotePath] = field(default_factory=list)
    updated: dict[NotePath, None] = field(default_factory=dict)
    memories: list[str] = field(default_factory=list)
    """In a dry run, the texts of the new memories that have no path yet."""
    skipped: int = 0
    left_out: dict[str, str] = field(default_factory=dict)
    secrets: dict[str, None] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)


class Run:
    def __init__(self, vault: Vault, caller: Caller, *, into: str | None, project: str | None, dry_run: bool) -> None:
        self.vault, self.caller, self.project, self.dry_run = vault, caller, project, dry_run
        self.into = None if into is None else vault.names.folder(into)
        self.outcome, self.paths = Outcome(), FreePaths(vault.root)
        self.done, self.total = 0, 0
        """How far the import has read, and how much there is to read, in bytes or in rules."""
        self._waiting: list[Write] = []

    @contextmanager
    def leaving_out(self, name: str) -> Iterator[None]:
        """Reports what is wrong with the file that the block handles, so that it does not stop the others."""
        try:
            yield
        except (InvalidArgument, InvalidPath, TooLarge) as error:
            self.outcome.left_out[name] = error.message

    def leave_out(self, source: Source, names: Iterable[str], reason: str, within: str = "") -> None:
        """Reports these files, unless they have a better reason already, and those that were never looked at."""
        for name, why in (source.passed_over | dict.fromkeys(names, reason)).items():
            self.outcome.left_out.setdefault(within + name, why)

    def note_from(self, origin: str) -> NotePath | None:
        path = note_from(self.vault.whole.history, origin)
        return path if path and self.vault.names.exactly(path) else None

    def copy_of(self, name: str, data: bytes) -> NotePath | None:
        """A file anywhere in the vault with this file name and these bytes."""
        catalog, digest = self.vault.catalog, digest_of(data)
        for path in map(NotePath, catalog.named(link_name(name))):
            if (entry := catalog.entry(path)) and entry.digest:
                if entry.digest == digest:
                    return path
            elif self._holds(path, data):
                return path
        return None

    def _holds(self, path: NotePath, data: bytes) -> bool:
        try:
            file = self.vault.root / path
            found = snapshot(file) if file.stat().st_size == len(data) else None
            return found is not None and found.data == data
        except (OSError, VaultError):
            return False

    def write(self, write: Write) -> None:
        self._waiting.append(write)

    def commit(self, *, only_if_full: bool = False) -> None:
        """Carries out the writes that wait, as one change set."""
        writes = self._waiting
        is_full = len(writes) >= _MOST_WRITES or sum(len(one.data) for one in writes) >= _MOST_BYTES
        if not writes or (only_if_full and not is_full):
            return
        self._waiting = []
        faults = change(
            self.vault,
            Writer(self.caller.agent),
            lambda draft: [_fault_in_drafting(draft, one) for one in writes],
            dry_run=self.dry_run,
        )
        done = [one for one, fault in zip(writes, faults, strict=True) if not fault]
        self.outcome.left_out |= {one.source: fault for one, fault in zip(writes, faults, strict=True) if fault}
        self.outcome.created += [one.path for one in done if not one.revise]
        self.outcome.updated |= {one.path: None for one in done if one.revise}
        if not self.dry_run:
            remember_origins(self.vault.whole.history, ((key, one.path) for one in done for key in one.origins))


def _fault_in_drafting(draft: Draft, write: Write) -> str | None:
    path, revise = write.path, write.revise

    def compute(note: Current | None) -> str:
        if bool(note) != bool(revise):
            raise Conflict(f"{path.wire} has {'come' if note else 'gone'} meanwhile. Import again.")
        return revise(note.text) if note and revise else write.data.decode()

    try:
        if path.is_versioned:
            save_note(draft, path, compute, is_vouched=True)
        else:
            require_free(draft, path)
            draft.put(path, write.data)
    except VaultError as error:
        return error.message
    return None
