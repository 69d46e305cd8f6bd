"""GitHub's tables, with the place of each cell.

Unlike the library's rule, it keeps cells beyond the header's, whose links would be lost, and does not pad short
rows, which lets a small text make millions of cells. A cell's content still has the backslash of each `\\|`.
"""

import re

from markdown_it.rules_block import StateBlock

from vault_memory.notes.syntax.leaves import MOST_TOKENS, first_character, push_text

_DASHES = re.compile(r"(?!-[ \t])(?=..)\|?(?:[ \t]*+:?-++:?[ \t]*+(?:\||$))++[ \t]*+")
_BAR = re.compile(r"(?<!\\)\|")
_MOST_CELLS = 1000
_ALIGNMENTS = {(True, True): "center", (True, False): "left", (False, True): "right", (False, False): ""}


def table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Each cell's opening token has `meta["align"]`, and each `tr_close` the number of cells `meta["missing"]`."""
    if start + 2 > end or state.src.find("|", state.bMarks[start], state.eMarks[start]) < 0:
        return False
    if not _continues(state, start + 1) or state.is_code_block(start):
        return False
    if not _DASHES.fullmatch(state.src, first_character(state, start + 1), state.eMarks[start + 1]):
        return False
    alignments = [_ALIGNMENTS[text[0] == ":", text[-1] == ":"] for _, text in _cells(state, start + 1)]
    if len(_cells(state, start)) != len(alignments):
        return False
    if silent:
        return True
    outer, state.parentType = state.parentType, "table"
    rules = state.md.block.ruler.getRules("blockquote")
    line = start + 2
    room = MOST_TOKENS - len(state.tokens)
    while room > 0 and line < end and _continues(state, line):
        if any(rule(state, line, end, True) for rule in rules):
            break
        room -= 5 + 3 * state.src.count("|", state.bMarks[line], state.eMarks[line])
        line += 1
    state.parentType, state.line = outer, line
    state.push("table_open", "table", 1).map = [start, line]
    _push_rows(state, "thead", "th", range(start, start + 1), alignments)
    _push_rows(state, "tbody", "td", range(start + 2, line), alignments)
    state.push("table_close", "table", -1)
    return True


def _continues(state: StateBlock, line: int) -> bool:
    return not state.isEmpty(line) and 0 <= state.sCount[line] - state.blkIndent < 4


def _cells(state: StateBlock, line: int) -> list[tuple[int, str]]:
    """The offset and text of each cell."""
    at = first_character(state, line)
    cells = []
    for text in _BAR.split(state.src[at : state.eMarks[line]], _MOST_CELLS):
        cells.append((at + len(text) - len(text.lstrip(" \t")), text.strip(" \t")))
        at += len(text) + 1
    return cells[not cells[0][1] : len(cells) - (not cells[-1][1])]


def _push_rows(state: StateBlock, group: str, tag: str, lines: range, alignments: list[str]) -> None:
    if not lines:
        return
    state.push(f"{group}_open", group, 1)
    for line in lines:
        cells = _cells(state, line)
        row = state.push("tr_open", "tr", 1)
        row.map, row.meta = [line, line + 1], {"cells": len(cells)}
        for column, (at, text) in enumerate(cells):
            opening = push_text(state, tag, tag, row.map, at, text)
            opening.meta["align"] = alignments[column] if column < len(alignments) else ""
        state.push("tr_close", "tr", -1).meta["missing"] = max(0, len(alignments) - len(cells))
    state.push(f"{group}_close", group, -1)
