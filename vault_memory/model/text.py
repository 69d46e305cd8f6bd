"""How names and lines compare."""

import re
import unicodedata

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def caseless(text: str) -> str:
    """The form in which names, tags and headings compare when case does not matter."""
    return nfc(text.casefold())


def lines_of(text: str) -> list[str]:
    """Lines with their endings, as an editor counts them: `str.splitlines` also breaks at form feeds and U+2028."""
    return _LINE.findall(text)
