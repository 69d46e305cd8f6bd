"""What a note's body holds and where: headings, blocks, list items, tags and links.

Lines are 0-based indexes into `lines_of(body)` and spans are character offsets into the body, both end-exclusive.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

from markdown_it.token import Token

from vault_memory.notes.syntax.addresses import addresses_in
from vault_memory.notes.syntax.dialect import BARE, STYLED
from vault_memory.notes.syntax.effort import effort_of
from vault_memory.notes.syntax.markup import HTML_MARKUP
from vault_memory.notes.syntax.plain import plain_text
from vault_memory.notes.syntax.source import Source

Span = tuple[int, int]
BlockKind = Literal["heading", "paragraph", "item", "code", "row", "html", "math", "rule", "other"]
LinkStyle = Literal["wiki", "markdown", "html"]

_KINDS: dict[str, BlockKind] = {
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
    "math_block": "math",
    "hr": "rule",
    "definition": "other",
    "comment_open": "other",
    "callout_title_open": "paragraph",
}
_WORTH_PARSING = re.compile(r"[\[#<]|%%|`\$?=")
_LOOK_BACK = 2
_CUT_SHORT = "It has too many lines, blocks or marks, so its later headings, links and tags are plain text. Split it."


@dataclass(frozen=True, slots=True)
class Heading:
    """A heading outside quotes, lists and comments. Its lines are its own (two if underlined), not its section's."""

    level: int
    text: str
    line: int
    end_line: int
    written: str = field(default="", compare=False)
    """The heading's text with the markup that `text` has lost."""


@dataclass(frozen=True, slots=True)
class Block:
    """A leaf block. A table's first row takes in the line of dashes.

    "other" is a comment of several lines, a link definition, or a heading inside a quote or list.
    """

    kind: BlockKind
    line: int
    end_line: int


@dataclass(frozen=True, slots=True)
class Link:
    """A link into the vault. `target` is "" for this note; `fragment` follows the first `#`, and is "" without one.

    Both are decoded. `span` is the target as written, which for a reference-style link is in its definition.
    """

    target: str
    fragment: str
    line: int
    embed: bool
    style: LinkStyle
    span: Span
    label: str = field(default="", compare=False)
    commented: bool = False
    """Whether the link stands in a `%%` comment."""


@dataclass(slots=True)
class Item:
    """A list item outside comments. Its lines, text, tags and links are those of its first paragraph.

    `text` is without the marker, the box and the block id. `box` is a task's character and that character's column.
    `parent` is the line of the item that holds it, and `list_line` is where its outermost list starts.
    """

    line: int
    end_line: int
    parent: int | None
    list_line: int
    text: str = ""
    box: tuple[str, int] | None = None
    block_id: str | None = None
    tags: tuple[str, ...] = ()
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, slots=True)
class Structure:
    """All in the order of the body.

    Blocks never share a line. `block_ids` gives the lines that each id names, the first if it is repeated. `tags` has
    every occurrence, without `#`. `muted` has the sorted, disjoint spans that are not prose for a reader. `problem`
    is set if the body is past the parser's limits.
    """

    headings: list[Heading] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    block_ids: dict[str, tuple[int, int]] = field(default_factory=dict)
    tags: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    muted: list[Span] = field(default_factory=list)
    problem: str | None = None
    items: list[Item] = field(default_factory=list)
    tag_spans: list[Span] = field(default_factory=list)
    """Where each of `tags` is written, with its `#`."""
    code: list[tuple[str, str]] = field(default_factory=list)
    """The language and text of each fenced block that names one, and with none each span that starts as a query."""


def scan(body: str) -> Structure:
    """Read a body as Obsidian does. Any text is accepted, at a cost in proportion to its length.

    After some 100,000 blocks or `MOST_LINES`, the rest is "code". After `MOST_MARKS`, the rest has no links or tags.
    """
    return _Scanner(body).run()


def scan_blocks(body: str) -> Structure:
    """As `scan` but quicker, for what needs only the blocks and the headings' levels and lines."""
    return _Scanner(body, inlines=False).run()


def inline_links(text: str) -> list[Link]:
    """The links in text that is not made of blocks, such as a property's value."""
    return _Scanner(text).run_inline().links if "[" in text else []


