"""The settings that Obsidian and its plugins keep in a vault's `.obsidian` folder.

They are small and read at each use, so a change in Obsidian holds at once. They may come from a teammate: a path in
them is only text, and goes through `vault.names` like one that a client sent.
"""

import json
from pathlib import Path
from typing import Any, ClassVar, Self

from pydantic import AliasPath, BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from vault_memory.errors import InvalidArgument

_MOST_BYTES = 2**20
_UNREADABLE = (OSError, ValueError, RuntimeError)
"""A loop of symbolic links and JSON that nests too deeply both raise a RuntimeError."""


class ObsidianSettings(BaseModel):
    """One settings file. A key that is missing, empty or of the wrong type has Obsidian's default."""

    model_config = ConfigDict(frozen=True, alias_generator=to_camel, strict=True)
    FILE: ClassVar[str]

    is_present: bool = False
    fault: str | None = None
    """Why the file could not be read, in which case every setting has its default."""

    @classmethod
    def read(cls, root: Path) -> Self:
        """The settings of the vault at `root`. It never raises."""
        try:
            stored = _stored(root / ".obsidian" / cls.FILE)
        except _UNREADABLE as error:
            reason = error.strerror if isinstance(error, OSError) else error
            return cls(fault=f"/.obsidian/{cls.FILE} cannot be read: {reason}. Mend it, or save it again in Obsidian.")
        values = {key: value for key, value in (stored or {}).items() if value != ""}
        values |= {"isPresent": stored is not None, "fault": None}
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            faulty = {fault["loc"][0] for fault in error.errors()}
            return cls.model_validate({key: value for key, value in values.items() if key not in faulty})

    def sound(self) -> Self:
        """Returns these settings, or raises InvalidArgument if their file is unreadable and they are mere defaults."""
        if self.fault:
            raise InvalidArgument(self.fault)
        return self


class DailyNoteSettings(ObsidianSettings):
    """`format` is Moment's, and its slashes make folders. `template` is a note's path, or empty."""

    FILE = "daily-notes.json"
    folder: str = ""
    format: str = "YYYY-MM-DD"
    template: str = ""


class TemplateSettings(ObsidianSettings):
    """The core Templates plugin's folder, and its formats for `{{date}}` and `{{time}}`."""

    FILE = "templates.json"
    folder: str = ""
    date_format: str = "YYYY-MM-DD"
    time_format: str = "HH:mm"


class TemplaterSettings(ObsidianSettings):
    """The Templater plugin's folder, which tells which notes are templates."""

    FILE = "plugins/templater-obsidian/data.json"
    folder: str = Field("", alias="templates_folder")


class PropertyTypes(ObsidianSettings):
    """The type of each property, by its name: text, multitext, number, checkbox, date, datetime, tags or aliases.

    The names come from every note, also those that a caller may not see.
    """

    FILE = "types.json"
    types: dict[str, str] = {}


class TaskStatus(BaseModel):
    """A character in a task's box, and the type that the Tasks plugin gives it, such as `IN_PROGRESS`."""

    symbol: str = " "
    type: str = "TODO"


class TasksPluginSettings(ObsidianSettings):
    """What the Tasks plugin takes each status for, and what it writes when a task is ticked."""

    FILE = "plugins/obsidian-tasks-plugin/data.json"
    core_statuses: list[TaskStatus] = Field([], validation_alias=AliasPath("statusSettings", "coreStatuses"))
    custom_statuses: list[TaskStatus] = Field([], validation_alias=AliasPath("statusSettings", "customStatuses"))
    global_filter: str = ""
    """If it is set, only a box with this text in it is the plugin's task."""
    set_done_date: bool = True
    set_created_date: bool = False
    recurrence_on_next_line: bool = False
    remove_scheduled_date_on_recurrence: bool = False


def settings_named(root: Path, name: str) -> dict[str, Any]:
    """Returns a settings file such as `bookmarks` as it is stored, or nothing if it cannot be read."""
    try:
        return _stored(root / ".obsidian" / f"{name}.json") or {}
    except _UNREADABLE:
        return {}


def _stored(path: Path) -> dict[str, Any] | None:
    if not path.is_file():
        return None
    # People link their settings from a shared place, but a link must not make some other file readable.
    if path.resolve().name != path.name:
        raise ValueError("it is a symbolic link to a file of another name")
    if path.stat().st_size > _MOST_BYTES:
        raise ValueError("it is over 1 MB")
    values = json.loads(path.read_text(encoding="utf-8-sig").strip() or "{}")
    if not isinstance(values, dict):
        raise ValueError("it is not a JSON object")
    return values
