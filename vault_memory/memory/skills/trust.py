"""What an agent should know before it follows a skill."""

from contextlib import suppress

from vault_memory.errors import InvalidArgument
from vault_memory.memory.skills.definition import fault_in
from vault_memory.memory.skills.registry import Skill
from vault_memory.notes.document import parse_document
from vault_memory.team.keys import fault_of
from vault_memory.team.signatures import is_signed_by, signature_in, signed_digest
from vault_memory.vault.vault import Vault


def doubt_of(vault: Vault, skill: Skill) -> str | None:
    """Why no trusted agent vouches for this very text, if none does."""
    if (version := skill.version) is None:
        return "It is unsigned, and was never uploaded, so it has no version."
    is_changed = skill.is_edited or not version.is_intact
    if not version.properties.text("signature"):
        return "It is unsigned" + f", and has changed since version {version.number} was uploaded" * is_changed + "."
    agent, key = version.properties.text("agent"), version.properties.text("public_key")
    digest, is_sound = signed_digest(version.properties.text("signed_path"), version.content), False
    with suppress(InvalidArgument):
        is_sound = is_signed_by(key, digest, signature_in(version.properties.text("signature")))
    # A version that was copied into another skill's folder was not signed for that one.
    if is_changed or not is_sound or not version.properties.text("signed_path").endswith(f"/{skill.name}/SKILL"):
        step = f" Version {version.number} has the text that was signed." * (is_sound and skill.is_edited)
        return f"It has changed since signing.{step}"
    return (fault := fault_of(vault, agent, key)) and f"It was signed by {agent} with {fault}."


def warnings_on(vault: Vault, skill: Skill) -> list[str]:
    warnings, document = [], parse_document(skill.text)
    if skill.version and skill.status != "active":
        reason = f" The reason: {reason}" if (reason := skill.version.properties.text("reason")) else ""
        warnings.append(f"It is {skill.status}{'. Do not follow it' * (skill.status == 'revoked')}.{reason}")
    warnings += filter(None, [doubt_of(vault, skill), document.problem or fault_in(document.properties)])
    if (name := document.properties.get("name")) and str(name) != skill.name:
        warnings.append(f"Its name is not that of its folder, {skill.name}, so clients may not load it.")
    for one in skill.rivals:
        warnings.append(f"A teammate made another version {one.number}, which is {one.status}: {one.path.wire}.")
    return warnings
