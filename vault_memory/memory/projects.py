"""The project that a caller works in, which decides whose memories it gets."""

import json
import os
import sqlite3
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath

from vault_memory.git.identity import checkout_at, identity_of, main_checkout
from vault_memory.model.caller import Caller
from vault_memory.model.text import caseless
from vault_memory.vault.disk.files import file_id_at
from vault_memory.vault.vault import Vault

PROJECT, REPOSITORY, ALWAYS = "project", "repository", "always"
"""A memory's properties: its project's name, its repository as `NAME@FIRST-COMMIT`, and whether it always holds."""
EVERY = "*"


@dataclass(frozen=True)
class Workplace:
    names: tuple[str, ...] = ()
    """All the names that the project goes by, the usual one first. It is empty outside any project."""
    repositories: tuple[str, ...] = ()
    """The project's first commits, which tell it from another project of the same name."""
    folder: str | None = None
    """The name of a folder that is in no project. Episodes are filed under it."""

    def properties(self) -> dict[str, str | None]:
        """Returns the `project` and `repository` properties of a memory that is added here."""
        name = next(iter(self.names), None)
        return {PROJECT: name, REPOSITORY: f"{name}@{self.repositories[0]}" if self.repositories else None}

    def is_namesake(self, repository: str) -> bool:
        """Whether a memory's `repository` is another one of this project's name.

        The name is part of that property, so it stops counting when someone gives the memory another project.
        """
        name, _, commit = repository.rpartition("@")
        is_named = not name or caseless(name) in map(caseless, self.names)
        return is_named and bool(self.repositories) and commit not in self.repositories


def workplace_of(vault: Vault, caller: Caller, given: str | None = None) -> Workplace | None:
    """Returns the project of the name or folder `given`, or else of the caller's folder. None is unknown, or `EVERY`.

    Only a caller on this machine has its folders looked at. The vault and the home folder are no projects.
    """
    given = (given or "").strip()
    is_folder = given in ("", ".", "..") or "/" in given or "\\" in given
    if given == EVERY or not (given or caller.directory):
        return None
    folder = os.path.join(caller.directory or "", given)
    if not (is_folder and caller.local and os.path.isabs(folder) and os.path.isdir(folder)):
        own = workplace_of(vault, caller) if caller.local and given else None
        name = PureWindowsPath(given).name
        return own if own and name in own.names else Workplace((name,)) if name else None
    root = checkout_at(start := Path(folder).resolve())
    if root is None or root in (vault.root, Path.home().resolve()):
        return Workplace(folder=(root or start).name)
    return _with_former_names(vault, root, Workplace(*identity_of(root)))


def workplace_for_task(vault: Vault, caller: Caller, given: str | None) -> Workplace | None:
    """Returns the project whose rules a task gets, or None for `EVERY`.

    A task of no known project gets no project's rules, since they may be another's.
    """
    return None if (given or "").strip() == EVERY else workplace_of(vault, caller, given) or Workplace()


def is_unplaced(caller: Caller, given: object) -> bool:
    """Whether the caller has named no project and has no folder that would tell, as when it connects by URL."""
    return not (caller.directory or str(given or "").strip())


def _with_former_names(vault: Vault, root: Path, now: Workplace) -> Workplace:
    """Adds the names and first commits that history remembers of a checkout.

    It thus keeps its memories through a rename or a rewritten first commit.
    """
    history = vault.whole.history
    with suppress(sqlite3.Error):
        if store := file_id_at(main_checkout(root) / ".git" / "description"):
            names, commits = json.loads(known := history.recall(key := f"checkout {store}") or "[[], []]")
            names, commits = dict.fromkeys((*now.names, *names)), dict.fromkeys((*now.repositories, *commits))
            now = Workplace(tuple(names), tuple(commits))
            if (text := json.dumps([now.names, now.repositories])) != known:
                history.remember(key, text)
    return now
