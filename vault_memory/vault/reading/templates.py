"""Which notes are templates, and finding one by its name."""

from contextlib import suppress

import numpy as np

from vault_memory.config.obsidian import DailyNoteSettings, TemplaterSettings, TemplateSettings
from vault_memory.errors import Forbidden, InvalidPath, NotFound
from vault_memory.index.postings import Ints
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import may_be_private
from vault_memory.model.text import caseless
from vault_memory.notes.links.resolve import link_name
from vault_memory.vault.catalog.catalog import under
from vault_memory.vault.reading.lookup import find
from vault_memory.vault.reading.parents import inherited, settings_of
from vault_memory.vault.reading.readable import ReadableVault

TEMPLATE = "template"
"""The `type` of a note that is a template wherever it lies."""
_USUAL_FOLDER = "Templates"
_MOST_LISTED = 20
_BELOW = "FROM files WHERE path_order > ? AND path_order < ?"


def from_root(setting: str) -> str:
    """A path in Obsidian's settings, without the slashes and spaces that people type around it."""
    return setting.replace("\\", "/").strip().removeprefix("./").strip("/")


def template_folders(vault: ReadableVault) -> list[str]:
    """Gives the folders of the Templates and Templater plugins, or else `Templates`. The root is never one."""
    named = map(from_root, (settings_of(vault, TemplateSettings).folder, settings_of(vault, TemplaterSettings).folder))
    return list(dict.fromkeys(filter(None, named))) or [_USUAL_FOLDER]


def template_notes(vault: ReadableVault, *, but: str = "") -> Ints:
    """The catalog's numbers of the templates, and of the skills, whose checklists are as little to be done.

    There are none if the folder `but` is in a folder of templates.
    """
    catalog, folders = vault.catalog, [caseless(f"/{folder}") for folder in template_folders(vault)]
    if any(caseless(f"/{but}/").startswith(f"{folder}/") for folder in folders):
        return np.empty(0, np.int64)
    daily = caseless(f"/{from_root(settings_of(vault, DailyNoteSettings).template)}").removesuffix(".md")
    return np.concatenate(
        [
            catalog.numbers("SELECT note FROM facets WHERE kind = 'type' AND value = ?", TEMPLATE),
            catalog.numbers("SELECT id FROM files WHERE path_order = ? OR file GLOB '*/SKILL.md'", daily),
            *(catalog.numbers(f"SELECT id {_BELOW}", *under(folder)) for folder in folders),
        ]
    )


def find_template(vault: ReadableVault, name: str, target: NotePath) -> NotePath:
    """The note of this name in a folder of templates; or else, and with a leading slash, as a read finds it.

    A teammate may have set those folders, so a private one serves only a `target` that is private too.
    """
    folders = [one for one in template_folders(vault) if may_be_private(target) or not may_be_private(one)]
    if not name.startswith("/"):
        for folder in folders:
            with suppress(Forbidden, InvalidPath):
                if _is_there(vault, path := vault.names.file(f"{folder}/{name}")) and _may_serve(path, target):
                    return path
        known = [path for path in _notes_in(vault, folders) if link_name(path) == link_name(name) and "/" not in name]
        if len(known) == 1:
            return known[0]
    path = find(vault, name)
    if path.is_note and vault.names.exactly(path) and ("/" in name or _may_serve(path, target)):
        return path
    known = _notes_in(vault, folders)[:_MOST_LISTED]
    advice = f"The templates are: {', '.join(path.name for path in known)}." if known else "Give a note's path."
    raise NotFound(f"There is no template {name}. {advice}", details={"candidates": [path.wire for path in known]})


def daily_template(vault: ReadableVault, setting: str, target: NotePath) -> NotePath | None:
    """The note that the daily notes' setting names, if the caller sees it and it may be copied into `target`."""
    with suppress(Forbidden, InvalidPath, NotFound):
        if not _is_there(vault, path := vault.names.file(from_root(setting))):
            path = find(vault, from_root(setting))
        if path.is_note and _is_there(vault, path) and _may_serve(path, target):
            return path
    return None


def _is_there(vault: ReadableVault, path: NotePath) -> bool:
    """Whether a note is at this path, here or in the parent, since a branch has its parent's templates too."""
    return vault.names.exactly(path) or (vault.access.sees(path) and inherited(vault, path) is not None)


def _may_serve(template: NotePath, target: NotePath) -> bool:
    """Settings can come from a teammate, so they must not have a private note copied into a shared one."""
    return may_be_private(target) or not may_be_private(template)


def _notes_in(vault: ReadableVault, folders: list[str]) -> list[NotePath]:
    vault.indexer.catch_up()
    sql = f"SELECT file {_BELOW} ORDER BY path_order"
    files = (file for one in folders for file in vault.catalog.database.column(sql, *under(caseless(f"/{one}"))))
    return [path for path in map(NotePath, files) if path.is_note]