class _Scanner:
    def __init__(self, body: str, *, inlines: bool = True) -> None:
        self._source, self._inlines = Source(body), inlines
        self._env: dict[str, Any] = {}
        self._found = Structure()
        self._muted: list[Span] = []
        self._counted = self._line = self._list_line = 0
        self._open_items: list[Item] = []
        """The latest list item, after those that hold it."""

    def run(self) -> Structure:
        tokens = BARE.blocks_of(self._source.text, self._env)
        parents: list[str] = []
        in_comment = False
        for index, token in enumerate(tokens):
            # What is found takes the memory of the tokens that are done with, which are most of a large note's.
            if index > _LOOK_BACK:
                tokens[index - _LOOK_BACK - 1] = tokens[0]
            if token.nesting < 0:
                in_comment &= parents.pop() != "comment_open"
                continue
            if token.type != "inline" and token.map and not in_comment:
                self._outline(tokens, index, parents[-1] if parents else "", *token.map)
                if token.type == "list_item_open":
                    self._item(token, token.map[0], parents.count("list_item_open"), tokens[index - 1].nesting > 0)
            if token.type == "inline" and tokens[index - 2].type == "list_item_open" and not in_comment:
                self._item_text(token)
            elif token.meta and self._inlines:
                self._contents(token, in_comment)
            if token.type == "fence" and (language := token.info.lower().split()):
                self._found.code.append((language[0], token.content))
            if token.nesting:
                parents.append(token.type)
                in_comment |= token.type == "comment_open"
        self._found.muted.extend(self._source.saved_span(*span) for span in _merged(self._muted))
        return replace(self._found, problem=_CUT_SHORT) if effort_of(self._env).is_spent else self._found

    def run_inline(self) -> Structure:
        self._inline(self._source.text, 0, with_html=False)
        return self._found

    def _outline(self, tokens: list[Token], index: int, parent: str, line: int, end: int) -> None:
        token = tokens[index]
        kind = _KINDS.get(token.type)
        if token.type == "paragraph_open":
            kind = "item" if parent == "list_item_open" else "paragraph"
        elif token.type == "heading_open":
            kind = "other" if parent else "heading"
            if not parent:
                inline = tokens[index + 1]
                self._found.headings.append(Heading(int(token.tag[1]), self._plain(inline), line, end, inline.content))
        elif token.type == "tr_open":
            kind, end = "row", end + (parent == "thead_open")
        elif token.type == "list_item_open":
            content = tokens[index + 1].map
            if not content or content[0] > line:
                kind, end = "item", line + 1
        if "ids" in token.meta:
            for name in token.meta["ids"].values():
                self._found.block_ids.setdefault(name, (line, end))
        if kind:
            blocks = self._found.blocks
            if blocks and blocks[-1].end_line > line:
                before = blocks.pop()
                kind, line = before.kind, before.line
            blocks.append(Block(kind, line, end))

    def _item(self, token: Token, line: int, depth: int, starts_list: bool) -> None:
        del self._open_items[depth:]
        if starts_list and not depth:
            self._list_line = line
        item = Item(line, line + 1, self._open_items[-1].line if depth else None, self._list_line)
        if "task" in token.meta:
            mark, offset, item.line = token.meta["task"]
            item.box = (mark, offset - self._source.text.rfind("\n", 0, offset) - 1)
        if "ids" in token.meta:
            item.block_id = next(iter(token.meta["ids"].values()))
        self._open_items.append(item)
        self._found.items.append(item)

    def _item_text(self, inline: Token) -> None:
        found, item = self._found, self._open_items[-1]
        item.text, item.end_line = inline.content, inline.map[1] if inline.map else item.end_line
        if self._inlines:
            tags, links = len(found.tags), len(found.links)
            self._contents(inline, in_comment=False)
            item.tags, item.links = tuple(found.tags[tags:]), tuple(found.links[links:])

    def _plain(self, inline: Token) -> str:
        if self._inlines and STYLED.inline.trigger.search(inline.content):
            return plain_text(STYLED.inlines_of(inline.content, self._env))
        return " ".join(inline.content.split())

    def _contents(self, token: Token, in_comment: bool) -> None:
        meta = token.meta
        if token.type == "inline":
            self._inline(token.content, meta["at"], in_comment=in_comment)
            return
        if "ids" in meta:
            self._muted += meta["ids"]
        if "span" in meta:
            self._muted.append(meta["span"])
        elif token.type == "html_block":
            self._html(meta["text"], meta["at"], in_comment)

    def _html(self, html: str, at: int, in_comment: bool) -> None:
        effort = effort_of(self._env)
        tags = [tag.span() for tag in islice(HTML_MARKUP.finditer(html), max(0, effort.marks + 1))]
        self._muted += ((at + start, at + end) for start, end in tags)
        if tags and not in_comment:
            self._addresses(html if len(tags) <= effort.marks else html[: tags[-1][1]], at)
        effort.marks -= len(tags)

    def _inline(self, text: str, at: int, *, in_comment: bool = False, with_html: bool = True) -> None:
        if not _WORTH_PARSING.search(text):
            return
        for token in BARE.inlines_of(text, self._env):
            if muted := token.meta.get("muted"):
                self._muted.append((at + muted[0], at + muted[1]))
                if token.type == "comment":
                    self._inline(token.content, at + muted[0] + 2, in_comment=True)
                elif token.type == "html_inline" and with_html and not in_comment:
                    self._addresses(token.content, at + muted[0])
            if token.type == "tag":
                start = at + token.meta["start"]
                self._found.tags.append(token.content)
                self._found.tag_spans.append(self._source.saved_span(start, start + 1 + len(token.content)))
            elif token.type == "code_inline" and token.content.startswith(("=", "$=")):
                self._found.code.append(("", token.content))
            elif "target" in token.meta:
                self._link(token, text, at, in_comment)

    def _link(self, token: Token, text: str, at: int, in_comment: bool) -> None:
        path, fragment, (start, end), defined = token.meta["target"]
        span = self._source.saved_span(start, end) if defined else self._source.saved_span(at + start, at + end)
        embed = token.type == "image" or token.markup == "![["
        style: LinkStyle = "wiki" if token.type == "wikilink" else "markdown"
        begins = token.meta["start"]
        label = text[begins + 1 : token.meta["muted"][0] - 1] if token.type == "link_open" else token.content
        self._found.links.append(
            Link(path, fragment, self._line_at(at + begins), embed, style, span, label, in_comment)
        )

    def _addresses(self, html: str, at: int) -> None:
        effort = effort_of(self._env)
        for (path, fragment, (start, end), _), embed in addresses_in(html):
            effort.marks -= 1
            if effort.marks < 0:
                return
            span = self._source.saved_span(at + start, at + end)
            self._found.links.append(Link(path, fragment, self._line_at(at + start), embed, "html", span))

    def _line_at(self, offset: int) -> int:
        """The line that holds this offset. The offsets of successive calls must come in order."""
        self._line += self._source.text.count("\n", self._counted, offset)
        self._counted = offset
        return self._line


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged
