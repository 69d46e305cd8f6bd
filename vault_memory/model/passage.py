"""The unit that is embedded, scored and quoted."""

from dataclasses import dataclass
from itertools import chain

BELOW = " › "
"""The separator between a heading and a heading under it."""


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """A slice of the note, as written. In an Excalidraw drawing it lacks what the plugin wrote."""
    line: int
    """The line of the file on which it starts."""
    heading: str
    """The heading in force where it starts, if it does not start with one."""
    headings: tuple[tuple[int, int, str], ...] = ()
    """The start, end and plain text of each heading in it."""
    muted: tuple[tuple[int, int], ...] = ()
    """The spans that a reader does not see: comments, tags of HTML, link destinations."""
    outer: tuple[str, ...] = ()
    """The headings that lie above `heading`, on one line, and then those above each of `headings`."""

    @property
    def visible(self) -> str:
        """The text with one NUL in place of each muted span."""
        edges = [0, *chain.from_iterable(self.muted), len(self.text)]
        return "\0".join([self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)])

    @property
    def prose(self) -> str:
        """What a reader sees, on one line."""
        return " ".join(self.visible.replace("\0", "").split())

    def offset_of(self, visible_offset: int) -> int:
        """Where a character of `visible` stands in `text`."""
        offset = visible_offset
        for start, end in self.muted:
            if start >= offset:
                break
            offset += end - start - 1
        return offset

    def headings_at(self, offset: int) -> str:
        """Returns the heading in force at this offset, after the headings that it lies under."""
        outer = self.outer[sum(start <= offset for start, _, _ in self.headings)] if self.outer else ""
        return BELOW.join(filter(None, (outer, self.heading_at(offset))))

    def heading_at(self, offset: int) -> str:
        return next((text for start, _, text in reversed(self.headings) if start <= offset), self.heading)
