"""A note's versions: those that this checkout saw, and the team's commits.

A commit whose text this checkout never held gets a negative number, which it keeps.
"""

import logging
from collections.abc import Iterator
from dataclasses import replace

from vault_memory.errors import Conflict, NotFound, VaultError
from vault_memory.git.log import touches_of
from vault_memory.git.trees import checked_out_forms, read_blobs
from vault_memory.model.paths import NotePath
from vault_memory.vault.disk.files import decode, digest_of
from vault_memory.vault.history.history import THROUGH_GIT, Change, Head
from vault_memory.vault.history.numbering import VersionNumbers
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.readable import ReadableVault

log = logging.getLogger(__name__)

_MOST_COMMITS = 1000
_BLOBS_AT_ONCE = 20
_SHADOWED = -1_000_000
"""An earlier note's version is this less its number, where a note that was moved to its path has that number too."""
_COMMITS = "SELECT commit_id, author, at, action, file, digest, number, blob FROM commits WHERE note = ?"


def changes_with_commits(vault: ReadableVault, head: Head) -> list[Change]:
    """Lists a note's changes, newest first, with the commits of texts that this checkout never held."""
    changes = vault.history.changes_of(head)
    try:
        _learn_commits(vault, head, changes)
    except VaultError as error:
        log.info("The commits of %s are not known: %s", head.file, error)
    database, borrowed = vault.history.database, []
    unclaimed: dict[bytes | None, list[int]] = {}
    for at, change in enumerate(changes):
        unclaimed.setdefault(change.digest, []).append(at)
    with database.transaction():
        for commit, author, when, action, file, digest, given, blob in database.rows(
            f"{_COMMITS} ORDER BY at DESC, rowid DESC", head.id
        ):
            forms = [form for form in (digest[:32], digest[32:]) if unclaimed.get(form)]
            if forms and given is None:
                at = unclaimed[forms[0]].pop(0)
                changes[at] = replace(changes[at], commit=commit, author=author, at=min(when, changes[at].at))
                continue
            if (number := given) is None:
                number = (
                    vault.whole.history.database.value("SELECT min(number) FROM commits WHERE note = ?", head.id) or 0
                ) - 1
                database.run("UPDATE commits SET number = ? WHERE note = ? AND commit_id = ?", number, head.id, commit)
            source = f"{author}{THROUGH_GIT}"
            told = Change(0, number, when, source, action, file, None, bytes.fromhex(blob))
            borrowed.append(replace(told, commit=commit, author=author))
    return _interleaved(changes, borrowed)


def _interleaved(own: list[Change], borrowed: list[Change]) -> list[Change]:
    """Merges two lists by time. This checkout's changes keep their order, and its last one stays first."""
    merged, waiting = own[:1], borrowed[::-1]
    for change in own[1:]:
        while waiting and waiting[-1].at > change.at:
            merged.append(waiting.pop())
        merged.append(change)
    return merged + waiting[::-1]


def _learn_commits(vault: ReadableVault, head: Head, changes: list[Change]) -> None:
    vault.commits.wait()
    if (home := vault.commits.home) is None or home.repository.head() is None:
        return
    git, prefix, database = home.repository.git, home.repository.prefix, vault.history.database
    # Git may not have heard of the note's last move yet.
    paths = [head.file, *[change.previous_file for change in changes if change.previous_file][:3]]
    touches = next((found for path in paths if (found := touches_of(git, prefix + path, _MOST_COMMITS))), [])
    known = set(database.column("SELECT commit_id FROM commits WHERE note = ?", head.id))
    fresh = [(t, new) for t in reversed(touches) if (new := t.difference.new) and new != t.difference.old]
    fresh = [(touch, entry) for touch, entry in fresh if touch.commit not in known and entry.is_file]
    others = {change.digest for path in paths for change in vault.whole.history.versions_of_others(head, path)}
    others -= {change.digest for change in changes}
    rows: list[tuple[object, ...]] = []
    for start in range(0, len(fresh), _BLOBS_AT_ONCE):
        batch = fresh[start : start + _BLOBS_AT_ONCE]
        blobs = read_blobs(git, {entry.blob for _, entry in batch})
        for touch, entry in batch:
            if entry.blob not in blobs:
                continue
            if not others.isdisjoint(((digests := _digests(blobs[entry.blob]))[:32], digests[32:])):
                # Git knows only paths. Up to here, this one was another note's.
                rows.clear()
                continue
            action, file = "updated" if touch.difference.old else "created", touch.difference.path[len(prefix) :]
            rows.append((head.id, touch.commit, touch.author, touch.at, action, file, digests, entry.blob))
    with database.transaction():
        database.run_each("INSERT OR IGNORE INTO commits VALUES (?,?,?,?,?,?,?,?,NULL)", rows)


def _digests(data: bytes) -> bytes:
    return b"".join(map(digest_of, checked_out_forms(data)))


def past_version(vault: ReadableVault, head: Head, number: int) -> tuple[Change, str]:
    """The change that began a version, and its text."""
    wire = NotePath(head.file).wire
    if number < _SHADOWED:
        if (change := vault.history.version(head, _SHADOWED - number)) and head.state != "present":
            return replace(change, version=number), vault.history.content(change.digest).decode()
    elif number < 0:
        change = next((change for change in changes_with_commits(vault, head) if change.version == number), None)
        if change and change.digest and (home := vault.commits.home):
            for data in read_blobs(home.repository.git, [change.digest.hex()]).values():
                return change, decode(data)
    elif change := vault.history.version(head, number):
        return change, vault.history.content(change.digest).decode()
    raise NotFound(f"{wire} has no version {number}; its last is {head.version}. See its history.", path=wire)


def version_holder(vault: ReadableVault, head: Head, number: int) -> Head:
    """The note that a caller means by this version at a note's path: that note, or one that was deleted from there."""
    history = vault.history
    if number < _SHADOWED:
        notes = (
            one for one in history.deleted_from(head.file) if history.numbers.had(one.id, _SHADOWED - number, head.file)
        )
        return next(notes, head)
    return next((note for note in (head, *history.deleted_from(head.file)) if history.version(note, number)), head)


def earlier_notes(vault: ReadableVault, head: Head) -> Iterator[Change]:
    """The deletions of the other notes that had a note's path, each with the number that its last text is read by."""
    for other in vault.history.deleted_from(head.file):
        for last in vault.history.changes_of(other)[:1] if other.id != head.id else ():
            is_shadowed = version_holder(vault, head, last.version).id != other.id
            yield replace(last, version=_SHADOWED - last.version) if is_shadowed else last


def require_same_note(numbers: VersionNumbers, note: Current | None, base: int | None) -> None:
    """Refuses a `baseVersion` that the caller may have read from another note, which had this path then."""
    if not (note and note.head.id and base and base > 0) or base == note.head.version:
        return
    if not numbers.is_own(note.head.id, base, note.path):
        message = f"Another note has taken the place of the one that you read at {note.path.wire}. Read it again."
        raise Conflict(message, details={"currentVersion": note.head.version, "anotherNote": True})
