"""Shorter vectors for a large vault's graph: only the directions in which its passages differ most."""

import numpy as np

from vault_memory.index.embedder import Vectors

LEAST_PASSAGES = 100_000
"""From here on, whole vectors would be most of the owner's memory."""
_LEAST_SHARE, _KEPT_VARIANCE = 0.4, 0.89
_LANE = 16
"""Chroma compares vectors fastest if their length is a multiple of this."""


def principal_axes(sample: Vectors) -> Vectors:
    """A column for each direction that is kept. A model that spreads its vectors more evenly gets more of them."""
    rows = sample.astype(np.float64)
    variances, axes = np.linalg.eigh(rows.T @ rows)
    # The first is mostly what all texts share, which tells none from another.
    telling = variances[::-1][1:].cumsum()
    needed = max(int(telling.searchsorted(_KEPT_VARIANCE * telling[-1])) + 2, _LEAST_SHARE * len(axes))
    return np.ascontiguousarray(axes[:, ::-1][:, : _LANE * int(np.ceil(needed / _LANE))], np.float32)


def condensed(vectors: Vectors, axes: Vectors) -> Vectors:
    """They have unit length again, or a passage that lies off the axes would be near to nothing."""
    # Unlike `@`, this starts no threads, which would spin for longer than so small a product takes.
    short = np.einsum("nd,dk->nk", vectors, axes)
    scaled: Vectors = short / np.maximum(np.linalg.norm(short, axis=1, keepdims=True), 1e-12)
    return scaled
