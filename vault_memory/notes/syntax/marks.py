"""Marks that belong to a whole block, read once the blocks are known: task boxes and block ids."""

import re

from markdown_it.token import Token

_TASK = re.compile(r"\[([^\n\]])\](?:[ \t\n\xa0\u3000]+|\Z)")
_BLOCK_ID = re.compile(r"\^([A-Za-z0-9-]+)")
_UNSEEN = ("comment_open", "definition")


def mark_tasks(tokens: list[Token]) -> None:
    """Take the box off each task's text. `list_item_open` gets `meta["task"]`: the character, its offset and line."""
    for index, item in enumerate(tokens):
        if item.type == "list_item_open" and tokens[index + 1].type == "paragraph_open":
            inline = tokens[index + 2]
            if inline.map and (box := _TASK.match(inline.content)):
                item.meta["task"] = (box[1], inline.meta["at"] + 1, inline.map[0])
                inline.content = inline.content[box.end() :]
                inline.meta["at"] += box.end()


def mark_block_ids(tokens: list[Token]) -> None:
    """Take each `^id` off its text. The token that opens the block it names gets `meta["ids"]`: ids by span.

    An id names the list item that holds it, else the outermost block that does. Standing alone, it names the block
    before it, and the paragraph or table row that it leaves empty gets `meta["spent"]`.
    """
    path: list[Token] = []
    previous: Token | None = None
    for token in tokens:
        if token.type == "inline" and "^" in token.content and (found := _take_id(token, path)):
            owner = next((opening for opening in reversed(path) if opening.type == "list_item_open"), path[0])
            if not token.content and path[-1].type == "td_open":
                path[-2].meta["spent"] = True
            elif not token.content and owner.type == "paragraph_open" and previous:
                owner.meta["spent"] = True
                owner = previous
            owner.meta.setdefault("ids", {})[found[1]] = found[0]
        if token.nesting > 0:
            path.append(token)
        else:
            closed = path.pop() if token.nesting else token
            if not path and closed.type not in _UNSEEN and "spent" not in closed.meta:
                previous = closed


def _take_id(inline: Token, path: list[Token]) -> tuple[str, tuple[int, int]] | None:
    text = inline.content
    caret = text.rfind("^")
    found = _BLOCK_ID.fullmatch(text, caret)
    if not found or any(opening.type == "comment_open" for opening in path):
        return None
    if caret and not text[caret - 1].isspace() and not text.endswith("]]", 0, caret):
        return None
    # Cells have no ids, but an id straight under a table is parsed as one more row.
    if path[-1].tag in ("th", "td") and (caret or path[-2].meta["cells"] > 1):
        return None
    inline.content = text[:caret].rstrip()
    return found[1], (inline.meta["at"] + caret, inline.meta["at"] + len(text))
