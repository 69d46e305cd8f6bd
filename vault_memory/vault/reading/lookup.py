"""Finding the note that a reader means, and saying what was near when there is none."""

import os
import unicodedata
from contextlib import suppress

import numpy as np
from rapidfuzz import fuzz, process

from vault_memory.errors import Forbidden, InvalidArgument, NotFound, TooLarge
from vault_memory.model.paths import NotePath
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.catalog.records import name_key
from vault_memory.vault.disk.packages import how_to_include
from vault_memory.vault.history.history import Head
from vault_memory.vault.history.whereabouts import note_read_at
from vault_memory.vault.reading.current import current
from vault_memory.vault.reading.readable import ReadableVault

_MOST_LISTED = 20
_MOVED = """
SELECT notes.file FROM changes JOIN notes ON notes.id = note
WHERE note IN (SELECT note FROM former_places WHERE file = ?1) AND previous_file = ?1 AND state = 'present'
ORDER BY changes.sequence DESC LIMIT 1
"""


def find(vault: ReadableVault, text: str) -> NotePath:
    """The file at this path. Without a leading slash and with no file there, the one note of this name or alias."""
    try:
        path = as_remembered(vault, vault.names.file(text))
    except Forbidden as refusal:
        if text.startswith("/") or not (named := _named(vault, text, is_known=False)):
            raise NotFound(refusal.message, path=refusal.path) from None
        return named
    if text.startswith("/") or vault.names.exactly(path):
        return path
    return _named(vault, text, is_known=vault.history.head(path) is not None) or path


def _named(vault: ReadableVault, text: str, *, is_known: bool) -> NotePath | None:
    """Finds the one note of this name or alias. `is_known` says that a note once had this very path."""
    vault.indexer.catch_up()
    catalog, tail = vault.catalog, "/" + caseless(text).removesuffix(".md")
    fitting = (
        [file for file in catalog.named(link_name(text)) if f"/{caseless(file)}".removesuffix(".md").endswith(tail)]
        or catalog.having("alias", caseless(text))
        or ([] if is_known or "/" in text else catalog.having("name", name_key(text)))
    )
    if len(fitting) > 1:
        wires = [NotePath(file).wire for file in fitting[:_MOST_LISTED]]
        message = f"{len(fitting)} notes are called {text}: {', '.join(wires)}. Give one of these paths."
        raise NotFound(message, path=text, details={"candidates": wires})
    return NotePath(fitting[0]) if fitting else None


def as_remembered(vault: ReadableVault, path: NotePath) -> NotePath:
    """How history spells a file that is gone. The disk can no longer say if it was a canvas, or how it was accented."""
    if vault.names.exactly(path):
        return path
    names: list[str] = [path]
    if path.extension != ".md":
        names += [f"{path}.md"] * path.is_full_name
    elif (bare := NotePath(path[:-3])).is_versioned and not bare.is_full_name:
        names.append(bare)
    options = (option for n in names for option in (n, *(unicodedata.normalize(form, n) for form in ("NFC", "NFD"))))
    gone = (option for option in options if not vault.names.exactly(option))
    return NotePath(next(filter(vault.history.head, gone), path))


def missing(vault: ReadableVault, path: NotePath) -> NotFound:
    """The error for a note that is not there."""
    vault.names.require_downloaded(path)
    absent = f"There is no note at {path.wire}."
    if vault.exclusions.matches(path) and vault.names.exactly(path):
        return NotFound(f"{path.wire} is excluded in config.toml. Take it off that list to index it.", path=path.wire)
    if (packages := vault.exclusions.packages_around(path)) and vault.names.exactly(path):
        return NotFound(
            f"{path.wire} is left out with the installed packages. {how_to_include(packages)}", path=path.wire
        )
    if vault.catalog.entry(path):
        # The watcher has missed its going.
        vault.indexer.saved([path])
    head, moved = vault.history.head(path), vault.history.database.value(_MOVED, path)
    way_back, details = "", dict[str, object]()
    if head:
        is_trashed, details["lastVersion"] = head.state == "trashed", head.version
        way_back = "It is in the trash: restore it." if is_trashed else f"Restore version {head.version} of it."
    if moved and moved != path:
        details["movedTo"] = new = NotePath(moved).wire
        other = f" Another note was deleted from {path.wire}. {way_back}" * bool(head)
        return NotFound(f"{path.wire} has moved to {new}. Use that path.{other}", path=path.wire, details=details)
    if head:
        return NotFound(f"{absent} {way_back}", path=path.wire, details=details)
    if os.path.isdir(vault.root / path.removesuffix(".md")):
        return NotFound(f"{absent} That is a folder: list it.", path=path.wire)
    if "#" in path.name and vault.catalog.entry(whole := NotePath(f"{path.rpartition('#')[0]}.md")):
        return NotFound(f"{absent} Give {whole.wire}, and what follows the # as the section.", path=path.wire)
    catalog = vault.catalog
    _, codes, names = catalog.labels("SELECT id, name FROM files WHERE stamp")
    present = (names[code][0] for code in np.unique(codes).tolist())
    alike = process.extract(link_name(path), list(present), scorer=fuzz.ratio, limit=None, score_cutoff=70)
    near = sorted(alike, key=lambda match: (-match[1], match[0]))[:3]
    wires = [NotePath(file).wire for name, _, _ in near for file in catalog.named(name)[:3] if file != path]
    if not wires:
        return NotFound(f"{absent} Search for it, or list its folder.", path=path.wire)
    return NotFound(f"{absent} Did you mean {' or '.join(wires)}?", path=path.wire, details={"candidates": wires})


def wherever_now(vault: ReadableVault, path: NotePath, version: int) -> Head | None:
    """The note that had this version at this path. None if it is erased, out of sight or not known to history."""
    note = note_read_at(vault.whole.history, path, version) if version > 0 else None
    if (head := vault.history.head_by_id(note)) and head.state == "present":
        # Another program may have moved it a moment ago.
        with suppress(TooLarge, InvalidArgument):
            current(vault, NotePath(head.file))
    return vault.history.head_by_id(note)


def known_head(vault: ReadableVault, path: NotePath) -> Head:
    """Gives what history knows of the note that is or was at this path, or raises NotFound."""
    # A file that can no longer be read still has a past.
    with suppress(TooLarge, InvalidArgument):
        if path.is_versioned:
            current(vault, path)
    if head := vault.history.head(path):
        return head
    if vault.names.exactly(path):
        raise NotFound(f"{path.wire} has no history: only UTF-8 notes, canvases and bases do.", path=path.wire)
    raise missing(vault, path)
