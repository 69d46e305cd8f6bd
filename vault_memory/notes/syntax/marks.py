"""Marks that belong to a whole block, read once the blocks are known: task boxes and block ids."""

import re

from markdown_it.token import Token

_TASK = re.compile(r"\[([^\n\]])\](?:[ \t\n]+|\Z)")
_BLOCK_ID = re.compile(r"\^([A-Za-z0-9-]+)")


def mark_tasks(tokens: list[Token]) -> None:
    """Take the box off each task's text. Its `list_item_open` gets `meta["task"]`: the box's character and offset."""
    for index, item in enumerate(tokens):
        if item.type == "list_item_open" and tokens[index + 1].type == "paragraph_open":
            inline = tokens[index + 2]
            if box := _TASK.match(inline.content):
                item.meta["task"] = (box[1], inline.meta["at"] + 1)
                inline.content = inline.content[box.end() :]
                inline.meta["at"] += box.end()


def mark_block_ids(tokens: list[Token], source: str) -> None:
    """Take each `^id` off its text. The token that opens the block it names gets `meta["ids"]`: spans by id.

    An id names the list item that holds it, else the outermost block that does. Standing alone, it names the block
    before it.
    """
    path: list[Token] = []
    previous: Token | None = None
    for index, token in enumerate(tokens):
        if token.type == "inline" and path[0].type != "comment_open" and (found := _take_id(token, path, source)):
            alone = not token.content and path[-1].type in ("paragraph_open", "td_open")
            item = next((opening for opening in reversed(path) if opening.type == "list_item_open"), None)
            owner = previous if alone and len(path) == 1 and previous else item or path[0]
            owner.meta.setdefault("ids", {}).setdefault(*found)
            if alone and path[-1].type == "paragraph_open" and owner is not path[-1]:
                path[-1].hidden = tokens[index + 1].hidden = True
            elif alone:
                path[-2 if len(path) > 1 else -1].meta["id_only"] = True
        if token.nesting > 0:
            path.append(token)
        else:
            closed = path.pop() if token.nesting else token
            if not path and not closed.hidden:
                previous = closed


def _take_id(inline: Token, path: list[Token], source: str) -> tuple[str, tuple[int, int]] | None:
    text = inline.content
    caret = text.rfind("^")
    if caret < 0 or not (found := _BLOCK_ID.fullmatch(text, caret)):
        return None
    if "at" in inline.meta:
        at = inline.meta["at"] + caret
    else:
        # Straight under a table, an id is parsed as one more row.
        cells = path[-2].meta["cells"]
        if len(cells) > 1 or source[slice(*cells[0])].strip() != found[0]:
            return None
        at = source.index("^", cells[0][0])
    if caret and not text[caret - 1].isspace() and not text.endswith("]]", 0, caret):
        return None
    inline.content = text[:caret].rstrip()
    return found[1], (at, at + len(found[0]))
