"""A skill's version as a note. What was uploaded stands in a code block, where no link is followed or rewritten."""

import hashlib
import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from vault_memory.errors import VaultError
from vault_memory.memory.skills.definition import is_json, markdown_of
from vault_memory.model.paths import NotePath
from vault_memory.model.times import iso
from vault_memory.notes.document import parse_document
from vault_memory.notes.endings import with_newline
from vault_memory.notes.fences import fence_for
from vault_memory.notes.properties.splice import new_note_text
from vault_memory.notes.properties.stated import Stated
from vault_memory.team.signatures import encoded
from vault_memory.vault.changes.protected import SKILL_VERSION, VERSIONS
from vault_memory.vault.disk import files
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.history.whereabouts import files_once_in
from vault_memory.vault.vault import Vault

Status = Literal["active", "deprecated", "revoked"]
_FILE = re.compile(r"([1-9][0-9]{0,8})-[0-9a-f]{8}\.md")
"""A version's file name has its number, and enough chance that two clones never write the same file."""
_FENCED = re.compile(r"\s*(`{3,})\w*\r?\n(.*)\n\1\s*", re.DOTALL)


@dataclass(frozen=True)
class Version:
    number: int
    path: NotePath
    properties: Stated
    content: str
    """The skill as it was uploaded, unless the note has been tampered with."""

    @property
    def status(self) -> Status:
        word = self.properties.text("status").strip().lower()
        return "revoked" if word == "revoked" else "deprecated" if word == "deprecated" else "active"

    @property
    def is_intact(self) -> bool:
        return _sum(self.content) == self.properties.text("digest")

    @property
    def markdown(self) -> str:
        with suppress(VaultError):
            return markdown_of(self.content)
        return self.content


def _sum(content: str) -> str:
    return f"sha256:{hashlib.sha256(content.encode()).hexdigest()}"


def new_version(skill: NotePath, name: str, number: int, content: str, writer: Writer) -> tuple[NotePath, str]:
    """Returns the path and the text of a new version's note."""
    properties = {"type": SKILL_VERSION, "title": f"{name} {number}", "skill": name, "version": number}
    properties |= {"status": "active", "agent": writer.agent, "created": iso(time.time()), "digest": _sum(content)}
    if writer.signature:
        properties |= {"signed_path": skill.wire, "public_key": writer.key, "signature": encoded(writer.signature)}
    fence = fence_for(content)
    body = f"{fence}{'json' if is_json(content) else 'markdown'}\n{content}\n{fence}\n"
    path = NotePath(f"{_folder_of(skill)}/{number}-{os.urandom(4).hex()}.md")
    return path, new_note_text(properties, body)


def versions_of(vault: Vault, skill: NotePath, *, last: bool = False) -> list[Version]:
    """Returns a skill's versions, oldest first, or only the `last`. Two clones may each have made one of a number."""
    folder = _folder_of(skill)
    names = os.listdir(vault.root / folder) if vault.names.exactly(folder) and (vault.root / folder).is_dir() else []
    numbered = {NotePath(f"{folder}/{name}"): int(found[1]) for name in names if (found := _FILE.fullmatch(name))}
    versions: list[Version] = []
    for path in sorted(numbered, key=lambda path: -numbered[path]):
        if last and versions and numbered[path] < versions[0].number:
            break
        versions += filter(None, [_read(vault, path, numbered[path])])
    return sorted(versions, key=lambda version: (version.number, version.properties.text("created"), version.path))


def next_number(vault: Vault, skill: NotePath, last: Version | None) -> int:
    """Returns the next version's number. None is given twice, though its version has been undone, deleted or erased."""
    once = (_FILE.fullmatch(file.rpartition("/")[2]) for file in files_once_in(vault.whole.history, _folder_of(skill)))
    return 1 + max([last.number if last else 0, *(int(found[1]) for found in once if found)])


def _folder_of(skill: NotePath) -> str:
    return f"{skill.folder}/{VERSIONS}"


def _read(vault: Vault, path: NotePath, number: int) -> Version | None:
    with suppress(OSError, VaultError):
        if vault.names.exactly(path) and (found := files.snapshot(vault.root / path)):
            document = parse_document(files.decode(found.data))
            if document.properties.get("type") != SKILL_VERSION:
                return None
            content = fenced[2] if (fenced := _FENCED.fullmatch(document.body)) else document.body
            # Git may have changed the line endings on the way.
            plain = with_newline(content.removesuffix("\r"))
            forms = (content, plain, with_newline(plain, "\r\n"))
            stated = document.properties.get("digest")
            return Version(
                number, path, Stated(document.properties), next((f for f in forms if _sum(f) == stated), content)
            )
    return None
