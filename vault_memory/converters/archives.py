"""Telling a zip that is safe to read from one that was made to exhaust its reader, or to write outside a folder."""

import re
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from vault_memory.errors import InvalidArgument, TooLarge

MOST_FILES = 200_000
_MOST_BYTES = 50 * 2**30
_MOST_EXPANSION = 250
"""Text shrinks to about a tenth, and a bomb to a thousandth."""
_HARMLESS_BYTES = 50 * 2**20
_CLIMBS_OUT = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|$)")
_ENCRYPTED = 1


def open_zip(stream: IO[bytes], packed_to: int | None = None) -> ZipFile:
    """Reads only the zip's list of files. No file is ever unpacked past the size that the list gives it.

    For a zip in another, `packed_to` is the room that it takes there.
    """
    size, harmless = (stream.seek(0, 2), _HARMLESS_BYTES) if packed_to is None else (packed_to, 0)
    try:
        archive = ZipFile(stream)
    except (BadZipFile, NotImplementedError, ValueError):
        raise InvalidArgument("It is damaged, incomplete or has a password. Download or save it again.") from None
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)
    if len(entries) > MOST_FILES:
        raise TooLarge(f"It holds over {MOST_FILES:,} files. Unpack it, and import a part at a time.")
    if unpacked > min(_MOST_BYTES, max(harmless, _MOST_EXPANSION * size)):
        raise TooLarge(f"It would unpack to {unpacked // 2**20:,} MB, like a zip bomb. If you trust it, unpack it.")
    for entry in entries:
        if _CLIMBS_OUT.search(entry.filename):
            raise InvalidArgument(f"It holds a path that leads out of it, {entry.filename[:200]!a}. Do not trust it.")
        # The other methods unpack any amount in one step.
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InvalidArgument("It has a password, or an unusual compression. Unpack it first.")
    return archive
