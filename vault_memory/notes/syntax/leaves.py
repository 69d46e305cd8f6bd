"""CommonMark's blocks that hold inline text, made to record where that text is."""

import re
from typing import TYPE_CHECKING, cast

from markdown_it import rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from vault_memory.notes.syntax.effort import effort_of
from vault_memory.notes.syntax.links import target_of

if TYPE_CHECKING:
    from vault_memory.notes.syntax.dispatch import BlockParser

_UNDERLINE = re.compile(r"(?:-+|=+)[ \t]*")
_HASHES = re.compile(r"(#{1,6})(?:[ \t]+|$)")
_RULE = re.compile(r"-[- \t]*+|\*[* \t]*+|_[_ \t]*+")
_DEFINED = re.compile(r"\[(?:[^\]\\]|\\.)*+\]:[ \t\n]*", re.DOTALL)
_DEFINITION_LINES = 8
# About 100,000 list items and 200 MB. Ten megabytes of tiny blocks would otherwise take twenty times that memory.
MOST_TOKENS = 500_000


def first_character(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def text_of_lines(state: StateBlock, start: int, end: int) -> str:
    """The source from the first character of line `start`, with the markers of enclosing quotes blanked."""
    source, starts, ends = state.src, state.bMarks, state.eMarks
    at = starts[start] + state.tShift[start]
    if not state.level or end == start + 1:
        return source[at : ends[end - 1]]
    rest = (source[starts[line] : ends[line]].rjust(ends[line] - ends[line - 1] - 1) for line in range(start + 1, end))
    return "\n".join((source[at : ends[start]], *rest))


def push_text(state: StateBlock, name: str, tag: str, lines: list[int], at: int, text: str) -> Token:
    """Emit `name_open`, the inline `text` that starts at offset `at`, and `name_close`. Returns the first."""
    level = state.level
    opening = Token(f"{name}_open", tag, 1, map=lines, level=level, block=True)
    inline = Token("inline", "", 0, map=lines, level=level + 1, content=text, meta={"at": at}, block=True)
    state.tokens += (opening, inline, Token(f"{name}_close", tag, -1, level=level, block=True))
    return opening


def paragraph(state: StateBlock, start: int, _end: int, _silent: bool) -> bool:
    """A paragraph, or a heading if it turns out to be underlined."""
    source, indents = state.src, state.sCount
    parser = cast("BlockParser", state.md.block)
    outer, state.parentType = state.parentType, "paragraph"
    underline = ""
    line = start + 1
    while line < state.lineMax and (at := state.bMarks[line] + state.tShift[line]) < state.eMarks[line]:
        # A negative indent marks the lazy continuation of a quote, which the quote's rule has already checked.
        if 0 <= indents[line] <= state.blkIndent + 3:
            if indents[line] >= state.blkIndent and _UNDERLINE.fullmatch(source, at, state.eMarks[line]):
                underline = source[at]
                break
            if parser.interrupts_paragraph(state, line, state.lineMax):
                break
        line += 1
    state.parentType = outer
    state.line = line + bool(underline)
    name, tag = ("heading", "h1" if underline == "=" else "h2") if underline else ("paragraph", "p")
    text = text_of_lines(state, start, line).rstrip(" \t")
    push_text(state, name, tag, [start, state.line], first_character(state, start), text)
    return True


def remainder(state: StateBlock, start: int, end: int) -> None:
    """All that is left once there are too many blocks, as code: it can be read and searched, and no move edits it."""
    effort_of(state.env).blocks_cut = True
    token = state.push("code_block", "code", 0)
    token.map, token.content = [start, end], text_of_lines(state, start, end)
    state.line = end


def heading(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    hashes = _HASHES.match(state.src, first_character(state, start), state.eMarks[start])
    if not hashes or state.is_code_block(start):
        return False
    if not silent:
        text = state.src[hashes.end() : state.eMarks[start]].rstrip(" \t")
        unclosed = text.rstrip("#")
        if not unclosed or unclosed[-1] in " \t":
            text = unclosed.rstrip(" \t")
        push_text(state, "heading", f"h{len(hashes[1])}", [start, start + 1], hashes.end(), text)
        state.line = start + 1
    return True


def rule(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Tried at every list item, so the library's slower test comes second."""
    is_marks_alone = _RULE.fullmatch(state.src, first_character(state, start), state.eMarks[start]) is not None
    return is_marks_alone and rules_block.hr(state, start, end, silent)


def reference(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A link definition. `env["destinations"]` gets, by label, its destination as written and its `Target`."""
    # The library copies all it has read for each further line of an unclosed title.
    last, state.lineMax = state.lineMax, min(state.lineMax, start + _DEFINITION_LINES)
    matched = rules_block.reference(state, start, end, silent)
    state.lineMax = last
    if matched and not silent:
        token = state.tokens[-1]
        at, text = first_character(state, start), text_of_lines(state, start, state.line)
        token.meta["span"] = (at, at + len(text))
        if label := _DEFINED.match(text):
            stop = state.md.helpers.parseLinkDestination(text, label.end(), len(text)).pos
            angled = text[label.end()] == "<"
            written = text[label.end() + angled : stop - angled]
            destination = (written, target_of(written, at + label.end() + angled, defined=True))
            state.env.setdefault("destinations", {}).setdefault(token.meta["id"], destination)
    return matched


def html_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    if not rules_block.html_block(state, start, end, silent):
        return False
    if not silent:
        state.tokens[-1].meta = {"at": first_character(state, start), "text": text_of_lines(state, start, state.line)}
    return True
