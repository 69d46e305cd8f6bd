"""The daily note, where the vault's Obsidian settings put it."""

from datetime import date
from functools import partial

from pydantic import Field

from vault_memory.config.obsidian import DailyNoteSettings
from vault_memory.errors import InvalidArgument, InvalidPath, NotFound
from vault_memory.model.caller import Caller
from vault_memory.model.days import days_named, local_now
from vault_memory.model.moment_format import format_moment
from vault_memory.model.paths import NotePath
from vault_memory.notes.editing.insert import insert
from vault_memory.operations.notes.read.reading import ReadRequest, ReadResult, read
from vault_memory.operations.notes.write.templating import at_this_hour, template_text
from vault_memory.operations.notes.write.writing import require_small
from vault_memory.operations.wire import Day, Request
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.parents import settings_of
from vault_memory.vault.reading.templates import daily_template, from_root
from vault_memory.vault.vault import Vault

_SETTINGS = f"/.obsidian/{DailyNoteSettings.FILE}"


class DailyRequest(Request):
    date: Day | None = Field(None, description="Today unless given: 2031-05-04, yesterday, friday")
    content: str | None = Field(
        None, description="Markdown to append. A missing note is made, from the daily template if any"
    )
    section: str | None = Field(None, description="The heading to append under, or to read")


def daily(vault: Vault, caller: Caller, request: DailyRequest) -> ReadResult:
    """Read a day's daily note, or append to it."""
    require_small(request.content)
    day, last = days_named(request.date or "today", local_now().date())
    if day != last:
        raise InvalidArgument(f"date: {request.date} is several days, from {day} to {last}. Give one of them.")
    settings = settings_of(vault, DailyNoteSettings).sound()
    path = _path_of(vault, settings, day)
    if request.content is None:
        return _read(vault, caller, path, day, request.section)
    fill = partial(_draft_append, path, settings.template, day, request.content, request.section)
    warnings = change(vault, Writer(caller.agent), fill)
    result = _read(vault, caller, path, day, None)
    result.warnings = [*warnings, *(result.warnings or ())] or None
    return result


def _path_of(vault: Vault, settings: DailyNoteSettings, day: date) -> NotePath:
    name = format_moment(at_this_hour(day), settings.format).strip().removesuffix(".md")
    try:
        return vault.names.file(f"/{from_root(settings.folder)}/{name}.md".replace("//", "/"))
    except InvalidPath as error:
        raise InvalidPath(f"The folder and format in {_SETTINGS} give no usable path: {error.message}") from None


def _read(vault: Vault, caller: Caller, path: NotePath, day: date, section: str | None) -> ReadResult:
    try:
        return read(vault, caller, ReadRequest(path=f"/{path}", section=section))
    except NotFound as error:
        # The notes of other days have names that are much alike, and are no answer.
        if vault.names.exactly(path) or (error.details or {}).keys() - {"candidates"}:
            raise
        message = f"There is no daily note for {day} at {path.wire}. Give some content to make it."
        raise NotFound(message, path=path.wire) from None


def _draft_append(
    path: NotePath, template: str, day: date, content: str, section: str | None, draft: Draft
) -> list[str]:
    """Appends to the daily note, which is made from the template if it is missing, and returns the warnings."""
    warnings = list[str]()

    def compute(note: Current | None) -> str:
        if note or not template.strip():
            text = note.text if note else ""
        elif found := daily_template(draft.vault, template, path):
            text = template_text(draft, found, path.name, day)
        else:
            text = ""
            warnings.append(
                f"The note was made without a template: the one in {_SETTINGS} is missing, out of reach or private."
            )
        try:
            return insert(text, section, content, "append")
        except NotFound:
            if not section or not (heading := _new_heading(section)):
                raise
        warnings.append(f"The note had no heading {section[:80]!r}, so that was added at its end.")
        return insert(insert(text, None, heading, "append"), heading, content, "append")

    return [*save_checked(draft, path, compute).warnings, *warnings]


def _new_heading(section: str) -> str | None:
    """Returns the heading's line for a section, or None for a block id or a nested heading, which cannot be added."""
    marks, _, text = section.strip().partition(" ") if section.lstrip().startswith("#") else ("##", "", section)
    is_simple = not marks.strip("#") and len(marks) <= 6 and text.strip() and not set("#^\r\n").intersection(text)
    return f"{marks} {text.strip()}" if is_simple else None
