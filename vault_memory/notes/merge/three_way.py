"""Merging two versions of a whole note from their common ancestor."""

import re

from vault_memory.model.text import lines_of
from vault_memory.notes.document import Document, parse_document
from vault_memory.notes.endings import keep_endings, on_fresh_line, with_newline
from vault_memory.notes.merge.body import merge_bodies
from vault_memory.notes.merge.conflicts import Disagreement, Settle, conflict
from vault_memory.notes.merge.properties import merge_properties
from vault_memory.notes.merge.sequences import Clash, merge_sequences
from vault_memory.notes.properties.header import BOM
from vault_memory.notes.properties.splice import with_properties

_COMMENT = re.compile(r"(?<!\S)#.*")
_MOST_DOUBTFUL = 20
"""How many possible comments are tested one by one, each of which takes a parse of the header."""


def merge_texts(base: str, ours: str, theirs: str, settle: Settle = lambda _: None) -> str:
    """The file text holding both sides' changes to `base`, in our line endings. `base` is "" for two new files.

    Deletions count. Additions at one place are both kept, ours first. Separate words of a line merge, properties
    merge key by key, and tags and aliases as sets. Raises `Conflict` if both changed the same words or value, or
    one changed what the other deleted, unless `settle` decides. In its details `current` is ours and `incoming` is
    theirs.
    """
    if theirs in (base, ours):
        return ours
    if ours == base:
        return theirs
    old, mine, other = map(parse_document, (base, ours, theirs))
    head, in_head = _merge_heads(old, mine, other, settle)
    body, in_body = merge_bodies(old.body, mine.body, other.body, mine.body_line, settle)
    if in_head or in_body:
        raise conflict(in_head + in_body)
    mark = BOM if ours.startswith(BOM) else ""
    head = keep_endings(mine.head.removeprefix(BOM), head, mine.newline)
    return mark + (on_fresh_line(head, mine.newline) if body else head) + keep_endings(mine.body, body, mine.newline)


def _merge_heads(base: Document, ours: Document, theirs: Document, settle: Settle) -> tuple[str, list[Disagreement]]:
    old, mine, other = (with_newline(side.head.removeprefix(BOM)) for side in (base, ours, theirs))
    if other in (old, mine):
        return mine, []
    if mine == old:
        return other, []
    # Merging the lines first carries over their comments and layout; the values are then put right key by key.
    by_line, is_clean = _merge_lines(old, mine, other, _new_comments(old + mine, theirs))
    if base.problem or ours.problem or theirs.problem:
        if is_clean:
            return by_line, []
        chosen = settle(disagreement := Disagreement(1, old, mine, other))
        return (chosen, []) if chosen is not None and chosen in (mine, other) else (mine, [disagreement])
    properties, disagreements = merge_properties(base.properties, ours.properties, theirs.properties, settle)
    if disagreements:
        return mine, disagreements
    draft = parse_document(by_line)
    if draft.problem or draft.body:
        draft = parse_document(mine)
    return with_properties(draft, properties), []


def _new_comments(known: str, side: Document) -> set[str]:
    """The comments in this side's header that are nowhere in `known`. A `#` in a value starts none."""
    head, seen = with_newline(side.head), set(_COMMENT.findall(known))
    found = set(_COMMENT.findall(head)) - seen

    def are_comments(texts: set[str]) -> bool:
        without = parse_document(_COMMENT.sub(lambda match: "" if match[0] in texts else match[0], head))
        return not without.problem and without.properties == side.properties

    if not found or are_comments(found):
        return found
    return {text for text in sorted(found)[:_MOST_DOUBTFUL] if are_comments({text})}


def _merge_lines(base: str, ours: str, theirs: str, comments: set[str]) -> tuple[str, bool]:
    """The merged header, and whether no line was changed by both. Where one was, ours stands, under their comments."""
    fence, separator = ("+++\n", "=") if ours.startswith("+") else ("---\n", ":")
    old, mine, other = (lines_of(on_fresh_line(head, "\n")) for head in (base or 2 * fence, ours, theirs))
    merged, is_clean = [], True
    for part in merge_sequences(old, mine, other):
        if not isinstance(part, Clash):
            merged += part
            continue
        kept, rival = mine[part.ours], other[part.theirs]
        if old[part.base] or _names(kept, separator) & _names(rival, separator):
            merged += [f"{text}\n" for text in _COMMENT.findall("".join(rival)) if text in comments] + kept
            is_clean = False
        else:
            added = set(kept)
            merged += kept + [line for line in rival if line not in added]
    return "".join(merged), is_clean


def _names(lines: list[str], separator: str) -> set[str]:
    return {line.partition(separator)[0].rstrip() for line in lines if separator in line}
