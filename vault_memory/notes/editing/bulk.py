"""What a bulk edit makes of one note."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from vault_memory.errors import InvalidArgument
from vault_memory.model.text import caseless
from vault_memory.notes.document import parse_document
from vault_memory.notes.editing.compose import ChangeRequest, compose
from vault_memory.notes.editing.edit import replace_all
from vault_memory.notes.editing.field_renaming import rename_fields
from vault_memory.notes.editing.retagging import remove_tags, rename_tag
from vault_memory.notes.endings import with_newline
from vault_memory.notes.excalidraw import is_drawing
from vault_memory.notes.properties.header import BOM, json_header_length, require_room_for_header
from vault_memory.notes.properties.renaming import rename_property
from vault_memory.notes.properties.splice import require_readable, set_properties
from vault_memory.notes.properties.tagging import checked_tag

Pair = tuple[str, str]


@dataclass(frozen=True)
class BulkEdit:
    """The changes, in the order in which they are made. A pair is the old and the new, and a tag has no `#`."""

    renamed_property: Pair | None = None
    renamed_tag: Pair | None = None
    removed_tags: Sequence[str] = ()
    added_tags: Sequence[str] = ()
    metadata: Mapping[str, Any] = field(default_factory=dict)
    replaced_text: Pair | None = None

    def require_sense(self) -> None:
        """Refuses what no note could take, which would otherwise be a reason to skip each of them."""
        if self == BulkEdit():
            raise InvalidArgument(
                "There is nothing to change. Give metadata, addTags, removeTags, renameTag, renameProperty, or oldText"
                " and newText."
            )
        if self.replaced_text and not self.replaced_text[0]:
            raise InvalidArgument("oldText is empty. Give the text to replace.")
        if both := set(map(caseless, self.added_tags)) & set(map(caseless, self.removed_tags)):
            raise InvalidArgument(f"{min(both)[:80]} is both in addTags and in removeTags. Leave it out of one.")
        for tag in [*self.added_tags, *(self.renamed_tag or ())[1:]]:
            checked_tag(tag)
        set_properties("", dict.fromkeys((self.renamed_property or ())[1:], True))
        compose("", "", ChangeRequest(metadata=self.metadata), "replace")

    @property
    def takes_every_note(self) -> bool:
        """Whether the edit adds something to notes, and does not only change what they have."""
        return bool(self.added_tags) or any(value is not None for value in self.metadata.values())

    @property
    def tags_sought(self) -> list[str]:
        return [*self.removed_tags, *(self.renamed_tag or ())[:1]]

    @property
    def properties_sought(self) -> list[str]:
        return [*self.metadata, *(self.renamed_property or ())[:1]]

    def may_change(self, text: str) -> bool:
        """A quick test, for a note that the catalog does not know to have one of the tags or properties sought."""
        folded = caseless(with_newline(text))
        sought = [*self.tags_sought, *self.properties_sought, *(self.replaced_text or ())[:1]]
        return self.takes_every_note or any(caseless(with_newline(part)) in folded for part in sought)

    def applied(self, text: str, name: str) -> str:
        """The text of the note called `name` after all the changes. Raises the reason if one cannot be made."""
        # A JSON header is only text to us, so a name in it would stay while the rest of the note changed.
        header = (page := text.removeprefix(BOM))[: json_header_length(page)]
        if any(f'"{caseless(one)}' in caseless(header) for one in (*self.tags_sought, *self.properties_sought)):
            require_room_for_header(page)
        if self.renamed_property:
            text = rename_property(rename_fields(text, *self.renamed_property), *self.renamed_property)
        if self.renamed_tag:
            text = rename_tag(text, *self.renamed_tag)
        if self.removed_tags:
            text = remove_tags(text, self.removed_tags)
        if self.added_tags:
            text = compose(text, name, ChangeRequest(tags=self.added_tags), "append")
        if self.metadata:
            text = compose(text, name, ChangeRequest(metadata=self._as_spelled_in(text)), "replace")
        return _replaced(text, *self.replaced_text) if self.replaced_text else text

    def _as_spelled_in(self, text: str) -> dict[str, Any]:
        """Obsidian takes `Status` and `status` for one property, so a note keeps the spelling that it has."""
        require_readable(document := parse_document(text))
        return {
            spelled: value
            for name, value in self.metadata.items()
            for spelled in [own for own in document.properties if caseless(own) == caseless(name)] or [name]
        }


def _replaced(text: str, old: str, new: str) -> str:
    if (replaced := replace_all(text, old, new)) != text and is_drawing(parse_document(text)):
        raise InvalidArgument("It is an Excalidraw drawing, whose data a replacement could break. Edit it by itself.")
    return replaced
