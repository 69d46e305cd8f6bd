"""Reading a JSON list of any length, one item at a time.

Python's own decoder does the parsing, since exports hold halves of surrogate pairs, which streaming parsers refuse.
"""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from vault_memory.errors import InvalidArgument, TooLarge
from vault_memory.model.limits import IMPORT_BYTES

OPENING = re.compile(r'\s*(?:\{\s*"conversations"\s*:\s*)?\[')
_BETWEEN = re.compile(r"[\s,]*")
_CHUNK = 2**20


def json_items(stream: IO[str]) -> Iterator[Any]:
    """The objects of a list, or the one object that stands in place of a list."""
    decoder, text, count = json.JSONDecoder(strict=False), stream.read(_CHUNK), 0
    at = opening.end() if (opening := OPENING.match(text)) else 0
    while True:
        at = gap.end() if (gap := _BETWEEN.match(text, at)) else at
        if text.startswith("]", at) or (count and not opening):
            return
        try:
            item, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            if len(text) - at > IMPORT_BYTES:
                raise TooLarge(f"Item {count + 1:,} in it is damaged, or over {IMPORT_BYTES // 2**20} MB.") from None
            if not (more := stream.read(max(_CHUNK, len(text) - at))):
                raise InvalidArgument(f"It is damaged or cut short at item {count + 1:,}. Export again.") from None
            text, at = text[at:] + more, 0
        else:
            count += 1
            yield item
