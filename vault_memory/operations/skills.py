"""The skill registry."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np
from pydantic import Field

from vault_memory.errors import VaultError
from vault_memory.memory.skills import registry, revising
from vault_memory.memory.skills.definition import definition_of, is_json, json_of
from vault_memory.memory.skills.registry import Skill
from vault_memory.memory.skills.trust import doubt_of, warnings_on
from vault_memory.memory.skills.versions import Status, versions_of
from vault_memory.model.caller import Caller
from vault_memory.notes.document import parse_document
from vault_memory.operations.fitting import Room, next_offset
from vault_memory.operations.notes.write.writing import require_small
from vault_memory.operations.wire import Count, Ordinal, Request, Result, Shape, Texts
from vault_memory.team.keys import signing_writer
from vault_memory.vault.changes.change import change
from vault_memory.vault.changes.draft import Draft
from vault_memory.vault.changes.save import Saved
from vault_memory.vault.history.journal import Writer
from vault_memory.vault.search.search import Search, search, unfinished_warning
from vault_memory.vault.search.selection import Scope, mask_of
from vault_memory.vault.vault import Vault

_FIELDS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools", "tags")


class UploadRequest(Request):
    content: str = Field(
        description="SKILL.md, with name and description in its header; or JSON with those, and instructions"
    )
    signature: str | None = Field(
        None, max_length=200, description="Ed25519, in Base64, of SHA-256(/skills/<name>/SKILL, a zero byte, content)"
    )
    base_version: Count | None = Field(None, description="Refuse unless this is the last version; 0 if new")
    renames: str | None = Field(None, max_length=255, description="The skill's old name, which is then deprecated")


class SkillUploadResult(Result):
    name: str
    version: int
    path: str
    action: Literal["created", "updated", "unchanged"]


def upload(vault: Vault, caller: Caller, request: UploadRequest) -> SkillUploadResult:
    """Add a skill, or a new version of one. Earlier versions never change."""
    require_small(request.content)
    skill = definition_of(request.content)
    old = registry.find_skill(vault, request.renames) if request.renames and request.renames != skill.name else None
    path = vault.names.file(revising.renamed_path(old, skill.name)) if old else registry.path_of(vault, skill.name)
    writer = Writer(caller.agent)
    if request.signature is not None:
        writer = signing_writer(vault, caller.agent, [path.wire], request.content, request.signature)

    def fill(draft: Draft) -> Saved:
        if old is None:
            return revising.upload(vault, draft, path, skill, request.content, request.base_version)
        if request.base_version is not None:
            revising.require_last(vault, old.name, old.path, request.base_version)
        warnings = revising.retire_name(vault, draft, old, path)
        saved = revising.upload(vault, draft, path, skill, request.content, None)
        return replace(saved, warnings=saved.warnings + warnings)

    with vault.move_lock:
        saved = change(vault, writer, fill)
    if (status := registry.find_skill(vault, skill.name).status) != "active":
        saved.warnings.append(f"Version {saved.version} says the same, and stays {status}.")
    return SkillUploadResult(
        name=skill.name, version=saved.version, path=path.wire, action=saved.action, warnings=saved.warnings or None
    )


class SkillSummary(Shape):
    name: str
    description: str
    path: str
    status: Status
    signed: bool
    """A key that this server trusts vouches for this very text."""
    version: int | None = None


def _summary(vault: Vault, skill: Skill) -> dict[str, Any]:
    return {
        "name": skill.name,
        "description": str(parse_document(skill.text).properties.get("description") or "")[:1024],
        "path": skill.path.wire,
        "status": skill.status,
        "signed": doubt_of(vault, skill) is None,
        "version": skill.version.number if skill.version else None,
    }


class Offered(Request):
    include_revoked: bool = Field(False, description="Also those that must not be followed")
    offset: Count = Field(0, description="How many to skip; pass nextOffset")

    def skills(self, vault: Vault) -> list[Skill]:
        found: list[Skill] = []
        for name, path in registry.skill_notes(vault).items():
            # The status names a file that cannot be read.
            with suppress(VaultError):
                found += filter(None, [registry.skill_at(vault, name, path)])
        return [skill for skill in found if self.include_revoked or skill.status != "revoked"]


class SkillsRequest(Offered):
    limit: int = Field(100, ge=1, le=1000, description="How many")


class SkillListResult(Result):
    skills: list[SkillSummary]
    fields: list[str]
    """Those that a query can test, as in `[license:MIT]`."""
    total: int
    next_offset: int | None = None


def list_skills(vault: Vault, caller: Caller, request: SkillsRequest) -> SkillListResult:
    """List the skills by name, and the fields that a search can test."""
    warnings, skills, room = unfinished_warning(vault), request.skills(vault), Room(caller)
    fields = dict.fromkeys([*_FIELDS, *(name for one in skills for name in parse_document(one.text).properties)])
    shown = room.take(SkillSummary(**_summary(vault, one)) for one in skills[request.offset :][: request.limit])
    return SkillListResult(
        skills=shown,
        fields=list(fields)[:50],
        total=len(skills),
        next_offset=next_offset(request.offset, len(shown), len(skills)),
        warnings=warnings or None,
        truncated=room.cut,
    )


class SkillSearchRequest(Offered):
    query: str = Field(description="The task, or words. [field:value] tests a field")
    tags: Texts | None = Field(None, description="Only with all of these tags")
    limit: int = Field(10, ge=1, le=50, description="How many")


class FoundSkill(SkillSummary):
    score: float


class SkillSearchResult(Result):
    skills: list[FoundSkill]
    total: int
    next_offset: int | None = None


def search_skills(vault: Vault, caller: Caller, request: SkillSearchRequest) -> SkillSearchResult:
    """Find the skills for a task, by words and meaning."""
    skills, room = {skill.path: skill for skill in request.skills(vault)}, Room(caller)
    numbers = np.array([entry.id for entry in map(vault.catalog.entry, skills) if entry], np.int64)
    scope = Scope(tags=request.tags or (), only=lambda: mask_of(vault, numbers))
    found = search(vault, Search(request.query, scope, offset=request.offset, limit=request.limit))
    hits = (hit for hit in found.hits if hit.entry.path in skills)
    shown = room.take(FoundSkill(**_summary(vault, skills[hit.entry.path]), score=round(hit.score, 4)) for hit in hits)
    return SkillSearchResult(
        skills=shown,
        total=found.total,
        next_offset=next_offset(request.offset, len(shown), found.total),
        warnings=found.warnings or None,
        truncated=room.cut,
    )


class SkillRequest(Request):
    name: str = Field(max_length=255, description="The skill's name")


class SkillReadRequest(SkillRequest):
    version: Ordinal | None = Field(None, description="By default, the skill as it is now")
    format: Literal["markdown", "json"] = Field("markdown", description="Of the content")


class SkillReadResult(SkillSummary, Result):
    content: str
    agent: str | None = None
    reason: str | None = None


def read(vault: Vault, caller: Caller, request: SkillReadRequest) -> SkillReadResult:
    """Read a skill. Heed its warnings: it may be unsigned, deprecated, revoked or changed since signing."""
    skill = registry.find_skill(vault, request.name, request.version)
    content, version = skill.text, skill.version
    if request.format == "json":
        content = version.content if version and is_json(version.content) and not skill.is_edited else json_of(content)
    warnings, room = warnings_on(vault, skill), Room(caller)
    result = SkillReadResult(
        **_summary(vault, skill),
        content="",
        agent=(version and version.properties.text("agent")) or None,
        reason=(version and version.properties.text("reason")) or None,
    )
    room.take([result])
    result.content = room.take_text(content)
    warnings += [f"It is cut short. Read all of it with memory_read, at {skill.path.wire}."] * bool(room.cut)
    result.warnings, result.truncated = warnings or None, room.cut
    return result


class SkillVersion(Shape):
    version: int
    path: str
    status: Status
    signed: bool
    agent: str
    created_at: str
    reason: str | None = None


class SkillVersionsRequest(SkillRequest):
    offset: Count = Field(0, description="How many to skip; pass nextOffset")


class SkillVersionsResult(Result):
    name: str
    versions: list[SkillVersion]
    next_offset: int | None = None


def versions(vault: Vault, caller: Caller, request: SkillVersionsRequest) -> SkillVersionsResult:
    """List a skill's versions, newest first."""
    skill, room = registry.find_skill(vault, request.name), Room(caller)
    every = versions_of(vault, skill.path)[::-1]
    shown = room.take(
        SkillVersion(
            version=one.number,
            path=one.path.wire,
            status=one.status,
            signed=doubt_of(vault, Skill(skill.name, skill.path, one.markdown, one)) is None,
            agent=one.properties.text("agent"),
            created_at=one.properties.text("created"),
            reason=one.properties.text("reason") or None,
        )
        for one in every[request.offset :]
    )
    following = next_offset(request.offset, len(shown), len(every))
    return SkillVersionsResult(name=skill.name, versions=shown, next_offset=following, truncated=room.cut)


