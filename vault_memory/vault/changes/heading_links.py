"""Keeping links right while a draft renames a heading."""

import operator
import re
from collections.abc import Callable
from functools import partial

from vault_memory.model.paths import NotePath
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.heading_links import HeadingLinks
from vault_memory.notes.editing.headings import HeadingChange
from vault_memory.notes.links.resolve import Resolver
from vault_memory.vault.catalog.links import resolver_in
from vault_memory.vault.changes.draft import Draft, File, unrecorded_if_transient
from vault_memory.vault.changes.relinking import links_of

_MAY_BE_HEADING = re.compile(rb"(?m)^.{0,3}#{1,6}[ \t].*|^.+(?=\n {0,3}(?:-+|=+)[ \t\r]*$)")


def renamed_headings(before: bytes, after: bytes) -> HeadingChange | None:
    """Gives the renamed headings, or None unless two texts of a note have one outline with other names in it."""
    bodies = (parse_document(text.decode()).body.encode() for text in (before, after))
    if operator.eq(*map(_MAY_BE_HEADING.findall, bodies)):
        return None
    return change if (change := HeadingChange(before.decode(), after.decode())).is_rename else None


def with_own_links(draft: Draft, path: NotePath, change: HeadingChange, text: str) -> str:
    """The text of the note at `path`, with its links to its own headings following the change."""
    meant = resolver_in(links_of(draft))
    return HeadingLinks(change, lambda target: meant(target, path) == path).in_note(text)


def follow_headings(
    draft: Draft, note: File, change: HeadingChange, warnings: list[str], only: Callable[[File], bool] = lambda _: True
) -> list[NotePath]:
    """Drafts the other files' links to a note's renamed headings, and gives those files that the caller can see.

    The caller holds the vault's move lock.
    """
    links, rewrites = links_of(draft), dict[File, str]()
    resolver = resolver_in(links)

    def rewrite(file: File, text: str, meant: Resolver, keep_text: bool) -> str:
        mender = HeadingLinks(change, lambda target: meant(target, file.path) == note.path, keep_text=keep_text)
        return mender.in_note(text) if file.path.is_note else mender.in_canvas(text)

    for file in links.affected([note], [note.path]):
        rewrites.pop(file, None)
        is_linker = file is not note and file.path.kind in ("note", "canvas")
        if is_linker and (text := links.text_of(file, warnings)) and "#" in text and only(file):
            mended = links.rewritten(
                file, text, file.path, [note.path], resolver, partial(rewrite, file, text), warnings
            )
            rewrites |= {file: mended} if mended != text else {}
    for file, text in rewrites.items():
        data = text.encode()
        draft.put(file.path, data, mends_links=True, **unrecorded_if_transient(file.path, data))
    return sorted(file.path for file in rewrites if draft.vault.access.sees(file.path))
