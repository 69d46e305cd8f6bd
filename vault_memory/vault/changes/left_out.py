"""Putting back the embedded data that an agent's read left out, in whatever the agent then writes."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from vault_memory.errors import InvalidArgument, TooLarge, VaultError
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.notes.embedded_data import data_by_mark, marks_in, stumps_in, with_data
from vault_memory.vault.catalog.records import EMBEDDED_DATA
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.reading.current import Current, current

_RECENT_NOTES, _RECENT_VERSIONS = 10, 20


def put_back(draft: Draft, note: Current | None, text: str) -> str:
    """Turns each mark in `text`, which is meant for `note`, into its data. Refuses if some data is not found."""
    if not (marks := marks_in(text)):
        return text
    data = data_by_mark(note.text) if note else {}
    # A mark that the note holds as text already is only text.
    missing = set(marks).difference(data, marks_in(note.text) if note else ())
    for other in _other_texts(draft, note, missing) if missing else ():
        data |= {mark: found for mark, found in data_by_mark(other).items() if mark in missing}
        missing -= data.keys()
        if not missing:
            break
    if missing:
        raise InvalidArgument(
            f"{min(missing)} stands for embedded data that a read left out, and no note in reach has that data, so"
            " nothing was written. Copy the mark exactly from a new read, or restore the version that had the data."
        )
    if sum(len(data.get(mark, "")) for mark in marks) > FILE_BYTES:
        raise TooLarge(f"With the data that its marks stand for, the text is over {FILE_BYTES // 2**20} MB. Split it.")
    return with_data(text, data)


def _other_texts(draft: Draft, note: Current | None, missing: set[str]) -> Iterator[str]:
    """Gives the texts in which the caller may have read a mark: other notes, and then recent versions."""
    vault, history = draft.vault, draft.vault.history
    vault.indexer.catch_up()
    for mark in sorted(missing):
        for file in vault.catalog.having(EMBEDDED_DATA, mark) if mark in missing else ():
            with suppress(VaultError):
                if mark in missing and (holder := current(vault, NotePath(file))):
                    yield holder.text
    heads = history.heads("1 ORDER BY sequence DESC LIMIT ?", _RECENT_NOTES)
    for head in dict.fromkeys([note.head, *heads] if note else heads):
        digests = dict.fromkeys(change.digest for change in history.changes_of(head) if change.digest)
        for digest in filter(history.has_content, islice(digests, _RECENT_VERSIONS)):
            yield history.content(digest).decode()


def require_no_stump(before: str, after: str) -> None:
    """Refuses a text in which embedded data has given way to a piece of a mark. Removing the whole address is fine."""
    if ";base64," not in before or not (stumps := stumps_in(after) - stumps_in(before)):
        return
    if lost := data_by_mark(before).keys() - data_by_mark(after).keys():
        raise InvalidArgument(
            f"{min(stumps)[:100]} would take the place of embedded data, so nothing was written. To keep the data, put"
            f" its whole mark after the comma: {min(lost)}. To drop it, remove the whole address."
        )
