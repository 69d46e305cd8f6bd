"""The memories that say the same as a text, or nearly, or that speak of the same thing."""

import numpy as np

from vault_memory.index.analysis import terms_of
from vault_memory.memory.memories.bearing import bearings
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import Memory, read_memories
from vault_memory.memory.memories.sieve import Sieve
from vault_memory.memory.projects import PROJECT, REPOSITORY, Workplace
from vault_memory.model.caller import Caller
from vault_memory.vault.catalog.memory_notes import TEXT, text_key, time_in
from vault_memory.vault.vault import Vault

SIMILAR = 0.85
_ALIKE, _OVERLAP = 0.4, 0.3
"""The similarity of two texts on one subject, and the share of its telling words that stands for as much."""
_MOST_TERMS, _MOST_COMPARED = 64, 16


def same_text(vault: Vault, text: str) -> list[Card]:
    """Returns the memories that have this text, whether or not they still hold."""
    with memory_table(vault) as table:
        notes = vault.catalog.numbers_having(TEXT, text_key(text))
        return sorted((table.cards[note] for note in notes if note in table.cards), key=lambda card: card.path)


def repeats_of(vault: Vault, memory: Memory) -> list[Memory]:
    """Returns the current memories of the same project that say just what this one does.

    `add` would have called them duplicates, had two clones or a branch not added them.
    """

    def statement(one: Memory) -> tuple[object, ...]:
        dates = (time_in(one.properties.get(name)) for name in ("valid_from", "valid_to", "event_time"))
        return one.title, one.card.label("scope"), one.card.is_shared, set(one.card.labels[PROJECT]), *dates

    with memory_table(vault) as table:
        cards = same_text(vault, memory.document.body) if memory.card.is_shared and memory.document.body.strip() else []
        cards = [card for card in cards if card != memory.card and table.state_of(card) == "current"]
    if repository := memory.card.label(REPOSITORY):
        cards = [card for card in cards if card.label(REPOSITORY) in ("", repository)]
    return [one for one in read_memories(vault, cards) if statement(one) == statement(memory)]


def near_text(vault: Vault, text: str, least: float, workplace: Workplace) -> list[tuple[Card, float]]:
    """The valid memories whose words have at least this Jaccard index with the text's, nearest first."""
    every = terms_of(text)
    if not (terms := set(every)):
        return []
    asked = sorted(terms)[:: -(-len(terms) // _MOST_TERMS)]
    with memory_table(vault) as table:
        shared = np.zeros(len(table.columns))
        for term in asked:
            shared[vault.keyword.postings(term).notes] += 1
        # A sample of the terms can only estimate the share.
        holding = table.valid() & table.holding_in(workplace)
        notes = np.flatnonzero(holding & (shared >= len(asked) * (least - 0.1 * (len(asked) < len(terms)))))
        likely = notes[np.lexsort((abs(vault.keyword.lengths[notes] - len(every)), -shared[notes]))][:_MOST_COMPARED]
        texts = {note: " ".join(p.text for p in vault.catalog.passages(note)) for note in likely.tolist()}
        cards = {note: table.cards[note] for note in texts}
    others = {note: set(terms_of(text)) for note, text in texts.items()}
    near = [(cards[note], len(terms & other) / len(terms | other)) for note, other in others.items()]
    return sorted((pair for pair in near if pair[1] >= least), key=lambda pair: (-pair[1], pair[0].path))


def on_the_same_subject(vault: Vault, caller: Caller, text: str, workplace: Workplace) -> list[tuple[Card, float]]:
    """The memories that say the same or the opposite in other words, each with its similarity, nearest first."""
    found = []
    for one in bearings(vault, caller, text, Sieve(workplace=workplace), []).memories:
        if one.similarity is None:
            found += [(one.card, one.shared)] * (one.shared >= _OVERLAP and one.words > 1)
        elif one.similarity + _OVERLAP * one.shared / 2 >= _ALIKE + one.chance / 10:
            found.append((one.card, min(one.similarity, 1)))
    return sorted(found, key=lambda pair: (-pair[1], pair[0].path))
