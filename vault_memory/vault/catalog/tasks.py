"""The catalog's tasks, in the order in which they are listed."""

import json
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from vault_memory.index.postings import Ints
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.task_records import TaskRecord

_IN_ORDER = """
SELECT tasks.rowid, note, unicode(status), coalesce(CAST(replace(due, '-', '') AS INT), 0)
FROM tasks JOIN files ON id = note
ORDER BY due NULLS LAST, urgency, coalesce(scheduled, start) NULLS LAST, path_order, file, line
"""
_CHOSEN = "FROM (SELECT key, value FROM json_each(?)) JOIN tasks ON tasks.rowid = value ORDER BY key"


class TaskTable(NamedTuple):
    """One position for each task: by due date, then priority, then when it is planned, then path and line."""

    rows: Ints
    """What `task_records` takes."""
    notes: Ints
    statuses: Ints
    """The code point of the character in its box."""
    due: Ints
    """Each task's due date as the number YYYYMMDD, or zero."""


def day_number(day: date) -> int:
    """A day as `TaskTable.due` has it."""
    return 10_000 * day.year + 100 * day.month + day.day


def task_table(catalog: Catalog) -> TaskTable:
    """Gives the table of all tasks. It holds until the catalog changes, so the caller holds the view lock."""
    return catalog.remembered(
        TaskTable, lambda: TaskTable(*np.array(catalog.database.rows(_IN_ORDER), np.int64).reshape(-1, 4).T)
    )


def task_records(catalog: Catalog, rows: Sequence[int]) -> list[TaskRecord]:
    """Gives the tasks in these rows, in the order given."""
    found = catalog.database.rows(f"SELECT {', '.join(TaskRecord._fields)} {_CHOSEN}", json.dumps(rows))
    return [TaskRecord(*row) for row in found]


def task_texts(catalog: Catalog, rows: Sequence[int]) -> list[str]:
    """Gives the texts of the tasks in these rows, in the order given."""
    return catalog.database.column(f"SELECT text {_CHOSEN}", json.dumps(rows))


def tasks_without(catalog: Catalog, text: str) -> list[int]:
    """The rows of the tasks that do not hold this text, in just this case."""
    sql = "SELECT rowid FROM tasks WHERE NOT instr(text, ?)"
    return catalog.remembered((sql, text), lambda: catalog.database.column(sql, text)) if text else []


def tagged_tasks(catalog: Catalog) -> list[tuple[int, str]]:
    """The row and the tags of each task that has some of its own."""
    sql = "SELECT rowid, tags FROM tasks WHERE tags != ''"
    return catalog.remembered(sql, lambda: catalog.database.rows(sql))
