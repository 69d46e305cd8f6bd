"""Line endings: new text takes the note's, and lines that stay keep their own."""

from vault_memory.model.text import lines_of
from vault_memory.notes.alignment import matching_blocks


def with_newline(text: str, newline: str = "\n") -> str:
    """`text` with every line ending made `newline`."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", newline)


def on_fresh_line(text: str, newline: str) -> str:
    """`text`, ready for another line to follow it."""
    return text if not text or text.endswith(("\n", "\r")) else text + newline


def keep_endings(old: str, new: str, newline: str) -> str:
    """`new`, where lines that `old` also has end as they did there and the others end in `newline`."""
    new = with_newline(new, newline)
    if with_newline(old, newline) == old:
        return new
    before, after = lines_of(old), lines_of(new)
    for i, j, size in matching_blocks([with_newline(line, newline) for line in before], after):
        after[j : j + size] = before[i : i + size]
    mixed = "".join(after)
    # A lone CR that lands before an empty LF line would fuse with it.
    return mixed if with_newline(mixed, newline) == new else new
