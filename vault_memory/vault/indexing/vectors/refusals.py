"""Telling a passage that an embedding endpoint will not take from an endpoint that takes nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from vault_memory.index.embedder import PROBE, Embedder, Vectors
from vault_memory.llm.endpoint import Refused


class Refusal(NamedTuple):
    """A note of which the endpoint refused a passage."""

    stamp: int
    reason: str


def embed_each(embedder: Embedder, texts: Sequence[str]) -> Sequence[Vectors | str]:
    """Each text's vector, or the endpoint's reason for refusing it. Raises `Unavailable` if no text is at fault.

    A text counts as refused once it has failed twice, each time with the endpoint taking another right after.
    """
    try:
        return list(embedder.passages(texts))
    except Refused:
        embedder.passages([PROBE])
    return [_embed_alone(embedder, text) for text in texts]


def _embed_alone(embedder: Embedder, text: str) -> Vectors | str:
    try:
        vector: Vectors = embedder.passages([text])[0]
    except Refused as error:
        embedder.passages([PROBE])
        return error.reason
    return vector


def rows_for(digests: Sequence[bytes], vectors: Mapping[bytes, Vectors]) -> Vectors:
    """A row for each of a note's passages. A refused one repeats another's, and if all were refused there are none."""
    stand_in = next((vectors[digest] for digest in digests if digest in vectors), None)
    return np.array([] if stand_in is None else [vectors.get(digest, stand_in) for digest in digests], np.float32)
