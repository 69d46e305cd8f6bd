"""The filters that search, list and the bulk edit share."""

from dataclasses import replace

from pydantic import Field, field_validator

from vault_memory.model.limits import QUERY_CHARACTERS
from vault_memory.model.text import caseless
from vault_memory.operations.fitting import to_json
from vault_memory.operations.wire import Conditions, Count, Moment, Request, Texts, period
from vault_memory.vault.catalog.overview import folder_counts
from vault_memory.vault.search.selection import Scope, in_scope
from vault_memory.vault.vault import Vault


class Selecting(Request):
    folder: str | None = Field(None, description="Only in this folder, such as /projects")
    tags: Texts | None = Field(None, description="Only notes with all of these tags, or tags nested under them")
    properties: Conditions | None = Field(
        None, description='Only notes with these properties: {"status":"draft","due":"<2031-01-01"}'
    )

    @field_validator("properties")
    @classmethod
    def _no_longer_than_a_query(cls, properties: Conditions | None) -> Conditions | None:
        """Refuses a long filter, since each value is a pass over the catalog, during which no other search runs."""
        if len(to_json(properties)) > QUERY_CHARACTERS:
            raise ValueError(f"it is over {QUERY_CHARACTERS} characters long as JSON. Filter by fewer values")
        return properties

    def scope(self, vault: Vault, *, recursive: bool = True, archived: bool = True) -> Scope:
        folder = vault.names.folder(self.folder or "")
        return Scope(folder, recursive, self.tags or (), properties=self.properties or {}, archived=archived)


class Filtered(Selecting):
    type: str | None = Field(None, description="Only notes of this type")
    since: Moment | None = Field(None, description="Only notes updated since this ISO date or time, or 7d or today")
    until: Moment | None = Field(None, description="Only notes updated up to this time, given as since is")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")

    def scope(self, vault: Vault, *, recursive: bool = True, archived: bool = True) -> Scope:
        scope = super().scope(vault, recursive=recursive, archived=archived)
        since, until = period(self.since, self.until)
        return replace(scope, type=self.type, since=since, until=until)


def folder_warning(vault: Vault, scope: Scope) -> list[str]:
    is_on_the_way = vault.access.reaches(scope.folder) and not vault.access.sees(scope.folder)
    if (
        not scope.folder
        or is_on_the_way
        or (vault.names.exactly(scope.folder) and (vault.root / scope.folder).is_dir())
    ):
        return []
    with vault.view_lock:
        folders = folder_counts(vault.catalog, in_scope(vault, Scope()))
    alike = [f"/{folder}" for folder in folders if caseless(f"/{folder}").endswith(caseless(f"/{scope.folder}"))]
    step = f"Did you mean {' or '.join(alike[:3])}?" if alike else "List its parent to see the folders."
    return [f"There is no folder /{scope.folder}. {step}"]
