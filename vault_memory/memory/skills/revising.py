"""Giving a skill its next version, by an upload or an edit of its note, and under its own name or a new one."""

from dataclasses import replace

from vault_memory.errors import Conflict, InvalidArgument
from vault_memory.memory.skills import registry
from vault_memory.memory.skills.definition import Definition, definition_of, fault_in
from vault_memory.memory.skills.registry import Skill
from vault_memory.memory.skills.versions import Version, versions_of
from vault_memory.model.paths import NotePath
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.merge.three_way import merge_texts
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.move import move
from vault_memory.vault.changes.protected import VERSIONS
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.reading.current import Current
from vault_memory.vault.reading.parents import is_folder_of_origin
from vault_memory.vault.vault import Vault


def _name_of(path: NotePath) -> str:
    return path.folder.rpartition("/")[2]


def is_skill(vault: Vault, path: NotePath) -> bool:
    """Whether this is the note of a skill whose versions this vault keeps."""
    is_listed = path.name == "SKILL" and registry.skill_notes(vault).get(_name_of(path)) == path
    return is_listed and not is_folder_of_origin(vault, path.folder)


def is_revision(vault: Vault, note: Current, text: str) -> bool:
    """Whether an edit is a skill's next version.

    It is not for a note that is only called SKILL, with no version and no skill's header before or after.
    """
    has_header = any(not fault_in(parse_document(one).properties) for one in (note.text, text))
    return has_header or bool(versions_of(vault, note.path, last=True))


def revise(vault: Vault, draft: Draft, note: Current, text: str) -> tuple[str, int, Saved]:
    """Drafts the edited text of a skill's note as a version. Gives the skill's name, that number, and the note's save.

    The caller holds the vault's move lock.
    """
    path, name, skill = note.path, _name_of(note.path), definition_of(text)
    if skill.text != text:
        raise InvalidArgument("A skill's note is Markdown. It starts with a header between two lines of ---.")
    warnings = list[str]()
    if skill.name not in (name, str(parse_document(note.text).properties.get("name"))):
        old, name = registry.find_skill(vault, name), skill.name
        warnings = retire_name(vault, draft, old, path := renamed_path(old, name))
    last = next(reversed(versions_of(vault, path, last=True)), None)
    # An upload in JSON has not changed if its note has not.
    content = last.content if last and with_newline(last.markdown) == with_newline(text) else text
    version, saved = registry.draft_upload(vault, draft, path, name, content, text)
    return name, version.version, replace(saved, warnings=saved.warnings + warnings)


def upload(vault: Vault, draft: Draft, path: NotePath, skill: Definition, content: str, base: int | None) -> Saved:
    """Drafts an upload. `base` must be the last version, if given, and what was edited in the note since is kept."""
    if is_folder_of_origin(vault, path.folder):
        raise Conflict(f"{skill.name} is the parent's skill, whose versions a branch cannot count on. Upload it there.")
    last, note = next(reversed(versions_of(vault, path, last=True)), None), draft.current(path)
    text, warnings, now = skill.text, list[str](), last.number if last else 0
    if base == 0 and note and (last or with_newline(note.text) != with_newline(text)):
        raise registry.name_taken(skill.name, now)
    if base:
        require_last(vault, skill.name, path, base)
    if base and last and note and (text := _with_edits(last, note, text)) != skill.text:
        warnings.append(f"{path.wire} had been edited since version {base}, and those edits are merged in.")
        # A signature covers only what was sent.
        content = content if draft.writer.signature else definition_of(text).text
    version, saved = registry.draft_upload(vault, draft, path, skill.name, content, text)
    return replace(version, warnings=saved.warnings + warnings)


def require_last(vault: Vault, name: str, path: NotePath, base: int) -> None:
    if base != (now := max((version.number for version in versions_of(vault, path, last=True)), default=0)):
        raise Conflict(f"{name} is at version {now}, not {base}. Read it again.", details={"currentVersion": now})


def _with_edits(last: Version, note: Current, text: str) -> str:
    if with_newline(note.text) == with_newline(last.markdown):
        return text
    try:
        return merge_texts(last.markdown, note.text, text)
    except Conflict as error:
        message = f"{note.path.wire} was edited after version {last.number}, in words that the upload changes too."
        step = "Read the skill again, make your change there, and upload that without baseVersion."
        raise Conflict(f"{message} {step}", path=note.path.wire, details=error.details) from None


def renamed_path(old: Skill, name: str) -> NotePath:
    """Returns a renamed skill's path. Its folder lies beside the old one, so that a private skill stays private."""
    return NotePath(f"{old.path.folder.removesuffix(old.name)}{name}/SKILL.md")


def retire_name(vault: Vault, draft: Draft, old: Skill, to: NotePath) -> list[str]:
    """Deprecates a skill that is to go on at another path, and moves its scripts and other files. Gives warnings."""
    if (name := _name_of(to)) in registry.skill_notes(vault) or (vault.access.sees(to) and draft.exists(to)):
        raise registry.name_taken(name)
    if is_folder_of_origin(vault, old.path.folder):
        raise Conflict(f"{old.name} is the parent's skill. Rename it there.")
    if old.status != "revoked":
        registry.draft_withdrawal(vault, draft, old, "deprecated", f"It is now called {name}.", every=True)
    folder, warnings = old.path.folder, [f"The old name, {old.name}, is retired."]
    inside = {file.path[len(folder) + 1 :].partition("/")[0] for file in draft.files_in(folder)}
    for part in sorted(one for one in inside - {"SKILL.md", VERSIONS} if not one.startswith(".")):
        is_folder = draft.is_folder(f"{folder}/{part}")
        warnings += move(draft, f"{folder}/{part}{'/' * is_folder}", f"{to.folder}/{part}").warnings
    return warnings
