"""A SQLite file with a format version, shared between threads."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from vault_memory.config.places import private_folder
from vault_memory.errors import Unavailable
from vault_memory.vault.store import database_files

log = logging.getLogger(__name__)

_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_REMEMBERED = 256
_ROWS_AT_ONCE = 100
_CHECKED_BYTES = 2**22
"""A file below this size that cannot be rebuilt is checked all through when it is opened."""


Format = str | Callable[["Database"], None]
"""The SQL, or the function, that leads to one version of a store from the one before."""


def is_damage(error: BaseException) -> bool:
    return isinstance(error, sqlite3.DatabaseError) and getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE


class Database:
    @staticmethod
    def precious(path: Path, formats: Sequence[Format]) -> "Database":
        """Opens a store that is synced at each commit, set aside if damaged, and refused if a newer release wrote it.

        A released one of `formats` never changes.
        """
        return Database(path, formats, len(formats), precious=True)

    @staticmethod
    def cache(path: Path, schema: str, version: int, lock: "threading.RLock | None" = None) -> "Database":
        """Opens a store that is thrown away if it is damaged or of another version."""
        return Database(path, [schema], version, precious=False, lock=lock)

    def __init__(
        self,
        path: Path,
        steps: Sequence[Format],
        version: int,
        *,
        precious: bool,
        lock: "threading.RLock | None" = None,
    ) -> None:
        self._path, self._steps, self._version, self._precious = path, steps, version, precious
        self.lock = lock or threading.RLock()
        try:
            self._connect()
            if precious and path.stat().st_size < _CHECKED_BYTES and not self.is_sound():
                log.warning("%s is damaged", path)
                self.start_afresh()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            log.warning("%s is damaged: %s", path, error)
            self.start_afresh()

    def _connect(self) -> None:
        private_folder(self._path.parent)
        if self._precious:
            database_files.prepare(self._path)
        self._connection = sqlite3.connect(self._path, check_same_thread=False, isolation_level=None)
        self._remembered: dict[object, list[Any]] = {}
        self._remembered_at = -1
        found = self.value("PRAGMA user_version")
        if found > self._version and self._precious:
            self.close()
            raise Unavailable(f"{self._path} was written by a newer vault-memory, and is untouched. Upgrade.")
        if found not in (0, self._version) and not self._precious:
            self.start_afresh()
            return
        self._connection.executescript(
            # Only this process opens the file, which spares each statement its file locks.
            "PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=WAL; PRAGMA secure_delete=ON;"
            f"PRAGMA synchronous={'FULL' if self._precious else 'NORMAL'};"
            # Without these, a sync on macOS stops at the drive's cache. Other systems ignore them.
            f"PRAGMA fullfsync={self._precious:d}; PRAGMA checkpoint_fullfsync=ON;"
        )
        if found != self._version:
            with self.transaction():
                for step in self._steps[max(found, 0) :]:
                    self.run_all(step) if isinstance(step, str) else step(self)
                self.run(f"PRAGMA user_version={self._version}")
        if self._precious:
            database_files.leave_witness(self._path)
        # Damage to the small tables that opening a vault reads must be met here, where it can be dealt with.
        for table in self.column("SELECT name FROM sqlite_master WHERE type = 'table'"):
            self.rows(f'SELECT * FROM "{table}" LIMIT 1')

    def start_afresh(self) -> None:
        with self.lock:
            self.close()
            database_files.discard(self._path, keep=self._precious)
            self._connect()

    def is_sound(self) -> bool:
        try:
            return bool(self.value("PRAGMA quick_check(1)") == "ok")
        except sqlite3.DatabaseError as error:
            return not is_damage(error)

    @property
    def set_aside(self) -> list[Path]:
        return database_files.set_aside_in(self._path.parent, self._path.name)

    @property
    def lost(self) -> list[Path]:
        """The files that say that an earlier file of this store was deleted."""
        return database_files.lost_in(self._path.parent, self._path.name)

    @property
    def is_deleted(self) -> bool:
        """Whether its file was deleted while it is open."""
        return not self._path.exists()

    def rows(self, sql: str, *values: Any) -> list[Any]:
        with self.lock:
            return self._connection.execute(sql, values).fetchall()

    def each_row(self, sql: str, *values: Any) -> Iterator[Any]:
        """As `rows`, for more than should be held at once. The caller holds the lock until it has taken the last."""
        return self._connection.execute(sql, values)

    def remembered_rows(self, sql: str, *values: Any) -> list[Any]:
        """As `rows`, but asked only once until something is written. One save asks the same at each of its stages."""
        with self.lock:
            if self._remembered_at != self._connection.total_changes or len(self._remembered) > _REMEMBERED:
                self._remembered, self._remembered_at = {}, self._connection.total_changes
            if (key := (sql, values)) not in self._remembered:
                self._remembered[key] = self._connection.execute(sql, values).fetchall()
            return self._remembered[key]

    def row(self, sql: str, *values: Any) -> Any:
        """The first row, or None."""
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: Any) -> Any:
        """The first value, or None."""
        return (self.row(sql, *values) or [None])[0]

    def column(self, sql: str, *values: Any) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def lines(self, columns: Sequence[str], source: str, *values: Any) -> list[list[str]]:
        """Gives whole columns, none with a line break or a null, as text. For many rows it is quicker than `rows`.

        SQLite gathers them in one step, during which other threads run.
        """
        joined = ", ".join(f"group_concat({column}, char(10))" for column in columns)
        return [[] if one is None else one.split("\n") for one in self.row(f"SELECT {joined} FROM {source}", *values)]

    def run(self, sql: str, *values: Any) -> int:
        """Returns the id of the last row inserted."""
        with self.lock:
            return self._connection.execute(sql, values).lastrowid or 0

    def run_all(self, statements: str) -> None:
        """As `executescript`, which would end the transaction."""
        for statement in statements.split(";"):
            self.run(statement)

    def run_each(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self.lock:
            self._connection.executemany(sql, rows)

    def insert(self, table: str, rows: Sequence[Sequence[Any]]) -> None:
        """Inserts many rows with each statement, since after each one it may have to wait for a busy thread."""
        one, grouped = f"(?{',?' * (len(rows[0]) - 1)})", len(rows) - len(rows) % _ROWS_AT_ONCE
        if grouped:
            groups = (list(chain(*rows[at : at + _ROWS_AT_ONCE])) for at in range(0, grouped, _ROWS_AT_ONCE))
            self.run_each(f"INSERT INTO {table} VALUES {','.join([one] * _ROWS_AT_ONCE)}", groups)
        self.run_each(f"INSERT INTO {table} VALUES {one}", rows[grouped:])

    def transaction(self) -> AbstractContextManager[object]:
        """Begins a transaction, or joins the one that this thread has begun."""
        with self.lock:
            # Only the thread that began a transaction can be here during it.
            return self.lock if self._connection.in_transaction else self._outermost()

    @contextmanager
    def _outermost(self) -> Iterator[None]:
        with self.lock:
            try:
                with self._connection:
                    self._connection.execute("BEGIN")
                    yield
            except BaseException:
                self._remembered_at = -1
                raise

    def copy_to(self, path: Path) -> None:
        """Writes a consistent copy of the database, in one file."""
        with self.lock, closing(sqlite3.connect(path)) as copy:
            self._connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")

    def scrub(self) -> None:
        """Empties the write-ahead log, which still holds deleted rows."""
        self.rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self.lock:
            self._connection.close()
