"""The Chroma index of passage vectors. It holds ids and vectors only, since any `where` costs 50 ms or more.

It calls Chroma's core directly: the Python package around that takes over a second and 25 MB to import.
"""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np

from vault_memory.index.condensing import condensed
from vault_memory.index.embedder import Vectors

CONFIGURATION: Any = {"hnsw": {"space": "ip", "max_neighbors": 24}}
_BATCH = 64
"""Chroma holds the interpreter's lock through a write, so a large one would stall every request."""
_HEADER_BYTES = 100
"""Chroma reads a shorter header of its graph without complaint, and then crashes the process."""
_AXES = "axes.npy"
_PLACE = ("default_tenant", "default_database")
_OPEN_GRAPHS = 1000
"""Chroma divides this room among many shards, and would unload a graph whose shard has none."""


class Proposal(NamedTuple):
    """The notes that a Chroma server finds near a vector."""

    nearest: list[int]
    """The notes, nearest first."""
    is_all: bool
    """Whether the server has no other notes."""
    unsent: list[int]
    """The notes whose latest vectors it may not have had."""


class VectorIndex:
    """For one process only: a second damages the files."""

    def __init__(self, folder: Path, *, fresh: bool, axes: Vectors | None = None) -> None:
        """A fresh store with `axes` holds its vectors condensed to them."""
        import chromadb_rust_bindings as chroma

        existing = [] if fresh or not folder.is_dir() else list(folder.iterdir())
        if len(existing) != 1 or any(file.stat().st_size < _HEADER_BYTES for file in folder.rglob("header.bin")):
            # Files that are still open cannot be replaced everywhere, so a new store gets a new path.
            shutil.rmtree(folder, ignore_errors=True)
            (existing := [folder / token_hex(4)])[0].mkdir(parents=True)
            if axes is not None:
                np.save(existing[0] / _AXES, axes)
        (home,) = existing
        self._axes: Vectors | None = np.load(home / _AXES) if (home / _AXES).exists() else None
        database = chroma.SqliteDBConfig(
            url=str(home / "chroma.sqlite3"),
            hash_type=chroma.MigrationHash.MD5,
            migration_mode=chroma.MigrationMode.Apply,
        )
        self._core: Any = chroma.Bindings(
            allow_reset=False, sqlite_db_config=database, persist_path=str(home), hnsw_cache_size=_OPEN_GRAPHS
        )
        self._id = str(
            self._core.create_collection("passages", json.dumps(CONFIGURATION), None, None, True, *_PLACE).id
        )

    @property
    def is_condensed(self) -> bool:
        """Whether the store holds condensed vectors, whose order of nearness is only roughly right."""
        return self._axes is not None

    def _as_held(self, vectors: Vectors) -> Vectors:
        return vectors if self._axes is None else condensed(vectors, self._axes)

    def count(self) -> int:
        return int(self._core.count(self._id, *_PLACE))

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
            self._core.delete(self._id, surplus[start : start + _BATCH], None, None, None, *_PLACE)
        ids = list(changed)
        for start in range(0, len(ids), _BATCH):
            batch = ids[start : start + _BATCH]
            rows = self._as_held(np.stack([changed[name] for name in batch]))
            self._core.upsert(self._id, batch, list(rows), None, None, None, *_PLACE)

    def nearest(self, vector: Vectors, passages: int) -> list[int]:
        """The note that owns each of the nearest passages, nearest first."""
        asked = list(self._as_held(vector[None].astype(np.float32)))
        (ids,) = self._core.query(self._id, None, asked, passages, None, None, [], *_PLACE).ids
        return [int(name.partition(":")[0]) for name in ids]

    def holds(self, notes: Mapping[int, Vectors]) -> bool:
        """Whether these vectors come back intact. A damaged store can count right and still have lost them."""
        wanted = {f"{note}:0": vectors[0] for note, vectors in notes.items() if len(vectors)}
        if not wanted:
            return True
        found = self._core.get(self._id, list(wanted), None, None, 0, None, ["embeddings"], *_PLACE)
        if len(found.ids) != len(wanted):
            return False
        if not np.allclose(self._as_held(np.stack([wanted[name] for name in found.ids])), found.embeddings, atol=1e-2):
            return False
        # A damaged graph can crash a search, and had better do so now, while the store is known to be in doubt.
        return bool(self.nearest(next(iter(wanted.values())), len(wanted)))

    def close(self) -> None:
        self._core = None
