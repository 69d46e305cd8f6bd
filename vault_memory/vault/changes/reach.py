"""Keeping what a token writes from acting on records that it cannot see.

Only what the token sees decides, so that no answer tells whether a hidden name was guessed right.
"""

from collections.abc import Collection
from typing import Any

from vault_memory.errors import Forbidden
from vault_memory.model.paths import NotePath, note_file
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.spelling import fits_wikilink
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.properties.stated import Stated
from vault_memory.notes.structure import inline_links
from vault_memory.vault.catalog.links import Linker
from vault_memory.vault.catalog.memory_notes import VERSION_OF
from vault_memory.vault.catalog.supersession import entry_named, holder_of, targets_in
from vault_memory.vault.changes.draft import Draft

_CLAIMS = ("supersedes", "invalidates")
_RECORD_IDS = ("mem:", "episode:")


def within_reach(draft: Draft, path: NotePath, before: str, after: str) -> str:
    """Gives the text to save. What it newly retires must be in sight, and is spelled so that it means nothing else."""
    if draft.vault.access.is_whole or not path.is_note:
        return after
    old, new = Stated(parse_document(before).properties), parse_document(after).properties
    changes = {}
    for key, value in new.items():
        if (name := caseless(key)) in _CLAIMS:
            if (exact := _exact(draft, path, value, old.texts(name))) != value:
                changes[key] = exact
        elif name in ("id", VERSION_OF) and value != old.get(name):
            _require_known(draft, path, name, value)
    return set_properties(after, changes)


def _exact(draft: Draft, path: NotePath, value: Any, known: Collection[str]) -> Any:
    if isinstance(value, dict):
        return {key: _exact(draft, path, item, known) for key, item in value.items()}
    if isinstance(value, list):
        return [_exact(draft, path, item, known) for item in value]
    if value in (None, "") or str(value) in known:
        return value
    targets = targets_in(str(value))
    if (exact := [_spelled_out(draft, path, target) for target in targets]) == targets:
        return value
    if not inline_links(str(value)):
        return exact[0]
    return ", ".join(f"[[{one}]]" for one in exact) if all(map(fits_wikilink, exact)) else exact


def _spelled_out(draft: Draft, path: NotePath, target: str) -> str:
    """Gives a target as an id or a full path. A bare name would mean a hidden note once this one is gone."""
    vault = draft.vault
    vault.indexer.catch_up()
    with vault.view_lock:
        entry = entry_named(vault.catalog, Linker(vault.catalog), target, path)
        if caseless(target).startswith(_RECORD_IDS) and holder_of(vault.catalog, target):
            return target
    # An earlier step of a batch may have made it.
    found = entry.path if entry else note_file(target)
    if not entry and not any(
        file.path == found and not file.is_gone for file in draft.touched if vault.access.sees(found)
    ):
        raise Forbidden(
            f"{path.wire} would retire {target[:200]}, and nothing in this token's reach has that name. Give the path"
            " of a note that it can read.",
            path=path.wire,
        )
    return target if target.removeprefix("/") in (found, found.wire[1:]) else found.wire


def _require_known(draft: Draft, path: NotePath, name: str, value: Any) -> None:
    """Records that share an id share their votes, and versions of one memory are in conflict."""
    vault = draft.vault
    for text in Stated({name: [*value.values()] if isinstance(value, dict) else value}).texts(name):
        key = caseless(text)
        if name == VERSION_OF or key.strip().startswith(_RECORD_IDS):
            vault.indexer.catch_up()
            if not (vault.catalog.having(":id", key) or vault.catalog.having(f":{name}", key)):
                raise Forbidden(
                    f"{path.wire} has the {name} {text[:100]}, and nothing in this token's reach has that. Leave it"
                    " out: memory_add and memory_update set it themselves.",
                    path=path.wire,
                )
