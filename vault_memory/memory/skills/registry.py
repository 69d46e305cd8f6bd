"""Finding, uploading and withdrawing skills. A skill is a note called `SKILL`, in a folder of the skill's name.

Whoever drafts a version holds the vault's move lock, so that no two get one number and a rename can move files.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from vault_memory.errors import Conflict, NotFound
from vault_memory.memory.skills.definition import is_name
from vault_memory.memory.skills.versions import Status, Version, new_version, next_number, versions_of
from vault_memory.model.paths import NotePath
from vault_memory.model.privacy import may_be_private
from vault_memory.notes.endings import with_newline
from vault_memory.notes.properties.splice import set_properties
from vault_memory.vault.changes.credentials import save_checked
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import Saved, save_note
from vault_memory.vault.reading.current import Current, current
from vault_memory.vault.reading.lookup import missing
from vault_memory.vault.vault import Vault

_FILE = "SKILL.md"


@dataclass(frozen=True)
class Skill:
    name: str
    path: NotePath
    text: str
    version: Version | None
    """The skill's version, or None if it was written by hand and never uploaded."""
    rivals: tuple[Version, ...] = ()
    """The versions of the same number that other clones have made."""

    @property
    def status(self) -> Status:
        return self.version.status if self.version else "active"

    @property
    def is_edited(self) -> bool:
        """Whether the skill's note no longer says what its version does."""
        return self.version is not None and with_newline(self.text) != with_newline(self.version.markdown)


def _home(vault: Vault, name: str) -> NotePath:
    return NotePath(f"{vault.settings.shared.folders.skills}/{name}/{_FILE}")


def skill_notes(vault: Vault) -> dict[str, NotePath]:
    """Returns each skill's note, by name.

    Of two with one name, that in the skills' folder counts, then a shared one.
    """
    vault.indexer.catch_up()
    paths = [NotePath(file) for file in vault.catalog.named("skill") if file.endswith(f"/{_FILE}")]
    paths.sort(key=lambda path: (path == _home(vault, path.split("/")[-2]), not may_be_private(path)))
    return dict(sorted((name, path) for name, path in {path.split("/")[-2]: path for path in paths}.items()))


def path_of(vault: Vault, name: str) -> NotePath:
    """Returns where a skill's note is, or else where it would go."""
    return vault.names.file(skill_notes(vault).get(name) or _home(vault, name))


def skill_at(vault: Vault, name: str, path: NotePath, number: int | None = None) -> Skill | None:
    """Reads a skill as its note is now, or as the version of this number has it."""
    versions = [one for one in versions_of(vault, path, last=not number) if number in (None, one.number)]
    if number:
        return Skill(name, path, versions[-1].markdown, versions[-1], tuple(versions[:-1])) if versions else None
    if (note := current(vault, path)) is None:
        return None
    # A restore or a merge may have put an earlier text back, and the status must be that text's.
    saying = _saying(note.text, versions) or _saying(note.text, versions_of(vault, path))
    version = saying or next(reversed(versions), None)
    rivals = (one for one in versions if version and one != version and one.number == version.number)
    return Skill(name, path, note.text, version, tuple(rivals))


def _saying(text: str, versions: list[Version]) -> Version | None:
    return next((one for one in reversed(versions) if with_newline(one.markdown) == with_newline(text)), None)


def find_skill(vault: Vault, name: str, number: int | None = None) -> Skill:
    path = skill_notes(vault).get(name) or (_home(vault, name) if is_name(name) else None)
    if path and (skill := skill_at(vault, name, path, number)):
        return skill
    if path and number and (versions := versions_of(vault, path, last=True)):
        raise NotFound(f"The skill {name} has no version {number}; its last is {versions[-1].number}.")
    raise NotFound(f"There is no skill {name[:80]}{f' of version {number}' if number else ''}. List or search them.")


def name_taken(name: str, version: int = 0) -> Conflict:
    return Conflict(f"There is a skill {name} already. Choose another name.", details={"currentVersion": version})


def draft_upload(vault: Vault, draft: Draft, path: NotePath, name: str, content: str, text: str) -> tuple[Saved, Saved]:
    """Drafts a new version, unless the last has this content and is as well signed, and gives the note this text.

    Returns what became of the skill, with the version's number, and what became of its note.
    """
    last = next(reversed(versions_of(vault, path, last=True)), None)
    is_same = last and last.is_intact and last.content == content
    if last and is_same and draft.writer.key in (None, last.properties.text("public_key")):
        version = Saved(path, "unchanged", last.number)
    else:
        number = _add(vault, draft, path, name, content, last).number
        version = Saved(path, "updated" if last else "created", number, last.number if last else None)
    return version, save_checked(draft, path, lambda _: text)


class _Added(NamedTuple):
    number: int
    path: NotePath


def _add(vault: Vault, draft: Draft, skill: NotePath, name: str, content: str, last: Version | None) -> _Added:
    path, text = new_version(skill, name, number := next_number(vault, skill, last), content, draft.writer)
    # Any writer may add a version, though none may make such a note by hand.
    return _Added(number, save_note(draft, draft.path_named(path), lambda _: text, as_admin=True).path)


def draft_withdrawal(
    vault: Vault, draft: Draft, skill: Skill, status: Status, reason: str | None, *, every: bool
) -> list[int]:
    """Sets the status of the skill's version, or of every one so far, and returns their numbers.

    A revoked version stays revoked.
    """

    def marked(path: NotePath, note: Current | None) -> str:
        if note is None:
            raise missing(vault, path)
        return set_properties(note.text, {"status": status, "reason": reason, "withdrawn_by": draft.writer.agent})

    if not versions_of(vault, skill.path, last=True):
        first = _add(vault, draft, skill.path, skill.name, skill.text, None)
        save_note(draft, first.path, partial(marked, first.path), as_admin=True)
        return [first.number]
    number = None if every or not skill.version else skill.version.number
    versions = [one for one in versions_of(vault, skill.path) if number in (None, one.number)]
    if not (versions := [one for one in versions if status == "revoked" or one.status != "revoked"]):
        raise Conflict(f"{skill.name} is revoked, which is for good. Upload a new version.")
    for version in versions:
        if version.status != status or reason:
            save_note(draft, version.path, partial(marked, version.path), as_admin=True)
    return sorted({version.number for version in versions})
