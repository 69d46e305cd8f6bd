"""Making text from a transcript fit to keep: plain, without secrets, and of bounded size, in that order."""

import hashlib
import re

from vault_memory.memory.redaction import redaction_warning
from vault_memory.notes.endings import with_newline
from vault_memory.notes.secrets import redact

_ROUGH = 16_000
_ESCAPES = re.compile(r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\))")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def plain(text: str) -> str:
    """Returns the text without a terminal's colours, and with LF endings."""
    return _ESCAPES.sub("", text).replace("\r\n", "\n").replace("\r", "\n")


def roughly(text: str) -> str:
    """Cuts a text to far more than will be kept. It ends between words, since half a secret would not be recognised."""
    if len(text) <= _ROUGH:
        return text
    return text[: max(text.rfind("\n", 0, _ROUGH), text.rfind(" ", 0, _ROUGH), 0)] + " …"


class Scrubber:
    def __init__(self) -> None:
        self.kinds: dict[str, None] = {}
        """The kinds of the secrets that have been taken out so far."""

    def whole(self, text: str) -> str:
        text, kinds = redact(_UNPRINTABLE.sub("\ufffd", plain(text)))
        self.kinds |= dict.fromkeys(kinds)
        return text

    def text(self, text: str, most: int) -> str:
        return cut(self.whole(roughly(text)).strip(), most)

    def line(self, text: str, most: int) -> str:
        return cut(" ".join(self.whole(roughly(text)).split()), most)

    @property
    def warnings(self) -> list[str]:
        return redaction_warning(self.kinds)


def cut(text: str, most: int) -> str:
    """Cuts a text to at most so many characters, between words where that costs little."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most * 3 // 4, most)
    return text[: space if space > 0 else most - 1].rstrip() + "…"


def digest(value: object) -> str:
    """Returns a short hash that shows whether a person has edited a value. Line endings and outer space are no edit."""
    return hashlib.sha256(with_newline(str(value)).strip().encode()).hexdigest()[:8]
