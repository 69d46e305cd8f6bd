"""Making file names of titles."""

import re

from vault_memory.model.paths import portable_name, windows_fault
from vault_memory.model.text import nfc

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u2028-\u202e\u2066-\u2069\ufeff]")
_BREAKS_A_LINK = re.compile(r"[][#^/]|%(?=%)")
_TITLE_BYTES, _NAME_BYTES = 120, 240
"""A title leaves room for folders within the 260 characters that Windows allows. A name leaves room for a number."""


def name_for_title(title: str) -> str:
    """A name without an extension that every system accepts, and that a link can hold."""
    words = " ".join(_BREAKS_A_LINK.sub(" ", _UNPRINTABLE.sub(" ", nfc(title[:1000]))).split())
    return portable_name(f"{_cut(words, _TITLE_BYTES)}.md").removesuffix(".md")


def name_for_file(name: str) -> str:
    """The name itself, unless some system refuses it."""
    name = _UNPRINTABLE.sub(" ", nfc(name))
    stem, dot, extension = name.rpartition(".")
    if len(name.encode()) > _NAME_BYTES:
        name = _cut(stem or name, _NAME_BYTES - 20) + _cut(dot + extension, 20) * bool(stem)
    return portable_name(name) if windows_fault(name) or name.startswith(".") else name


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
