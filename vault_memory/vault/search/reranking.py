"""Reordering the best hits with a cross-encoder, which is slow but reads the question and the passage together."""

import math
from dataclasses import replace

from vault_memory.errors import Unavailable
from vault_memory.index.cross_encoder import CrossEncoder
from vault_memory.index.query import parse_query
from vault_memory.index.ranking import EXACT_NAME
from vault_memory.vault.indexing.vectors.meaning import embedded_texts
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.search.hits import Hit
from vault_memory.vault.search.search import Found, Search, search

RERANKED = 10
_WORTH = 0.01
"""What each point of the cross-encoder's adds to a hit's score. Alone it ranks worse than the search does."""


def reranked_search(vault: ReadableVault, request: Search, encoder: CrossEncoder) -> Found:
    """The same hits are reordered whatever the page, so that the pages fit together."""
    end = request.offset + request.limit
    found = search(vault, replace(request, offset=0, limit=max(end, RERANKED)))
    question = " ".join(text.text for text in parse_query(found.suggestion or request.query).wanted)
    best, rest = found.hits[:RERANKED], found.hits[RERANKED:]
    try:
        if question and len(best) > 1:
            best = _in_new_order(best, encoder.scores(question, [_text_of(vault, found, hit) for hit in best]), found)
    except Unavailable as error:
        found.warnings.append(f"{error.message.removesuffix('.')}. These results were not reranked.")
    return replace(found, hits=[*best, *rest][request.offset : end])


def _text_of(vault: ReadableVault, found: Found, hit: Hit) -> str:
    number = found.ranking.passages.get(hit.entry.id, 0)
    passages = filter(None, (vault.catalog.passage(hit.entry.id, at) for at in (number, number + 1)))
    return " ".join(embedded_texts(hit.entry, list(passages)))


def _in_new_order(hits: list[Hit], verdicts: list[float], found: Found) -> list[Hit]:
    """The scores stay in their places. A note that the query names stays first."""
    named = found.ranking.signals.get(EXACT_NAME)

    def worth(at: int) -> float:
        is_named = named is not None and named[hits[at].entry.id]
        return math.inf if is_named else hits[at].score + _WORTH * verdicts[at]

    order = sorted(range(len(hits)), key=lambda at: -worth(at))
    return [replace(hits[at], score=place.score) for at, place in zip(order, hits, strict=True)]
