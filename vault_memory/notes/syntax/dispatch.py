"""markdown-it's two rule loops, trying at each position only the rules that can start with its character.

The stock loops call every rule at every line and punctuation mark, which is most of their cost.
"""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TypeVar

from markdown_it.parser_block import ParserBlock, RuleFuncBlockType
from markdown_it.parser_inline import ParserInline, RuleFuncInlineType
from markdown_it.ruler import Ruler
from markdown_it.rules_block import StateBlock, code
from markdown_it.rules_inline import StateInline

from vault_memory.notes.syntax.effort import MOST_BLOCKS, effort_of
from vault_memory.notes.syntax.leaves import MOST_TOKENS, paragraph, remainder
from vault_memory.notes.syntax.tables import table

# Past these depths the markers of quotes, lists and links are read as text. A list level counts twice.
BLOCK_DEPTH = 64
INLINE_DEPTH = 16

_BLOCK_STARTS = {
    "blockquote": ">",
    "callout": "[",
    "comment": "%",
    "fence": "`~",
    "footnote_def": "[",
    "heading": "#",
    "hr": "*-_",
    "html_block": "<",
    "list": "*+-0123456789",
    "math": "$",
    "reference": "[",
}
_INLINE_STARTS = {
    "autolink": "<",
    "backticks": "`",
    "comment": "%",
    "emphasis": "*_",
    "entity": "&",
    "escape": "\\",
    "footnote_inline": "^",
    "footnote_ref": "[",
    "gfm_autolink_email": "@",
    "gfm_autolink_protocol": ":",
    "gfm_autolink_www": "w",
    "highlight": "=",
    "html_inline": "<",
    "link": "![",
    "math": "$",
    "newline": "\n",
    "strikethrough": "~",
    "tag": "#",
    "wikilink": "![",
}

_Rule = TypeVar("_Rule")


def _by_character(ruler: Ruler[_Rule], starts: Mapping[str, str], chain: str = "") -> dict[str, list[_Rule]]:
    rules: dict[str, list[_Rule]] = {}
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        if rule in ruler.getRules(chain):
            for character in starts.get(name, ""):
                rules.setdefault(character, []).append(rule)
    return rules


class BlockParser(ParserBlock):
    """Its rules are fixed at first use."""

    @cached_property
    def _rules(self) -> dict[str, list[RuleFuncBlockType]]:
        return _by_character(self.ruler, _BLOCK_STARTS)

    @cached_property
    def _interrupting(self) -> dict[str, list[RuleFuncBlockType]]:
        return _by_character(self.ruler, _BLOCK_STARTS, "paragraph")

    def interrupts_paragraph(self, state: StateBlock, line: int, end: int) -> bool:
        for rule in self._interrupting.get(state.src[state.bMarks[line] + state.tShift[line]], ()):
            if rule(state, line, end, True):
                return True
        return table(state, line, end, True)

    def tokenize(self, state: StateBlock, startLine: int, endLine: int) -> None:
        starts, shifts, ends = state.bMarks, state.tShift, state.eMarks
        line = startLine
        loose = False
        while line < endLine:
            while line < state.lineMax and starts[line] + shifts[line] >= ends[line]:
                line += 1
            state.line = line
            if line >= endLine or state.sCount[line] < state.blkIndent:
                break
            self._block(state, line, endLine)
            state.tight = not loose
            line = state.line
            if line <= endLine and starts[line - 1] + shifts[line - 1] >= ends[line - 1]:
                loose = True
            if line < endLine and starts[line] + shifts[line] >= ends[line]:
                loose = True
                state.line = line = line + 1

    def _block(self, state: StateBlock, line: int, end: int) -> None:
        (effort := effort_of(state.env)).blocks += 1
        if effort.blocks > MOST_BLOCKS or len(state.tokens) >= MOST_TOKENS:
            remainder(state, line, end)
            return
        if state.sCount[line] - state.blkIndent >= 4:
            code(state, line, end, False)
            return
        if table(state, line, end, False):
            return
        if state.level < BLOCK_DEPTH:
            for rule in self._rules.get(state.src[state.bMarks[line] + state.tShift[line]], ()):
                if rule(state, line, end, False):
                    return
        paragraph(state, line, end, False)


class InlineParser(ParserInline):
    """Its rules are fixed at first use. Without `keep_text` it emits no tokens for the text between constructs.

    Once the note's `Effort` has no marks left, all is text.
    """

    def __init__(self, *, keep_text: bool) -> None:
        super().__init__()
        self._keep_text = keep_text

    @cached_property
    def _rules(self) -> dict[str, list[RuleFuncInlineType]]:
        return _by_character(self.ruler, _INLINE_STARTS)

    @cached_property
    def trigger(self) -> re.Pattern[str]:
        """Finds the next character at which some rule may match."""
        return re.compile(f"[{re.escape(''.join(self._rules))}]")

    @cached_property
    def _trigger_or_bracket(self) -> re.Pattern[str]:
        return re.compile(f"[{re.escape(''.join(self._rules) + ']')}]")

    def tokenize(self, state: StateInline) -> None:
        source, end, keep_text = state.src, state.posMax, self._keep_text
        search, rules, effort = self.trigger.search, self._rules, effort_of(state.env)
        while effort.marks >= 0 and (found := search(source, state.pos, end)):
            position = found.start()
            # Bare addresses make a mark of every `w`, which plain prose must not pay for.
            effort.marks -= source[position] != "w"
            if keep_text and position > state.pos:
                state.append_pending(source[state.pos : position])
            state.pos = position
            for rule in rules[source[position]]:
                if rule(state, False):
                    break
            else:
                if keep_text:
                    state.append_pending(source[position])
                state.pos += 1
        if keep_text:
            state.append_pending(source[state.pos : end])
            if state.pending:
                state.pushPending()
        state.pos = end

    def skipToken(self, state: StateInline) -> None:
        start, effort = state.pos, effort_of(state.env)
        effort.marks -= 1
        if effort.marks < 0:
            state.pos = state.posMax
            return
        if start not in state.cache:
            state.cache[start] = self._end_of_token(state)
        state.pos = state.cache[start]

    def _end_of_token(self, state: StateInline) -> int:
        start = state.pos
        rules = self._rules.get(state.src[start])
        if rules is None:
            found = self._trigger_or_bracket.search(state.src, start + 1, state.posMax)
            return found.start() if found else state.posMax
        if state.level >= INLINE_DEPTH:
            return state.posMax
        state.level += 1
        matched = any(rule(state, True) for rule in rules)
        state.level -= 1
        return state.pos if matched else start + 1
