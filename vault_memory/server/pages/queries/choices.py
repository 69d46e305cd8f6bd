"""What a reader has chosen to see of a result: a view, an order, a page. None of it is written to a file."""

import zlib
from dataclasses import asdict, dataclass, replace
from typing import Any
from urllib.parse import parse_qsl, urlencode

from flask import request

from vault_memory.notes.render.later import Later

_MOST = 2**30


@dataclass(frozen=True)
class Choices:
    """The reader's choices for one result. Each of its buttons sends all of them, in the field `show`."""

    of: str
    """A digest of the block. When a note is edited, another block may take this one's place on the page."""
    view: str = ""
    sort: int = 0
    """The column, from 1. It is negative for a descending order, and 0 for the query's own."""
    offset: int = 0
    month: str = ""

    @classmethod
    def asked(cls, block: Later) -> "Choices":
        digest = f"{zlib.crc32(f'{block.source}#{block.fragment}'.encode(errors='replace')):x}"
        given = dict(parse_qsl(request.values.get("show", "")))
        if given.get("of") != digest:
            return cls(digest)
        sort, offset = (_number(given.get(name, "")) for name in ("sort", "offset"))
        return cls(digest, given.get("view", ""), sort, max(0, offset), given.get("month", ""))

    def but(self, **changes: Any) -> str:
        """Returns the `show` of a button that makes these changes. Unless it turns the page, it leads to the first."""
        changed = replace(self, **{"offset": 0, **changes})
        return urlencode({name: value for name, value in asdict(changed).items() if value})

    def sorting_by(self, column: int) -> str:
        """Returns the `show` of a column's heading, which sorts upwards, then downwards, and then not at all."""
        return self.but(sort={column: -column, -column: 0}.get(self.sort, column))


def _number(text: str) -> int:
    try:
        return max(-_MOST, min(int(text), _MOST))
    except ValueError:
        return 0
