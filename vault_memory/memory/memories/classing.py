"""Filling in what the caller left out."""

from collections.abc import Mapping
from typing import Any

from vault_memory.errors import InvalidArgument, Unavailable
from vault_memory.llm.disclosure import may_send
from vault_memory.memory import assistant
from vault_memory.memory.inference.entities import entities_in, refs_in
from vault_memory.memory.inference.kinds import infer
from vault_memory.memory.taxonomy import CATEGORIES, SUBTYPES
from vault_memory.vault.catalog.markings import privacy_given
from vault_memory.vault.vault import Vault


def classed(vault: Vault, text: str, given: Mapping[str, Any], warnings: list[str]) -> dict[str, Any]:
    """Adds to `given` a kind, category, subtype and importance, and any severity, entities and refs."""
    kind, category, subtype = given.get("kind"), given.get("category"), given.get("subtype")
    if subtype and (subtype not in CATEGORIES or category not in (None, CATEGORIES[subtype])):
        allowed = ", ".join(SUBTYPES[category] if category else CATEGORIES)
        raise InvalidArgument(
            f"There is no subtype {subtype[:40]!r}{f' in {category}' * bool(category)}. Use {allowed}."
        )
    category = CATEGORIES[subtype] if subtype else category
    # The rules come first, since they refuse an unknown kind.
    model = None if kind else vault.meaning.model or vault.meaning.catch_up()
    privacy = privacy_given(given)
    embedder = model.embedder if model and may_send(model.settings, privacy) else None
    found = infer(text, embedder, kind=kind, category=category)
    inferred = {**found._asdict(), "entities": entities_in(text), "refs": refs_in(text)}
    llm = vault.settings.user.llm
    if llm.url and not kind and may_send(llm, privacy):
        try:
            opinion = assistant.classify(llm, text)
        except Unavailable as error:
            warnings.append(f"{error.message} The memory was classed without the LLM.")
        else:
            found = infer(text, None, kind=opinion.kind, category=category or CATEGORIES[opinion.subtype])
            inferred |= found._asdict() | {"importance": opinion.importance}
            inferred["subtype"] = opinion.subtype if CATEGORIES[opinion.subtype] == found.category else found.subtype
            inferred["entities"] = list(dict.fromkeys([*inferred["entities"], *opinion.entities]))
    return inferred | dict(given)
