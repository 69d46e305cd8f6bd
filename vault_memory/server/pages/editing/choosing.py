"""Choosing between two texts passage by passage, as the editor and the page of a conflict copy both do."""

from collections.abc import Mapping

from vault_memory.model.text import lines_of
from vault_memory.notes.document import newline_of, parse_document
from vault_memory.server.pages.diffs import Stretch, side_by_side
from vault_memory.vault.disk.files import digest_of

_CHOICES = ("original", "copy", "both")
"""What a passage can keep: the first text's lines, the second's, or one after the other."""


class Chooser:
    """The passages in which two texts differ. A form has a choice for each, named `part0`, `part1` and so on."""

    def __init__(self, first: str, second: str, *, is_note: bool = True) -> None:
        self.stretches, self._newline = side_by_side(first, second), newline_of(first)
        self._body_line = len(lines_of(parse_document(first).head)) + 1 if is_note else None
        self.differing = [stretch for stretch in self.stretches if stretch.second is not None]

    @property
    def fingerprint(self) -> str:
        """A digest of the differing passages, which stays the same whatever changes around them."""
        texts = [[row.text for row in side or ()] for one in self.differing for side in (one.first, one.second)]
        return digest_of(repr(texts).encode()).hex()[:16]

    def may_keep_both(self, stretch: Stretch) -> bool:
        """Says whether "both" is offered. In a header, a base or a canvas, two values for one name break the file."""
        return bool(stretch.first and stretch.second and self._body_line and self._body_line <= _line_of(stretch))

    def chosen(self, form: Mapping[str, str]) -> str | None:
        """Returns the text that the form's choices make, or None if a choice is missing."""
        choices = [form.get(f"part{number}") for number in range(len(self.differing))]
        if not all(choice in _CHOICES for choice in choices):
            return None
        lines, waiting = list[str](), iter(choices)
        for stretch in self.stretches:
            choice = "original" if stretch.second is None else next(waiting)
            lines += [row.text for row in stretch.first if choice != "copy"]
            lines += [row.text for row in stretch.second or () if choice != "original"]
        ended = [line if line.endswith(("\n", "\r")) else line + self._newline for line in lines[:-1]]
        return "".join(ended + lines[-1:])


def _line_of(stretch: Stretch) -> int:
    return stretch.first[0].line or 0
