"""Of two memories on one subject the newer comes first, since it is likelier to be true still."""

import re
from collections.abc import Sequence
from itertools import combinations

from vault_memory.index.analysis import terms_of
from vault_memory.memory.inference.topics import telling_terms
from vault_memory.memory.memories.cards import Card
from vault_memory.vault.vault import Vault

_COMPARED = 8
_ALIKE, _SAME = 0.4, 0.75
"""The least similarity of two texts on one subject: `_ALIKE` if their sentences share a subject, else `_SAME`."""
_SUBJECT = re.compile(r"(.{1,100}?)\s(?:is|are|was|were|has|have|uses?|must|should|runs?|lives?)\s", re.IGNORECASE)


class _Text:
    def __init__(self, vault: Vault, card: Card) -> None:
        passage = vault.catalog.passage(card.entry.id, 0)
        text = passage.prose if passage else card.entry.title
        self.terms, before_verb = telling_terms(text), _SUBJECT.match(text)
        first_two = [term for term in terms_of(text) if term in self.terms][:2]
        self.subject = (before_verb and telling_terms(before_verb[1])) or set(first_two)


def lifted(vault: Vault, query: str, cards: Sequence[Card], scores: Sequence[float], branch: str) -> dict[int, float]:
    """Returns the scores that newer memories take from older ones, by place in `cards`, which come best first."""
    cards, asked, model = cards[:_COMPARED], telling_terms(query), vault.meaning.model
    pairs = [(a, b) for a, b in combinations(range(len(cards)), 2) if cards[b].start > cards[a].start]
    # What was learnt on the caller's own branch is not outdated by another's.
    pairs = [
        (a, b) for a, b in pairs if not (branch and cards[a].label("branch") == branch != cards[b].label("branch"))
    ]
    if not pairs:
        return {}
    with vault.view_lock:
        texts = [_Text(vault, card) for card in cards]
        vectors = model.store.recent([card.entry.id for card in cards]) if model else {}
    raised: dict[int, float] = {}
    for older, newer in pairs:
        old, new = texts[older], texts[newer]
        first, second = (vectors.get(cards[at].entry.id) for at in (older, newer))
        similarity = float(model.similarity(first.whole, second.whole)) if model and first and second else _ALIKE
        least = _ALIKE if old.subject and old.subject == new.subject else _SAME
        # The port of staging is not that of production, if the query says which it means.
        if similarity >= least and new.terms >= asked & old.subject:
            raised[newer] = max(raised.get(newer, 0), raised.get(older, scores[older]) + 1e-4)
    return raised
