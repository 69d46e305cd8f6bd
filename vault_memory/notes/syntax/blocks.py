"""The blocks that Obsidian adds to Markdown (comments, display math, callouts), and a bound on the cost of quotes."""

import re
from bisect import bisect_left

from markdown_it.rules_block import StateBlock

from vault_memory.notes.syntax.leaves import first_character, paragraph, push_text, text_of_lines

_CALLOUT = re.compile(r"\[!([^\]|]+)(?:\|[^\]]*)?\]([+-]?)(?:[ \t]+|$|(?![(\[]))")
_LAZY_VISITS = 8


def lazy_limit(state: StateBlock, line: int, _end: int, _silent: bool) -> bool:
    """Ends a quote at an unmarked line that several quotes have already tried to take in.

    The library reads ahead over every such line for every quote, which is quadratic if each quote then ends early.
    """
    if state.parentType != "blockquote":
        return False
    visits: dict[int, int] = state.env.setdefault("lazy_visits", {})
    visits[line] = visits.get(line, 0) + 1
    return visits[line] > _LAZY_VISITS


def comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`%%` that starts a line and is not closed on it. Never closed, it runs to the end of its container.

    What it holds is parsed as usual, between `comment_open` and `comment_close`.
    """
    at = first_character(state, start)
    if not state.src.startswith("%%", at) or state.is_code_block(start):
        return False
    if state.src.find("%%", at + 2, state.eMarks[start]) >= 0:
        return False
    if silent:
        return True
    closer = state.src.find("%%", at + 2, state.eMarks[end - 1])
    if closer >= 0:
        last = bisect_left(state.eMarks, closer, start)
        inner_end, outer_end = closer, closer + 2
    else:
        outside = (n for n in range(start + 1, end) if state.sCount[n] < state.blkIndent and not state.isEmpty(n))
        last = next(outside, end) - 1
        inner_end = outer_end = state.eMarks[last]
    opening = state.push("comment_open", "", 1)
    opening.map, opening.meta = [start, last + 1], {"span": (at, outer_end)}
    _tokenize_between(state, start, at + 2, last, inner_end)
    state.push("comment_close", "", -1)
    _resume(state, last, outer_end)
    return True


def _tokenize_between(state: StateBlock, first: int, start: int, last: int, end: int) -> None:
    saved = (state.bMarks[first], state.tShift[first], state.sCount[first], state.eMarks[last])
    context = (state.lineMax, state.blkIndent, state.listIndent)
    state.eMarks[last], state.lineMax, state.listIndent = end, last + 1, -1
    state.blkIndent = min((state.sCount[n] for n in range(first + 1, last + 1) if not state.isEmpty(n)), default=0)
    _start_line_at(state, first, start)
    state.md.block.tokenize(state, first, last + 1)
    state.bMarks[first], state.tShift[first], state.sCount[first], state.eMarks[last] = saved
    state.lineMax, state.blkIndent, state.listIndent = context


def _start_line_at(state: StateBlock, line: int, offset: int) -> None:
    state.bMarks[line], state.tShift[line], state.sCount[line] = state.skipSpaces(offset), 0, state.blkIndent


def _resume(state: StateBlock, line: int, offset: int) -> None:
    """Go on after a closing marker: whatever follows it on its line starts the next block."""
    if state.skipSpaces(offset) < state.eMarks[line]:
        _start_line_at(state, line, offset)
        state.line = line
    else:
        state.line = line + 1


def math(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`$$` that starts a line, up to the next `$$`. With text after it on one line, it is left to the inline rule."""
    at = first_character(state, start)
    if not state.src.startswith("$$", at) or state.is_code_block(start):
        return False
    closer = state.src.find("$$", at + 2, state.eMarks[end - 1])
    if closer < 0:
        return False
    last = bisect_left(state.eMarks, closer, start)
    if last == start and state.skipSpaces(closer + 2) < state.eMarks[last]:
        return False
    if silent:
        # A lone `$$` after a paragraph that has an open one closes it.
        return not _closes_inline_math(state, start)
    token = state.push("math_block", "math", 0)
    token.map, token.content = [start, last + 1], text_of_lines(state, start, last + 1)[2 : closer - at]
    _resume(state, last, closer + 2)
    return True


def _closes_inline_math(state: StateBlock, line: int) -> bool:
    opener = state.src.rfind("$$", 0, first_character(state, line))
    if opener < 0 or state.parentType != "paragraph":
        return False
    above = bisect_left(state.eMarks, opener, 0, line)
    text = state.src[first_character(state, above) : state.eMarks[above]]
    in_paragraph = above >= state.line and not text.startswith("$$")
    return in_paragraph and text.count("$$") % 2 == 1 and "`" not in text


def callout(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """`[!type]` opening a quote. The `blockquote_open` gets `meta["callout"]` and `meta["fold"]` (`+`, `-` or none)."""
    if silent or not state.tokens or state.tokens[-1].type != "blockquote_open":
        return False
    marker = _CALLOUT.match(state.src, first_character(state, start), state.eMarks[start])
    if not marker:
        return False
    state.tokens[-1].meta = {"callout": marker[1].strip(), "fold": marker[2]}
    title = state.src[marker.end() : state.eMarks[start]].rstrip(" \t")
    push_text(state, "callout_title", "div", [start, start + 1], marker.end(), title)
    state.line = start + 1
    if state.line < end and state.sCount[state.line] < 0:
        paragraph(state, state.line, end, False)
    return True
