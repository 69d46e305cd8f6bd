"""The Chroma index of passage vectors. It holds ids and vectors only, since any `where` costs 50 ms or more."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np

from vault_memory.index.embedder import Vectors

CONFIGURATION: Any = {"hnsw": {"space": "ip", "max_neighbors": 24}}
_BATCH = 64
"""Chroma holds the interpreter's lock through a write, so a large one would stall every request."""
_HEADER_BYTES = 100
"""Chroma reads a shorter header of its graph without complaint, and then crashes the process."""


class Proposal(NamedTuple):
    """The notes that a Chroma server finds near a vector."""

    nearest: list[int]
    """Nearest first."""
    is_all: bool
    """The server has no others."""
    unsent: list[int]
    """The notes whose latest vectors it may not have had."""


class VectorIndex:
    """For one process only: a second damages the files."""

    def __init__(self, folder: Path, *, fresh: bool) -> None:
        import chromadb

        existing = [] if fresh or not folder.is_dir() else list(folder.iterdir())
        if len(existing) != 1 or any(file.stat().st_size < _HEADER_BYTES for file in folder.rglob("header.bin")):
            # Chroma shares one engine among all clients of a path, so a new store gets a new path.
            shutil.rmtree(folder, ignore_errors=True)
            existing = [folder / token_hex(4)]
        settings = chromadb.config.Settings(_env_file=None, anonymized_telemetry=False)
        self._client: Any = chromadb.PersistentClient(existing[0], settings)
        self._passages: Any = self._client.get_or_create_collection(
            "passages", embedding_function=None, configuration=CONFIGURATION
        )

    def count(self) -> int:
        return int(self._passages.count())

    def replace(self, notes: Mapping[int, Vectors], previous: Mapping[int, Vectors]) -> None:
        """Gives each note these vectors, one for each passage. Ids are reused, which keeps the files from growing."""
        surplus: list[str] = []
        changed: dict[str, Vectors] = {}
        for note, vectors in notes.items():
            held = previous.get(note, vectors[:0])
            surplus += (f"{note}:{at}" for at in range(len(vectors), len(held)))
            for at, vector in enumerate(vectors):
                if at >= len(held) or not np.array_equal(vector, held[at]):
                    changed[f"{note}:{at}"] = vector
        for start in range(0, len(surplus), _BATCH):
            self._passages.delete(ids=surplus[start : start + _BATCH])
        ids = list(changed)
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            self._passages.upsert(ids=batch, embeddings=np.stack([changed[name] for name in batch]))

    def nearest(self, vector: Vectors, passages: int) -> list[int]:
        """The note that owns each of the nearest passages, nearest first."""
        (ids,) = self._passages.query(query_embeddings=vector[None], n_results=passages, include=[])["ids"]
        return [int(name.partition(":")[0]) for name in ids]

    def holds(self, notes: Mapping[int, Vectors]) -> bool:
        """Whether these vectors come back intact. A damaged store can count right and still have lost them."""
        wanted = {f"{note}:0": vectors[0] for note, vectors in notes.items() if len(vectors)}
        if not wanted:
            return True
        found = self._passages.get(ids=list(wanted), include=["embeddings"])
        pairs = zip(found["ids"], found["embeddings"], strict=True)
        if len(found["ids"]) != len(wanted) or not all(
            np.allclose(wanted[name], row, atol=1e-2) for name, row in pairs
        ):
            return False
        # A damaged graph can crash a search, and had better do so now, while the store is known to be in doubt.
        return bool(self.nearest(next(iter(wanted.values())), len(wanted)))

    def close(self) -> None:
        self._client.close()
