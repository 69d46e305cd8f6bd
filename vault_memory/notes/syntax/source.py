"""The text that the parser sees, and the way back from it to the text as saved."""

import re
from bisect import bisect_left
from itertools import islice

from vault_memory.notes.syntax.effort import MOST_LINES

_CRLF = re.compile("\r\n")


class Source:
    """`text` has `\\n` for every line ending, U+FFFD for NUL and no byte-order mark.

    The way back is known for the lines that are parsed.
    """

    def __init__(self, saved: str) -> None:
        self._mark = int(saved.startswith("\ufeff"))
        text = saved[self._mark :].replace("\0", "\ufffd")
        self._shortened = [
            found.start() - count for count, found in enumerate(islice(_CRLF.finditer(text), MOST_LINES))
        ]
        self.text = text.replace("\r\n", "\n").replace("\r", "\n")

    def saved_offset(self, offset: int) -> int:
        return offset + self._mark + bisect_left(self._shortened, offset)

    def saved_span(self, start: int, end: int) -> tuple[int, int]:
        if not self._shortened:
            return start + self._mark, end + self._mark
        return self.saved_offset(start), self.saved_offset(end)
