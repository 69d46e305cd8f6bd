"""A large vault's Chroma store holds shorter vectors, and finds the same notes."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest

from vault_memory.index.condensing import principal_axes
from vault_memory.vault.indexing.vectors.embeddings import Embedded, Embeddings, sample_to_fit


def vectors_of(count, decay, seed=1):
    """Each direction has so much of the spread of the one before."""
    rows = np.random.default_rng(seed).standard_normal((count, 64)) * decay ** np.arange(64)
    return (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize(("decay", "kept"), [(0.8, 32), (0.985, 48), (1, 64)])
def test_a_model_that_needs_its_directions_keeps_them(decay, kept):
    assert principal_axes(vectors_of(3000, decay)).shape == (64, kept)


def test_a_condensed_store_finds_the_nearest_notes_in_order_also_once_reopened(tmp_path):
    vectors, queries = vectors_of(2000, 0.96).reshape(500, 4, 64), vectors_of(20, 0.96, seed=2)
    notes = {note: Embedded(1, [], own) for note, own in enumerate(vectors)}
    with closing(Embeddings(tmp_path, "model", None)) as store:
        store.mirror({0: notes[0]})
        assert store.axes_of([0]) is None
        store.condense(principal_axes(vectors.reshape(-1, 64)))
        assert (store.stamps, store.index.count()) == ({}, 0)
        store.mirror(notes)
        assert store.axes_of(list(notes)).shape == (64, 32)
    with closing(Embeddings(tmp_path, "model", None)) as store:
        assert (store.index.is_condensed, len(store.stamps)) == (True, 500)
        for query in queries:
            exact = np.argsort(-(vectors @ query).max(axis=1))[:10].tolist()
            assert store.nearest(query, 80, np.ones(500, bool))[0][:10] == exact
    next(tmp_path.rglob("axes.npy")).write_bytes(b"damaged")
    with closing(Embeddings(tmp_path, "model", None)) as store:
        assert (store.index.is_condensed, store.stamps) == (False, {})


def test_a_vault_whose_notes_have_one_passage_each_can_be_condensed(tmp_path):
    sample = sample_to_fit(list(range(100_000)))
    with closing(Embeddings(tmp_path, "model", None)) as store:
        vectors = vectors_of(len(sample), 0.96)[:, None]
        store.mirror({note: Embedded(1, [], own) for note, own in zip(sample, vectors, strict=True)})
        assert store.axes_of(sample).shape == (64, 32)


def test_notes_written_from_two_threads_are_all_there_when_the_store_is_opened_again(tmp_path):
    long, short = vectors_of(1500, 0.96), vectors_of(60, 0.96, seed=2)
    with closing(Embeddings(tmp_path, "model", None)) as store, ThreadPoolExecutor(1) as pool:
        writing = pool.submit(store.mirror, {0: Embedded(1, [], long)})
        for note, own in enumerate(short[:, None]):
            store.mirror({note % 30: Embedded(2, [], own)} if note % 30 else {})
        store.mirror({0: Embedded(1, [], long[:1000])})
        writing.result()
        held = sum(map(len, store.of_notes(range(30)).values()))
        assert store.index.count() == held
    with closing(Embeddings(tmp_path, "model", None)) as store:
        assert (len(store.stamps), store.index.count()) == (30, held)
