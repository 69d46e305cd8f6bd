"""Export, and memories out of free text."""

from typing import Literal

from pydantic import Field

from vault_memory.errors import Unavailable
from vault_memory.memory import assistant
from vault_memory.memory.inference.kinds import infer
from vault_memory.memory.inference.proposals import propose
from vault_memory.memory.memories import exchange
from vault_memory.memory.memories.memory_file import as_markdown
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.redaction import redaction_warning
from vault_memory.model.caller import Caller
from vault_memory.notes.secrets import redact
from vault_memory.operations.notes.write.writing import require_small
from vault_memory.operations.wire import Request, Result, Shape
from vault_memory.vault.search.search import unfinished_warning
from vault_memory.vault.vault import Vault

_MOST_PROPOSALS = 200


class ExportRequest(Request):
    format: Literal["json", "markdown"] = Field(
        "json", description="json has every memory. markdown, for a MEMORY.md, has those that hold and may be shared"
    )


class ExportResult(Result):
    content: str
    count: int


def export_memories(vault: Vault, caller: Caller, request: ExportRequest) -> ExportResult:
    """Give the memories as the text of one file."""
    vault.indexer.catch_up_with_disk()
    warnings, is_json = unfinished_warning(vault), request.format == "json"
    memories = exchange.all_memories(vault, everything=is_json)
    with memory_table(vault) as table:
        if left := len(table.cards) - len(memories):
            warnings.append(f"Left out as private or no longer holding: {left:,}. The json format has them all.")
    content, secrets = (exchange.as_json(memories), []) if is_json else as_markdown(memories)
    warnings += redaction_warning(secrets)
    if private := sum(not memory.card.is_shared for memory in memories):
        warnings.append(f"Private memories in it: {private:,}. Keep it where others cannot read it.")
    return ExportResult(content=content, count=len(memories), warnings=warnings or None)


class ExtractRequest(Request):
    text: str = Field(description="Such as the notes of a meeting, or a chat")


class ProposedMemory(Shape):
    text: str
    kind: str


class ExtractResult(Result):
    proposals: list[ProposedMemory]


def extract(vault: Vault, caller: Caller, request: ExtractRequest) -> ExtractResult:
    """Propose memories from free text. Nothing is saved."""
    require_small(request.text)
    text, secrets = redact(request.text)
    warnings, llm = redaction_warning(secrets), vault.settings.user.llm
    if llm.url:
        try:
            found = [ProposedMemory(**one._asdict()) for one in assistant.extract(llm, text)]
        except Unavailable as error:
            warnings.append(f"{error.message} These proposals were made without the LLM.")
        else:
            return ExtractResult(proposals=found, warnings=warnings or None)
    statements, model = propose(text), vault.meaning.catch_up()
    if cut := len(statements) > _MOST_PROPOSALS:
        warnings.append(
            f"These are the first {_MOST_PROPOSALS} of {len(statements):,}. Give a part of the text at a time."
        )
    embedder = model.embedder if model else None
    found = [ProposedMemory(text=one, kind=infer(one, embedder).kind) for one in statements[:_MOST_PROPOSALS]]
    return ExtractResult(proposals=found, warnings=warnings or None, truncated=cut or None)
