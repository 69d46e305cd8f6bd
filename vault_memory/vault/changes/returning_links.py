"""Keeping the links right in a deleted note or an earlier version that comes back, which no move has mended."""

from vault_memory.errors import VaultError
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import may_be_private
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.catalog.links import resolver_in
from vault_memory.vault.changes.draft import Draft, File
from vault_memory.vault.changes.relinking import AfterMove, links_of, targets_of
from vault_memory.vault.history.history import Change, Head, History
from vault_memory.vault.history.whereabouts import last_going, moved_since

_LAST_ENTRY_BEFORE = "SELECT max(number) FROM journal WHERE at <= ?"
_FIRST_ENTRY_OF = "SELECT min(number) FROM journal WHERE change = ?"


def mark_links_as_current(history: History, note: int, digest: bytes) -> None:
    """Records that the links in this text of a deleted note already follow the moves made after it went."""
    if (head := history.head_by_id(note)) and head.digest == digest and (going := last_going(history, head, digest)):
        history.remember(_links_mark(going), str(history.journal.head[0]))


def _links_mark(going: Change) -> str:
    return f"links of change {going.sequence} follow the journal to"


def follow_missed_moves(draft: Draft, file: File, note: Head, warnings: list[str]) -> None:
    """Mends the links of a file that has just come back in the draft. `note` is what history had of it before."""
    history = draft.vault.whole.history
    if not (file.data and file.path.is_versioned and (going := last_going(history, note, file.digest))):
        return
    since = int(history.recall(_links_mark(going)) or going.entry or 0)
    text = file.data.decode()
    if (mended := _following(draft, file, text, going.file, [since] * bool(since), warnings)) != text:
        draft.put(file.path, mended.encode(), mends_links=True)
        warnings.append(f"The links in {file.path.wire} now follow the moves that were made while it was away.")


def with_links_of_today(draft: Draft, to: NotePath, note: Head, version: Change, text: str, warnings: list[str]) -> str:
    """Gives the text of one of a note's earlier versions, for the path `to`, with links that follow all moves since."""
    history = draft.vault.whole.history
    # A version that only git has is older than the journal's entries of a later time.
    begun = version.entry or history.database.value(_LAST_ENTRY_BEFORE, int(version.at * 1000)) or 0
    later = [one for one in history.changes_of(note) if one.digest and (one.entry or 0) > begun]
    # A note that it links to may have been made only after it, and then moved.
    ended = history.database.value(_FIRST_ENTRY_OF, later[-1].change_id) if later else None
    entries = [begun, *([ended - 1] if ended else [])]
    mended = _following(draft, draft.file(to) or File(to, None), text, version.file, entries, warnings)
    if mended != text:
        warnings.append("Its links follow the moves that were made since that version.")
    return mended


def _following(draft: Draft, file: File, text: str, source: str, entries: list[int], warnings: list[str]) -> str:
    """Mends a text that was at `source`, whose links meant the notes as they lay at one of these journal entries."""
    if not (names := {link_name(target) for target in targets_of(file.path, text.encode())}):
        return text
    origins: dict[str, str] = {}
    for entry in reversed(entries):
        places = moved_since(draft.vault.whole.history.journal, entry)
        origins |= {new: old for old, new in places.items() if new != old and link_name(old) in names}
    now = {old: new for new, old in origins.items() if _may_name(draft, file, new)}
    if not (moved := {old: new for old, new in (now | {source: file.path}).items() if new != old}):
        return text
    try:
        links = links_of(draft)
        before = resolver_in(AfterMove(links, {new: old for old, new in moved.items()}))
        return links.mended(file, text, source, moved, before, resolver_in(links), warnings)
    except VaultError:
        warnings.append(f"Notes have moved since {file.path.wire} had this text, so check its links.")
        return text


def _may_name(draft: Draft, source: File, path: str) -> bool:
    """A link must not give away where a note has been hidden."""
    return draft.vault.access.sees(path) and (may_be_private(source.path) or not may_be_private(path))
