"""The memories that say the same as a text, or nearly."""

import numpy as np

from vault_memory.index.analysis import terms_of
from vault_memory.memory.memories.cards import Card
from vault_memory.memory.memories.memory_table import memory_table
from vault_memory.memory.memories.note import Memory, read_memories
from vault_memory.vault.catalog.memory_notes import TEXT, text_key, time_in
from vault_memory.vault.vault import Vault

SIMILAR = 0.85
_MOST_TERMS, _MOST_COMPARED = 64, 16


def same_text(vault: Vault, text: str) -> list[Card]:
    """Whether or not they still hold."""
    sql = "SELECT note FROM facets WHERE kind = ? AND value = ?"
    with memory_table(vault) as table:
        notes = vault.catalog.database.column(sql, TEXT, text_key(text))
        return sorted((table.cards[note] for note in notes if note in table.cards), key=lambda card: card.path)


def repeats_of(vault: Vault, memory: Memory) -> list[Memory]:
    """The memories that hold and that `add` would have called duplicates, had two clones or a branch not added them."""

    def statement(one: Memory) -> tuple[object, ...]:
        dates = (time_in(one.properties.get(name)) for name in ("valid_from", "valid_to", "event_time"))
        return one.title, one.card.label("scope"), one.card.is_shared, *dates

    with memory_table(vault) as table:
        cards = same_text(vault, memory.document.body) if memory.card.is_shared and memory.document.body.strip() else []
        cards = [card for card in cards if card != memory.card and table.state_of(card) == "current"]
    return [one for one in read_memories(vault, cards) if statement(one) == statement(memory)]


def near_text(vault: Vault, text: str, least: float) -> list[tuple[Card, float]]:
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
        notes = np.flatnonzero(table.valid() & (shared >= len(asked) * (least - 0.1 * (len(asked) < len(terms)))))
        likely = notes[np.lexsort((abs(vault.keyword.lengths[notes] - len(every)), -shared[notes]))][:_MOST_COMPARED]
        texts = {note: " ".join(p.text for p in vault.catalog.passages(note)) for note in likely.tolist()}
        cards = {note: table.cards[note] for note in texts}
    others = {note: set(terms_of(text)) for note, text in texts.items()}
    near = [(cards[note], len(terms & other) / len(terms | other)) for note, other in others.items()]
    return sorted((pair for pair in near if pair[1] >= least), key=lambda pair: (-pair[1], pair[0].path))
