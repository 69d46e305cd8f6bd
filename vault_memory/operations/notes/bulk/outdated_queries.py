"""Warning of the bases and Dataview queries that a rename or a move leaves with the old name."""

from collections.abc import Iterable

from vault_memory.model.text import abridged
from vault_memory.notes.inline_fields import canonical_name
from vault_memory.notes.query_names import Name, name_of
from vault_memory.vault.catalog.lookups import with_queries_naming
from vault_memory.vault.vault import Vault


def after_tag_rename(vault: Vault, old: str, new: str) -> list[str]:
    name = name_of("tag", old)
    return [] if name == name_of("tag", new) else _warning(f"#{old}", _naming(vault, [name]))


def after_property_rename(vault: Vault, old: str, new: str) -> list[str]:
    """Warns of queries that name a renamed property, also in Dataview's spelling, such as `due-date` for `Due Date`."""
    names = {name_of("property", old), name_of("property", canonical_name(old))}
    return [] if old == new else _warning(old, _naming(vault, names))


def after_move(vault: Vault, old: str, new: str) -> list[str]:
    """Warns of queries that name a moved file's old path. A link by name alone still works if the name is kept."""
    old_name, new_name = (name_of("link", path.rpartition("/")[2]) for path in (old, new))
    links = {name_of("link", old), old_name}
    files = _naming(vault, [name_of("path", old), *links], but=old_name if old_name == new_name else None)
    return _warning(old, (new + file[len(old) :] if f"{file}/".startswith(f"{old}/") else file for file in files))


def _naming(vault: Vault, names: Iterable[Name], but: Name | None = None) -> set[str]:
    """Returns the files whose queries have one of these names or one nested under it. `but` itself does not count."""
    with vault.view_lock:
        found = [with_queries_naming(vault.catalog, name, only_nested=name == but) for name in names if name.text]
    return {path.wire for paths in found for path in paths}


def _warning(old: str, files: Iterable[str]) -> list[str]:
    if not (named := abridged(sorted(files))):
        return []
    return [f"Bases and queries are not rewritten, and those in {named} still name {old[:200]}. Edit them to match."]
