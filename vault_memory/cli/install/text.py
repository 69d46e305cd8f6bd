"""What the formats share: lines, and the refusal to change a text."""

import re

NEWLINE = re.compile(r"\r\n|\n|\r")


class Unusable(Exception):
    """A text that cannot be changed safely. The reason quotes no value, since any may be a secret."""

    def __init__(self, reason: str, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason, self.line = reason, line


def line_at(text: str, position: int) -> int:
    return len(NEWLINE.findall(text, 0, position)) + 1


def newline_of(text: str) -> str:
    return found[0] if (found := NEWLINE.search(text)) else "\n"


def with_paragraph(text: str, paragraph: str) -> str:
    """Adds the paragraph at the end after an empty line, in the text's line endings."""
    gap = 2 - len(NEWLINE.findall(text, len(text.rstrip("\r\n")))) if text else 0
    return text + ("\n" * gap + f"{paragraph}\n").replace("\n", newline_of(text))


def without_paragraph(text: str, start: int, end: int) -> str:
    """Undoes `with_paragraph` for these whole lines, but for the line break that it gave to a last line without one."""
    head, tail = text[:start], text[end:]
    return (head if tail and not NEWLINE.match(tail) else re.sub(r"(?<=\n)\r?\n\Z", "", head)) + tail
