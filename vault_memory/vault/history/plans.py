"""The steps of change sets that are under way. They are stored first, so that the next start can finish them."""

from collections.abc import Iterable
from typing import NamedTuple

from vault_memory.vault.store.database import Database


class StoredStep(NamedTuple):
    number: int
    """Its place in the change set, from 0. A plan that still has a step 0 may not have begun."""
    description: str
    data: bytes | None


class Plans:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, steps: Iterable[tuple[str, bytes | None]]) -> int:
        """Stores each step's description and data, and gives the plan's number."""
        with self._database.transaction():
            plan = int(self._database.value("SELECT coalesce(max(plan), 0) + 1 FROM steps"))
            rows = ((plan, number, *step) for number, step in enumerate(steps))
            self._database.run_each("INSERT INTO steps VALUES (?,?,?,?)", rows)
        return plan

    def unfinished(self) -> list[int]:
        return self._database.column("SELECT DISTINCT plan FROM steps ORDER BY plan")

    def steps_left(self, plan: int) -> list[StoredStep]:
        rows = self._database.rows("SELECT number, step, data FROM steps WHERE plan = ? ORDER BY number", plan)
        return [StoredStep(*row) for row in rows]

    def finish(self, plan: int, numbers: Iterable[int]) -> None:
        """Takes finished steps off a plan. Step 0 becomes -1 if it stays, to show that the plan has begun."""
        if numbers := list(numbers):
            self._database.run("UPDATE steps SET number = -1 WHERE plan = ? AND number = 0", plan)
            self._database.run_each(
                "DELETE FROM steps WHERE plan = ? AND number = ?", ((plan, n or -1) for n in numbers)
            )

    def drop(self, plan: int) -> None:
        self._database.run("DELETE FROM steps WHERE plan = ?", plan)

    def drop_change(self, change: str) -> None:
        self._database.run("DELETE FROM steps WHERE json_extract(step, '$.writer.change') = ?", change)

    def drop_writes_to(self, path: str) -> None:
        self._database.run("DELETE FROM steps WHERE data NOT NULL AND json_extract(step, '$.path') = ?", path)

    def drop_all(self) -> None:
        self._database.run("DELETE FROM steps")
