"""Finishing a move that trusted file events: a link whose event was lost follows it once every file is compared."""

import json
import logging
import sqlite3
import time
from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from vault_memory.errors import Forbidden, InvalidPath
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import may_be_private
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.formats import FORMATS
from vault_memory.notes.links.resolve import Resolver, link_name
from vault_memory.vault.catalog.links import resolver_in
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.protected import AGENT, SKILL_VERSION
from vault_memory.vault.changes.relinking import AfterMove, links_as_catalogued, targets_of
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.history.history import EXTERNAL, History
from vault_memory.vault.history.journal import Entry, Writer
from vault_memory.vault.history.whereabouts import moved_since

log = logging.getLogger(__name__)

_UNCHECKED = "unchecked moves"
"""History remembers under this name the id of each such move, and whether a token made it."""
_TICK = 0.25


class _Unseen(NamedTuple):
    """The links in one version of a note, which history learned of only after the move."""

    source: str
    targets: set[str]
    is_earlier: bool
    """Whether that version was saved before the move."""


def _unchecked(history: History) -> dict[str, bool]:
    return dict(json.loads(history.recall(_UNCHECKED) or "{}"))


def check_later(draft: Draft) -> bool:
    """Has the draft's move checked, if need be by the next owner. False if history cannot promise that."""
    vault = draft.vault
    history, by_token = vault.whole.history, not (vault.access.is_whole and vault.is_admin)
    with suppress(sqlite3.Error):
        history.remember(_UNCHECKED, json.dumps(_unchecked(history) | {draft.writer.change: by_token}))
        vault.move_checker.wake()
        return True
    return False


def check_moves(vault: WritableVault) -> float | None:
    """One step of the vault's `move_checker`."""
    history = vault.history
    if not _unchecked(history):
        return None
    with vault.move_lock:
        moves, since = _unchecked(history), time.monotonic()
    vault.watcher.rescan_soon()
    while vault.watcher.compared_since < since or not vault.indexer.catch_up(large="all"):
        if vault.move_checker.stopping.wait(_TICK):
            return None
    # A move that a failing disk has cut short is not yet all in the journal.
    if vault.committer.worker.failure:
        return _TICK
    with vault.move_lock:
        for change_id, by_token in moves.items():
            if entries := history.journal.entries("change = ? AND action = 'moved'", change_id, limit=-1):
                _mend_after(vault, entries, by_token)
        left = {change_id: by_token for change_id, by_token in _unchecked(history).items() if change_id not in moves}
        history.remember(_UNCHECKED, json.dumps(left) if left else None)
    return 0


def _mend_after(vault: WritableVault, entries: list[Entry], by_token: bool) -> None:
    history, first = vault.history, entries[0]
    vacated = {entry.previous_file for entry in entries}
    places = moved_since(history.journal, first.number - 1)
    moved = {old: new for old, new in places.items() if old in vacated and new != old}
    names, unseen = set(map(link_name, moved)), defaultdict(list)
    outside = history.journal.entries("number > ? AND agent = ? AND digest NOT NULL", first.number, EXTERNAL, limit=-1)
    for entry in outside if moved else ():
        if (head := history.head_by_id(entry.note)) and (version := history.version(head, entry.version or 0)):
            written = targets_of(NotePath(version.file), history.content(version.digest))
            if head.state == "present" and (targets := {_bare(one) for one in written if link_name(one) in names}):
                unseen[head.file].append(_Unseen(version.file, targets, version.at * 1000 <= first.at))
    for path, versions in unseen.items():
        try:
            change(vault, Writer(first.agent), partial(_mend, NotePath(path), versions, moved, by_token))
        except (Forbidden, InvalidPath) as error:
            log.warning("The links in %s cannot follow a move: %s", path, error.message)


def _mend(path: NotePath, versions: list[_Unseen], moved: dict[str, str], by_token: bool, draft: Draft) -> None:
    """Mends one note's links. A link that may have been typed after the move is mended only if it leads nowhere."""
    links, file, source = links_as_catalogued(draft), draft.file(path), versions[0].source
    if not file or not (text := links.text_of(file, [])):
        return
    if by_token and caseless(type_of(parse_document(text))) in (AGENT, SKILL_VERSION):
        return
    then, now = resolver_in(AfterMove(links, {new: old for old, new in moved.items()})), resolver_in(links)

    def meant(target: str, source: str) -> str | None:
        holding = [version for version in versions if _bare(target) in version.targets]
        if not holding or (old := then(target, source)) not in moved:
            return None
        is_given_away = may_be_private(moved[old]) and not may_be_private(path)
        is_unmended = any(version.is_earlier for version in holding) or not now(target, path)
        return old if is_unmended and not is_given_away else None

    def rewrite(resolver: Resolver, _: bool) -> str:
        return FORMATS[path.kind].relink(text, source, path, moved, resolver, now, by_token)

    if (mended := links.rewritten(file, text, path, moved.values(), meant, rewrite, [])) != text:
        draft.put(path, mended.encode(), mends_links=True)


def _bare(target: str) -> str:
    """An address in HTML is also tried with `./` before it."""
    return target.removeprefix("./")
