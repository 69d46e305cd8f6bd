"""Having a token's folders follow their moves, and saying what is wrong with a token."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

from vault_memory.model.caller import Caller
from vault_memory.model.privacy import agent_folder, may_be_private
from vault_memory.model.text import nfc
from vault_memory.vault.history.folders import folders_of
from vault_memory.vault.history.journal import Entry, Writer
from vault_memory.vault.vault import Vault

_STATE = "token folders"
"""The key under which history keeps the last journal entry that was looked at, and each folder's inode then."""
_LOST = (
    "This folder of the token {} has gone, so the token sees nothing there. Bring it back, or revoke the token and"
    " make one for where its notes are now."
)
_BUILT_IN = (
    "The token {} can read what you keep here with the scope agent, since history calls you {} too. Revoke it, and"
    " make one with another name."
)


class _Follower:
    def __init__(self, vault: Vault) -> None:
        self._vault, self._history, self.lock = vault, vault.history, threading.Lock()
        state = json.loads(self._history.recall(_STATE) or "{}")
        self._position: int | None = state.get("position")
        self._inodes: dict[str, int | None] = state.get("inodes", {})

    def catch_up(self) -> None:
        folders = self._vault.tokens.folders()
        if not (folders or self._inodes):
            return
        head, moves = self._history.journal.head[0], list[Entry]()
        if self._inodes and self._position is not None and self._position < head:
            sql = "number > ? AND number <= ? AND action = 'moved'"
            moves = self._history.journal.entries(sql, self._position, head, limit=-1)
        for folder in sorted(folders & self._inodes.keys()) if moves else ():
            self._follow(folder, moves)
        folders = self._vault.tokens.folders() if moves else folders
        inodes = {folder: self._inode(folder) or self._inodes.get(folder) for folder in folders}
        self._position = head
        # Only what a restart could not work out again is stored, so that an ordinary write costs nothing here.
        if moves or inodes != self._inodes:
            self._inodes = inodes
            self._history.remember(_STATE, json.dumps({"position": head, "inodes": inodes}))

    def _inode(self, folder: str) -> int | None:
        with suppress(OSError):
            return (self._vault.root / folder).stat().st_ino
        return None

    def _follow(self, folder: str, moves: list[Entry]) -> None:
        place, by = folder, None
        for change, group in groupby(moves, lambda entry: entry.change):
            entries, before = list(group), place
            if stated := [(old, new) for new, old in reversed(folders_of(self._history, change or "")) if old]:
                for old, new in stated:
                    place = _moved(place, old, new)
            else:
                place = self._renamed(place, self._inodes[folder], entries) or place
            by = entries[0] if place != before else by
        if by and place != folder and not may_be_private(place):
            for name in self._vault.tokens.move_folder(folder, place):
                writer = Writer(by.agent)
                self._history.journal.append(writer, "token.moved", subject=f"{name}: from /{folder} to /{place}")

    def _renamed(self, folder: str, inode: int | None, entries: list[Entry]) -> str | None:
        """Returns where another program has put that very folder.

        Its notes alone may have gone where the token must not.
        """
        places = (place for place in dict.fromkeys(_destinations(folder, entries)) if place)
        return next((place for place in places if inode and self._inode(place) == inode), None)


def _is_in(path: str, folder: str) -> bool:
    return nfc(f"{path}/").startswith(nfc(f"{folder}/"))


def _moved(folder: str, old: str, new: str) -> str:
    return "/".join([new, *folder.split("/")[old.count("/") + 1 :]]) if _is_in(folder, old) else folder


def _destinations(folder: str, entries: list[Entry]) -> Iterator[str]:
    """For each file that left the folder, the folder in which it has the same path. Empty if there is none."""
    for entry in entries:
        if entry.file and entry.previous_file and _is_in(entry.previous_file, folder):
            inside = "/" + entry.previous_file.split("/", folder.count("/") + 1)[-1]
            yield entry.file.removesuffix(inside) if entry.file.endswith(inside) else ""


def follow_folders(vault: Vault) -> None:
    """Brings every token's folders up to date with the journal. A broken store must not stop the operation."""
    with suppress(sqlite3.Error, OSError), (follower := vault.kept(_Follower, lambda: _Follower(vault.whole))).lock:
        follower.catch_up()


def with_present_folders(vault: Vault, caller: Caller) -> Caller:
    """The caller with its token's folders as they are now. One that a child vault passed on has that vault's token."""
    follow_folders(vault)
    if caller.folders is None or caller.token is None or caller.children:
        return caller
    token = vault.tokens.named(caller.token)
    return replace(caller, folders=token.folders) if token and token.folders else caller


def token_problems(vault: Vault) -> list[tuple[str, str]]:
    """For an admin, each folder that a token has lost, and each token that has a built-in name."""
    if not vault.is_admin:
        return []
    found = []
    with suppress(sqlite3.Error):
        known = json.loads(vault.whole.history.recall(_STATE) or "{}").get("inodes", {})
        for token in vault.tokens.all():
            lost = (one for one in token.folders or () if known.get(one) and not (vault.root / one).is_dir())
            found += [(f"/{folder}", _LOST.format(token.name)) for folder in lost]
            if token.caller.source != token.agent:
                found.append((f"/{agent_folder(token.agent)}", _BUILT_IN.format(token.name, token.agent)))
    return found
