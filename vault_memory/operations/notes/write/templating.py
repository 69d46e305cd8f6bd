"""The text that a template gives a note."""

from datetime import date, datetime

from vault_memory.config.obsidian import DailyNoteSettings, TemplateSettings
from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.days import local_now
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import type_of
from vault_memory.notes.properties.splice import set_properties
from vault_memory.notes.templates import Placeholders, fill_template
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.take_over import parents_note
from vault_memory.vault.reading.parents import settings_of
from vault_memory.vault.reading.templates import TEMPLATE


def at_this_hour(day: date) -> datetime:
    """Returns that day at the present time of day, by which a note for it is named and filled in."""
    return datetime.combine(day, local_now().time())


def template_text(draft: Draft, template: NotePath, title: str, day: date) -> str:
    """Returns the template with its placeholders filled in, and without the `type` that marks it as one."""
    if (note := draft.current(template) or parents_note(draft, template)) is None:
        raise draft.missing(template)
    formats, daily = settings_of(draft.vault, TemplateSettings).sound(), settings_of(draft.vault, DailyNoteSettings)
    values = Placeholders(title, at_this_hour(day), formats.date_format, formats.time_format, daily.format)
    try:
        text = fill_template(note.text, values)
    except (InvalidArgument, TooLarge) as error:
        raise type(error)(f"The template {template.wire} cannot be used. {error.message}", path=template.wire) from None
    return set_properties(text, {"type": None}) if type_of(parse_document(text)).lower() == TEMPLATE else text
