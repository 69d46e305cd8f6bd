"""The unit that is embedded, scored and quoted."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Passage:
    text: str
    """A slice of the note, as written."""
    line: int
    """The line of the file on which it starts."""
    heading: str
    """The heading in force where it starts, if it does not start with one."""
    headings: tuple[tuple[int, int, str], ...] = ()
    """The start, end and plain text of each heading in it."""
    muted: tuple[tuple[int, int], ...] = ()
    """The spans that a reader does not see: comments, tags of HTML, link destinations."""

    @property
    def visible(self) -> str:
        """The text with NUL over each muted character, so that offsets still hold."""
        pieces, at = [], 0
        for start, end in self.muted:
            pieces += [self.text[at:start], "\0" * (end - start)]
            at = end
        return "".join(pieces) + self.text[at:]

    @property
    def prose(self) -> str:
        """What a reader sees, on one line."""
        return " ".join(self.visible.replace("\0", "").split())

    def heading_at(self, offset: int) -> str:
        return next((text for start, _, text in reversed(self.headings) if start <= offset), self.heading)