class WithdrawRequest(SkillRequest):
    reason: str | None = Field(None, max_length=1000, description="Shown to whoever reads it")
    version: Ordinal | None = Field(None, description="By default, every version so far")


class SkillWithdrawResult(Result):
    name: str
    status: Status
    versions: list[int]


def _withdraw(vault: Vault, caller: Caller, request: WithdrawRequest, status: Status) -> SkillWithdrawResult:
    skill = registry.find_skill(vault, request.name, request.version)
    reason, every = request.reason or None, request.version is None
    with vault.move_lock:
        fill = partial(registry.draft_withdrawal, vault, skill=skill, status=status, reason=reason, every=every)
        marked = change(vault, Writer(caller.agent), fill)
    return SkillWithdrawResult(name=skill.name, status=status, versions=marked)


def deprecate(vault: Vault, caller: Caller, request: WithdrawRequest) -> SkillWithdrawResult:
    """Mark a skill as outdated. It is still found, and read with a warning. A new version is active again."""
    return _withdraw(vault, caller, request, "deprecated")


def revoke(vault: Vault, caller: Caller, request: WithdrawRequest) -> SkillWithdrawResult:
    """Mark a skill as unsafe, for good. It is no longer listed or found. A new version is active again."""
    return _withdraw(vault, caller, request, "revoked")
