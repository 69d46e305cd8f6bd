"""Keeping links right where a move and a note that links to it have been made on different computers."""

import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from urllib.parse import unquote

from vault_memory.errors import VaultError
from vault_memory.git.command import Git
from vault_memory.git.repository import Repository
from vault_memory.git.trees import entries
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.formats import FORMATS
from vault_memory.notes.links.resolve import Resolver, link_name, resolver_among
from vault_memory.vault.catalog.links import Linker, resolver_in
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft, unrecorded_if_transient
from vault_memory.vault.changes.relinking import AfterMove
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.history.history import is_kept_in_history
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.sync.lineage import trace


class Relinker:
    """Rewrites texts from before some moves, so that their links mean the same files afterwards."""

    def __init__(self, moved: Mapping[str, str], before: Resolver, after: Resolver) -> None:
        self._moved, self._before, self._after = moved, before, after

    @cached_property
    def _any_name(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, {*map(link_name, (*self._moved, *self._moved.values()))})))

    def __call__(self, data: bytes, source: str, to: str | None = None) -> bytes:
        """Rewrites the text that was at `source`, as far as it can. `to` is its new path, if no move gives that."""
        if is_kept_in_history(path := NotePath(source), data):
            text, rewrite = data.decode(), FORMATS[path.kind].relink
            with suppress(VaultError):
                new = to or self._moved.get(source, source)
                if new != source or not path.is_note or self._any_name.search(caseless(unquote(text))):
                    return rewrite(text, source, new, self._moved, self._before, self._after).encode()
        return data


def relinker_onward(git: Git, commit: str, tip: str, further: Mapping[str, str], after: Resolver) -> Relinker:
    """Makes a relinker for texts as of `commit`. It follows the moves up to `tip`, and then the `further` ones."""
    changes, paths = trace(git, commit, tip), entries(git, commit)
    moved = {change.old_path: change.path for change in changes if change.is_move}
    gone = {change.old_path for change in changes if not change.new}
    places = {path: further.get(then := moved.get(path, path), then) for path in paths if path not in gone}
    return Relinker({old: new for old, new in places.items() if old != new}, resolver_among(paths, gone), after)


def mend_unshared_links(vault: WritableVault, repository: Repository, moved: Mapping[str, str], writer: Writer) -> None:
    """Has links follow the team's moves in the notes and edits that the team has not seen, such as private ones."""
    # As before a move of our own, a link that was saved a moment ago must be known.
    if not vault.watcher.catch_up_by_events():
        vault.indexer.catch_up_with_disk()
    with vault.view_lock:
        sources = Linker(vault.catalog).using(map(link_name, (*moved, *moved.values())))
    if not sources:
        return
    unshared = set(sources).difference(repository.git.run("ls-files", "-z").items)
    # An edited note has the team's mended links too. Where names were swapped, the two kinds cannot be told apart.
    if {*map(link_name, moved)}.isdisjoint(
        link_name(new) for old, new in moved.items() if link_name(old) != link_name(new)
    ):
        unshared |= set(sources).intersection(repository.git.run("ls-files", "-z", "--modified").items)
    back = {new: old for old, new in moved.items()}

    def fill(draft: Draft) -> None:
        relinked = Relinker(moved, resolver_in(AfterMove(vault.catalog, back)), resolver_in(vault.catalog))
        for path in sorted(map(NotePath, unshared)):
            with suppress(VaultError):
                if (note := draft.current(path)) and (
                    data := relinked(note.file.data, back.get(path, path))
                ) != note.file.data:
                    draft.put(path, data, mends_links=True, **unrecorded_if_transient(path, data))

    change(vault, writer, fill)
