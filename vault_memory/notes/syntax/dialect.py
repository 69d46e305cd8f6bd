"""The rules put together."""

from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from vault_memory.notes.syntax import blocks, inlines, leaves, links, tables
from vault_memory.notes.syntax.dispatch import BlockParser, InlineParser
from vault_memory.notes.syntax.effort import MOST_LINES, effort_of, parsed_length
from vault_memory.notes.syntax.marks import mark_block_ids, mark_tasks

_STYLING = ["newline", "emphasis", "strikethrough", "highlight", "entity", "footnote_ref"]


class Dialect(MarkdownIt):
    """Obsidian's Markdown. Unless `styled`, inline parsing yields only what scanning needs: no text or emphasis."""

    inline: InlineParser

    def __init__(self, *, styled: bool) -> None:
        super().__init__("js-default", {"html": True, "breaks": True, "inline_definitions": True})
        self.block = BlockParser()
        block = self.block.ruler
        anywhere = ["paragraph", "reference", "blockquote"]
        block.at("table", tables.table, {"alt": ["paragraph", "reference"]})
        block.at("hr", leaves.rule, {"alt": [*anywhere, "list"]})
        block.at("reference", leaves.reference)
        block.at("html_block", leaves.html_block, {"alt": anywhere})
        block.at("heading", leaves.heading, {"alt": anywhere})
        block.before("reference", "callout", blocks.callout)
        block.before("reference", "footnote_def", footnote_def, {"alt": anywhere})
        block.before("reference", "comment", blocks.comment, {"alt": anywhere})
        block.before("reference", "math", blocks.math, {"alt": anywhere})
        block.push("lazy_limit", blocks.lazy_limit, {"alt": ["blockquote"]})

        self.inline = InlineParser(keep_text=styled)
        inline = self.inline.ruler
        inline.at("link", links.link)
        inline.at("autolink", inlines.autolink)
        inline.at("html_inline", inlines.html_inline)
        inline.before("link", "wikilink", links.wikilink)
        inline.push("tag", inlines.tag)
        inline.push("comment", inlines.comment)
        inline.push("math", inlines.math)
        inline.push("footnote_ref", inlines.footnote_ref)
        inline.push("highlight", inlines.highlight)
        self.inline.ruler2.after("emphasis", "highlight", inlines.pair_highlights)
        if not styled:
            inline.disable(_STYLING)
            self.inline.ruler2.enableOnly([])

    def validateLink(self, url: str) -> bool:
        """Every destination makes a link. Which ones a browser may follow is decided when the HTML is cleaned."""
        return True

    def normalizeLink(self, url: str) -> str:
        """Scanning reads a destination as it is written, so it is spared this slow step."""
        return url if self is BARE else super().normalizeLink(url)

    def normalizeLinkText(self, link: str) -> str:
        return link if self is BARE else super().normalizeLinkText(link)

    def blocks_of(self, source: str, env: dict[str, Any]) -> list[Token]:
        """The block tokens of `source` (see `Source`), with their inline content still unparsed."""
        tokens: list[Token] = []
        end, effort_of(env).blocks = parsed_length(source), 0
        self.block.parse(source[:end], self, env, tokens)
        if rest := source[end:]:
            effort_of(env).blocks_cut = True
            lines = [MOST_LINES, MOST_LINES + rest.count("\n") + (not rest.endswith("\n"))]
            tokens.append(Token("code_block", "code", 0, map=lines, content=rest, block=True))
        mark_tasks(tokens)
        if "^" in source:
            mark_block_ids(tokens)
        return tokens

    def inlines_of(self, text: str, env: dict[str, Any]) -> list[Token]:
        return self.inline.parse(text, self, env, [])


BARE = Dialect(styled=False)
STYLED = Dialect(styled=True)
