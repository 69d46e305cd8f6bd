"""Arranging a result's rows for its layout: in groups, as a tree of tasks, or on a calendar."""

import calendar
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from itertools import islice
from typing import Any, NamedTuple

from vault_memory.server.pages.visit import Wire

_RATIOS = (0.25, 0.5, 0.65, 0.8, 1, 1.25, 1.5, 2, 2.5)
_CARD_SIZES = (100, 150, 200, 250, 300, 400, 600)


def sections(result: Wire) -> list[tuple[Wire | None, list[Wire]]]:
    """Returns each group with its rows, or all rows under no group."""
    rows = iter(result["rows"])
    return [(group, list(islice(rows, group["shown"]))) for group in result["groups"]] or [(None, result["rows"])]


def task_tree(rows: list[Wire]) -> list[Wire]:
    """Returns the rows as list items. A task that is drawn among another's children is not drawn again."""
    tasks = []
    for row in rows:
        _, text, status, children, visual = row["cells"]
        items = [one for one in children if _is_item(one, row["file"])] if isinstance(children, list) else []
        place = {"path": row["file"], "line": row.get("line")}
        tasks.append({**place, "text": _text(visual) or _text(text), "status": _text(status), "children": items})
    nested = {(item["path"], item["line"]) for task in tasks for item in _descendants(task)}
    return [task for task in tasks if (task["path"], task["line"]) not in nested]


def _is_item(cell: Any, file: str) -> bool:
    """Says whether a cell is a list item of this file. `FLATTEN` can put anything under the name of a task's field."""
    return isinstance(cell, dict) and cell["kind"] == "item" and cell["path"] == file


def _text(cell: Any) -> str:
    return cell.get("text", "") if isinstance(cell, dict) else ""


def _descendants(item: Wire) -> Iterator[Wire]:
    for child in item["children"]:
        yield child
        yield from _descendants(child)


class Month(NamedTuple):
    """A calendar's page. `earlier` and `later` are the nearest months that have notes, such as `2031-05`."""

    first: date
    weeks: list[list[tuple[int, list[Wire]]]]
    """Each day's number, which is 0 outside the month, and its rows."""
    earlier: str | None
    later: str | None


def month_of(rows: list[Wire], wanted: str, today: date) -> Month:
    """Lays out the wanted month if it has notes, or else the last one up to today that has, or else the first."""
    by_day: dict[str, list[Wire]] = {}
    for row in rows:
        if isinstance(cell := row["cells"][-1], dict) and "day" in cell:
            by_day.setdefault(cell["day"], []).append(row)
    present = today.isoformat()[:7]
    months = sorted({day[:7] for day in by_day}) or [present]
    shown = wanted if wanted in months else max((one for one in months if one <= present), default=months[0])
    first, place = date.fromisoformat(f"{shown}-01"), months.index(shown)
    weeks = calendar.Calendar().monthdayscalendar(first.year, first.month)
    days = [[(day, by_day.get(f"{shown}-{day:02}", [])) for day in week] for week in weeks]
    return Month(first, days, months[place - 1] if place else None, next(iter(months[place + 1 :]), None))


def card_shape(options: dict[str, str]) -> dict[str, str]:
    """Returns the cards' settings as data attributes. A page can have no style of its own, so sizes go by steps."""
    return {
        "data-size": _nearest(options.get("cardSize", ""), _CARD_SIZES, 200),
        "data-ratio": _nearest(options.get("imageAspectRatio", ""), _RATIOS, 1),
        "data-fit": "contain" if options.get("imageFit") == "contain" else "cover",
    }


def _nearest(text: str, steps: tuple[float, ...], usual: float) -> str:
    with suppress(ValueError):
        wanted = float(text)
        return str(min(steps, key=lambda step: abs(step - wanted)))
    return str(usual)
