"""Merging two people's versions of any file, where nobody is there to ask."""

import json
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from vault_memory.errors import Conflict, VaultError
from vault_memory.model.limits import FILE_BYTES
from vault_memory.model.paths import NotePath
from vault_memory.model.text import lines_of
from vault_memory.notes.document import newline_of, parse_document
from vault_memory.notes.links.relink import relink_alike
from vault_memory.notes.merge.sequences import Clash, merge_sequences
from vault_memory.notes.merge.three_way import merge_texts
from vault_memory.notes.properties.header import BOM, read_yaml
from vault_memory.notes.properties.yaml_reader import YamlProblem

_RULE_FILES = (".gitignore", ".gitattributes")
_LEAST_PAIRS, _REMNANT = 20, 0.1
"""Pairs of words in a body, and the share of them that a wholly new text may have by chance."""


class Merged(NamedTuple):
    kept: bytes
    copy: bytes | None = None
    """What a conflict copy must hold, if the sides disagree."""


def merge_files(path: str, base: bytes, first: bytes, second: bytes) -> Merged:
    """Where they disagree, `first` is kept and `second` is the copy. Of a note, both get all that did merge."""
    if second in (base, first):
        return Merged(first)
    if first == base:
        return Merged(second)
    sides = (base, first, second)
    with suppress(ValueError, VaultError, YamlProblem):
        if all(len(side) <= FILE_BYTES and b"\0" not in side for side in sides):
            texts = [side.decode() for side in sides]
            if path.rpartition("/")[2] in _RULE_FILES:
                return Merged(_merge_rules(*texts))
            return _merge_note(*texts) if NotePath(path).is_note else Merged(_merge_lines(path, *texts))
    return Merged(first, second)


def merge_relinked(path: str, before: bytes, after: bytes, edited: bytes) -> Merged:
    """As `merge_files`, where a move turned `before` into `after`. In a clash, `edited` is relinked."""
    if (merged := merge_files(path, before, edited, after)).copy is not None and NotePath(path).is_note:
        with suppress(ValueError, VaultError):
            if (text := relink_alike(edited.decode(), before.decode(), after.decode())) is not None:
                return Merged(text.encode())
    return merged


def _is_rewritten_under(base: str, side: str, other: str) -> bool:
    """Whether `side` has left next to nothing of the text that `other` has edited, and so may be another note."""
    old, new, edited = map(parse_document, (base, side, other))
    if len(pairs := set(pairwise(old.body.split()))) < _LEAST_PAIRS or (
        edited.body == old.body and new.head == old.head
    ):
        return False
    return len(pairs.intersection(pairwise(new.body.split()))) < _REMNANT * len(pairs)


def _merge_note(base: str, first: str, second: str) -> Merged:
    if _is_rewritten_under(base, first, second) or _is_rewritten_under(base, second, first):
        return Merged(first.encode(), second.encode())
    with suppress(Conflict):
        return Merged(merge_texts(base, first, second).encode())
    kept = merge_texts(base, first, second, lambda disagreement: disagreement.ours)
    copy = merge_texts(base, first, second, lambda disagreement: disagreement.theirs)
    return Merged(kept.encode(), copy.encode())


def _merge_rules(*texts: str) -> bytes:
    """Merges git's rule files with no conflict, since a rule that went to a copy would stop protecting files."""
    base, first, second = (text.removeprefix(BOM).splitlines() for text in texts)
    lines: list[str] = []
    for part in merge_sequences(base, first, second):
        lines += dict.fromkeys(first[part.ours] + second[part.theirs]) if isinstance(part, Clash) else part
    return "".join(line + newline_of(texts[1]) for line in lines).encode()


def _merge_lines(path: str, base: str, first: str, second: str) -> bytes:
    """Merges a text file line by line. Raises ValueError or YamlProblem on a clash or an invalid result."""
    lines: list[str] = []
    for part in merge_sequences(lines_of(base), lines_of(first), lines_of(second)):
        if isinstance(part, Clash) or (part and lines and not lines[-1].endswith(("\n", "\r"))):
            raise ValueError("Both changed the same lines")
        lines += part
    merged = "".join(lines).encode()
    if path.lower().endswith((".canvas", ".json")):
        json.loads(merged)
    if NotePath(path).kind == "base":
        read_yaml(merged.decode().removeprefix(BOM))
    return merged
