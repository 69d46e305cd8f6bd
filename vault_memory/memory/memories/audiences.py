"""Who gets each memory, for a person who looks over all of them."""

from collections import Counter
from dataclasses import replace
from typing import Literal, cast, get_args

from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.projects import PROJECT
from vault_memory.memory.taxonomy import Scope
from vault_memory.model.caller import Caller
from vault_memory.vault.vault import Vault

Audience = Literal[Scope, "secret"]


def audience_of(card: Card) -> Audience:
    """Returns the memory's scope, unless the memory is secret or lies in `private/`, which keeps it from the team."""
    if card.label("sensitivity") == "secret":
        return "secret"
    return "user" if card.label("scope") == "repo" and not card.is_shared else cast(Scope, card.label("scope"))


def for_audience(
    vault: Vault, caller: Caller, sieve: Sieve, audience: Audience | Literal["all"]
) -> tuple[list[int], dict[str, dict[str, int]]]:
    """Gives the memories that pass, newest first, with those of every agent in sight; and counts by three labels.

    The count of a kind or an audience is the length of the list that choosing it, in place of the present one, gives.
    """
    labels = {"scope": get_args(Scope), **sieve.labels}
    with memory_table(vault) as table:
        is_of_kind = replace(sieve, labels=labels).passing(vault, caller)
        any_kind = replace(sieve, labels={name: values for name, values in labels.items() if name != "kind"})
        cards = [table.cards[note] for note in any_kind.newest(vault, caller)]
    audiences = [audience_of(card) for card in cards]
    of_audience = [card for card, own in zip(cards, audiences, strict=True) if audience in ("all", own)]
    chosen = [card for card in of_audience if is_of_kind[card.entry.id]]
    counts: dict[str, Counter[str]] = {
        "kind": Counter(card.label("kind") for card in of_audience),
        "audience": Counter(own for card, own in zip(cards, audiences, strict=True) if is_of_kind[card.entry.id]),
        PROJECT: Counter(name for card in chosen if card.project for name in card.labels[PROJECT]),
    }
    ordered = {label: dict(sorted(one.items(), key=lambda pair: (-pair[1], pair[0]))) for label, one in counts.items()}
    return [card.entry.id for card in chosen], ordered
