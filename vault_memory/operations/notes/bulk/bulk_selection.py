"""Which notes a bulk edit is to look at."""

from dataclasses import dataclass, field

import numpy as np

from vault_memory.errors import TooLarge, Unavailable
from vault_memory.index.postings import Mask
from vault_memory.index.query import Filter
from vault_memory.model.limits import BULK_NOTES
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.bulk import BulkEdit
from vault_memory.operations.notes.find.fields import text_of
from vault_memory.vault.catalog.lookups import unread_in, with_problems
from vault_memory.vault.search.exact import ExactMatch
from vault_memory.vault.search.selection import Scope, mask_of, matching
from vault_memory.vault.vault import Vault


@dataclass
class Chosen:
    notes: dict[NotePath, bytes | None] = field(default_factory=dict)
    """The notes to edit, each with the digest of the text by which it was chosen."""
    loose: list[NotePath] = field(default_factory=list)
    """The notes that a search would find too, but that have only another form of a word or a longer value."""
    skipped: dict[NotePath, str] = field(default_factory=dict)
    """The notes of which it cannot be told whether they match, with the reason."""
    warnings: list[str] = field(default_factory=list)
    matches_any: bool = False


def choose(vault: Vault, query: str | None, scope: Scope, edit: BulkEdit) -> Chosen:
    """Finds the notes that match and that the edit may change, as the files are now. Past the limit it stops."""
    # A tag that was typed a moment ago counts too.
    if not vault.indexer.catch_up_with_disk():
        raise Unavailable("Not every note is known until indexing ends, so nothing was changed. See the status.")
    with vault.view_lock:
        match, catalog = ExactMatch(vault, query, scope), vault.catalog
        troubled = mask_of(vault, with_problems(catalog)) & match.within
        concerned, ordered = _concerned(vault, edit), catalog.ordered("path")
        entries = catalog.entries(
            ordered[(match.found & (concerned | bool(edit.replaced_text)) | troubled)[ordered]].tolist()
        )
        unread = unread_in(catalog, scope.folder)
    chosen = Chosen(warnings=match.warnings, matches_any=bool(match.found.any()))
    chosen.skipped = {path: problem for path, problem in unread.items() if path.is_note}
    for entry in (entry for entry in entries if entry.path.is_note):
        is_sure = concerned[entry.id] and not (match.has_words or entry.problem)
        text = "" if is_sure else text_of(vault, entry.path)
        if entry.problem and (reason := _doubt(text, match)):
            chosen.skipped |= {entry.path: reason} if concerned[entry.id] or edit.may_change(text) else {}
        elif not (match.found[entry.id] and (concerned[entry.id] or edit.may_change(text))):
            continue
        elif match.holds(entry, text):
            chosen.notes[entry.path] = entry.digest
        else:
            chosen.loose.append(entry.path)
        if len(chosen.notes) > BULK_NOTES:
            raise TooLarge(f"The edit takes in over {BULK_NOTES:,} notes. Make it in parts, such as folder by folder.")
    return chosen


def _concerned(vault: Vault, edit: BulkEdit) -> Mask:
    """The notes whose tags or properties the edit may change, going by the catalog."""
    sought = [Filter("tag", tag) for tag in edit.tags_sought]
    sought += [Filter("property", None, name) for name in edit.properties_sought]
    notes = [np.empty(0, np.int64), *(matching(vault.catalog, one) for one in sought)]
    return mask_of(vault, np.concatenate(notes)) | edit.takes_every_note


def _doubt(text: str, match: ExactMatch) -> str | None:
    """Returns why a note's properties cannot be read, if its header has a word that a filter asks about."""
    document = parse_document(text)
    asked = (one.name or one.value or "" for one in match.filters if one.field in ("tag", "type", "property"))
    return document.problem if any(caseless(word).lstrip("#") in caseless(document.head) for word in asked) else None
