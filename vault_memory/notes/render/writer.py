"""Block tokens as HTML."""

from collections import Counter
from dataclasses import dataclass
from html import escape

from markdown_it.token import Token

from vault_memory.notes.render.code import code_html
from vault_memory.notes.render.elements import block_anchor, element, numbered, start_tag
from vault_memory.notes.render.headings import PageHeadings
from vault_memory.notes.render.later import DISPLAYED_FORMULA, Later
from vault_memory.notes.render.phrases import Embed, PhraseWriter
from vault_memory.notes.syntax.plain import plain_text

_CALLOUTS = (
    *("note", "abstract summary tldr", "info", "todo", "tip hint important", "success check done"),
    *("question help faq", "warning caution attention", "failure fail missing", "danger error", "bug", "example"),
    "quote cite",
)
_CANONICAL = {name: names.split()[0] for names in _CALLOUTS for name in names.split()}


@dataclass(frozen=True, slots=True)
class OutlineEntry:
    """A heading of the note itself. `anchor` is its element's id."""

    level: int
    text: str
    anchor: str


class BlockWriter:
    """Writes one note. `first_line` is the file line of its body, or None if it is embedded: it has no anchors."""

    def __init__(
        self, tokens: list[Token], phrases: PhraseWriter, first_line: int | None, *, tickable: bool = False
    ) -> None:
        self.outline: list[OutlineEntry] = []
        self._tokens = tokens
        self._phrases = phrases
        self._first_line = first_line
        self._tickable = tickable
        self._anchors: Counter[str] = Counter()
        self._headings = PageHeadings(tokens)
        self._closers: list[str] = []
        self._checkbox = ""

    def write(self) -> str:
        pieces = []
        for index, token in enumerate(self._tokens):
            if token.nesting > 0:
                opening, closing = self._container(token, index)
                pieces.append(opening)
                self._closers.append(closing)
            elif token.nesting < 0:
                if missing := token.meta.get("missing"):
                    pieces.append(element("td", {"colspan": str(missing)}, ""))
                # Footnotes defined inside footnotes leave the tokens unbalanced.
                pieces.append(self._closers.pop() if self._closers else "")
            else:
                pieces.append(self._leaf(token, index))
        return "".join(pieces)

    def _container(self, token: Token, index: int) -> tuple[str, str]:
        """The HTML that opens a container block, and the HTML that closes it."""
        attributes: dict[str, str | None] = {}
        match token.type:
            case "paragraph_open":
                return "", ""
            case "heading_open":
                attributes["id"] = self._heading_id(token, index)
                return self._spare_anchors(token, 0) + start_tag(token.tag, attributes), f"</{token.tag}>\n"
            case "blockquote_open" if "callout" in token.meta:
                return self._callout(token, index)
            case "callout_title_open":
                return self._callout_title(index)
            case "table_open":
                opening = start_tag("div", {"class": "table-scroll", "id": self._block_id(token)})
                return f"{self._spare_anchors(token, 1)}{opening}<table>", "</table></div>\n"
            case "th_open" | "td_open" if token.meta["align"]:
                attributes["class"] = f"align-{token.meta['align']}"
            case "list_item_open" if "task" in token.meta:
                attributes = self._task(token, index)
            case "footnote_block_open":
                return '<section class="footnotes"><ol>', "</ol></section>\n"
            case "footnote_open":
                return start_tag("li", {"id": self._phrases.footnote_id(token, reference=False)}), "</li>\n"
        if "start" in token.attrs:
            attributes["start"] = str(token.attrs["start"])
        opening = start_tag(token.tag, {"id": self._block_id(token), **attributes})
        return self._spare_anchors(token, 1) + opening, f"</{token.tag}>\n"

    def _leaf(self, token: Token, index: int) -> str:
        match token.type:
            case "inline":
                return self._inline(token, index)
            case "html_block":
                return self._spare_anchors(token, 0) + self._phrases.authored.rebuild(token.content)
            case "footnote_anchor":
                return "" if token.hidden else self._backlink(token)
            case "math_block":
                formula = self._phrases.budget.later(Later(DISPLAYED_FORMULA, token.content))
                html = element("div", {"class": "math-block", "id": self._block_id(token)}, formula)
            case "hr":
                html = start_tag("hr", {"id": self._block_id(token)})
            case _:
                html = self._code(token)
        return f"{self._spare_anchors(token, 1)}{html}\n"

    def _inline(self, token: Token, index: int) -> str:
        opening = self._tokens[index - 1]
        runs = self._phrases.write(token.children or [])
        if opening.type == "callout_title_open" and not runs:
            return escape(self._tokens[index - 2].meta["callout"].capitalize())
        if opening.type != "paragraph_open":
            return "".join(runs)
        checkbox, self._checkbox = self._checkbox, ""
        runs = _extended(runs, checkbox, self._backlinks_after(index))
        if opening.hidden:
            return "".join(runs)
        if len(runs) == 1 and not isinstance(runs[0], Embed):
            return f"{self._spare_anchors(opening, 1)}{element('p', {'id': self._block_id(opening)}, runs[0])}\n"
        blocks = (run if isinstance(run, Embed) else f"<p>{run}</p>\n" for run in runs)
        return self._spare_anchors(opening, 0) + "".join(blocks)

    def _backlinks_after(self, index: int) -> str:
        end = index + 1
        while self._tokens[end].type == "footnote_anchor":
            self._tokens[end].hidden = True
            end += 1
        return "".join(map(self._backlink, self._tokens[index + 1 : end]))

    def _backlink(self, token: Token) -> str:
        url = f"#{self._phrases.footnote_id(token, reference=True)}"
        return " " + element("a", {"class": "footnote-backref", "href": url, "aria-label": "Back to the text"}, "↩︎")

    def _code(self, token: Token) -> str:
        language = next(iter(token.info.lower().split()), "")
        budget, linker = self._phrases.budget, self._phrases.linker
        if not language.startswith(".") and linker.site.draws_later(language):
            place = budget.later(Later(language, token.content, holder=linker.source))
            return element("div", {"id": self._block_id(token)}, place)
        budget.coloured_characters -= len(token.content)
        code = code_html(token.content, language if budget.coloured_characters >= 0 else "")
        attributes = {"class": "highlight", "data-language": language or None, "id": self._block_id(token)}
        return element("pre", attributes, f"<code>{code}</code>")

    def _callout(self, token: Token, index: int) -> tuple[str, str]:
        tag = "details" if token.meta["fold"] else "div"
        attributes = {
            "class": "callout",
            "data-callout": _CANONICAL.get(token.meta["callout"].lower(), "note"),
            "open": "" if token.meta["fold"] == "+" else None,
            "id": self._block_id(token),
        }
        closing = "</div>" if self._has_body(index) else ""
        return self._spare_anchors(token, 1) + start_tag(tag, attributes), f"{closing}</{tag}>\n"

    def _callout_title(self, index: int) -> tuple[str, str]:
        tag = "summary" if self._tokens[index - 1].meta["fold"] else "div"
        body = '<div class="callout-content">' if self._has_body(index - 1) else ""
        return start_tag(tag, {"class": "callout-title"}), f"</{tag}>{body}"

    def _has_body(self, callout: int) -> bool:
        """Whether anything follows the callout's title, which is three tokens."""
        return self._tokens[callout + 4].type != "blockquote_close"

    def _task(self, item: Token, index: int) -> dict[str, str | None]:
        mark, _, line = item.meta["task"]
        done = mark != " " and self._phrases.linker.site.is_done(mark)
        attributes = {
            "type": "checkbox",
            "class": "task-checkbox",
            "checked": "" if done else None,
            "data-task": None if mark in " xX" else mark,
            "aria-label": plain_text(self._tokens[index + 2].children or [])[:100] or "Task",
        }
        state = {"data-line": str(self._first_line + line)} if self._tickable else {"disabled": ""}
        self._checkbox = start_tag("input", attributes | state) + " "
        return {"class": "task task-done" if done else "task", "data-task": mark}

    def _heading_id(self, opening: Token, index: int) -> str | None:
        if self._first_line is None:
            return None
        text, anchor = plain_text(self._tokens[index + 1].children or []), self._headings.anchors[index]
        if not opening.level:
            self.outline.append(OutlineEntry(int(opening.tag[1]), text, anchor))
        return anchor

    def _block_ids(self, token: Token) -> list[str]:
        return [] if self._first_line is None else list(token.meta.get("ids", {}).values())

    def _block_id(self, token: Token) -> str | None:
        names = self._block_ids(token)
        return numbered(block_anchor(names[0]), self._anchors) if names else None

    def _spare_anchors(self, token: Token, taken: int) -> str:
        """Empty elements for the block's ids beyond the `taken` that its own element carries."""
        names = self._block_ids(token)[taken:]
        return "".join(element("span", {"id": numbered(block_anchor(name), self._anchors)}, "") for name in names)


def _extended(runs: list[str], before: str, after: str) -> list[str]:
    """`runs` with HTML joined to the first and last run of text."""
    if before:
        runs = [before + runs[0], *runs[1:]] if runs and not isinstance(runs[0], Embed) else [before, *runs]
    if after:
        runs = [*runs[:-1], runs[-1] + after] if runs and not isinstance(runs[-1], Embed) else [*runs, after]
    return runs
