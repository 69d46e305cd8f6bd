"""A web page as Markdown. Nothing that it names is fetched or opened."""

import base64
import hashlib
import mimetypes
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, unquote_to_bytes, urljoin

import nh3
import webencodings
from bs4 import BeautifulSoup, Tag
from bs4.dammit import EncodingDetector
from bs4.element import NavigableString
from bs4.filter import SoupStrainer
from markdownify import MarkdownConverter

from vault_memory.converters.documents.converted import Converted
from vault_memory.converters.documents.html_tree import FOOTNOTE, simplify
from vault_memory.errors import InvalidArgument
from vault_memory.notes.fences import fence_for

_UNSEEN = {"script", "style", "title", "nav", "svg", "template", "iframe", "select", "button", "annotation"}
_TAGS = nh3.ALLOWED_TAGS - _UNSEEN | {"main", "section", "tfoot", "input", "address"}
_ATTRIBUTES = {
    "*": {"id", "class", "role", "hidden"},
    "a": {"href"},
    "img": {"src", "alt"},
    "ol": {"start"},
    "input": {"type", "checked"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_INLINE = ("a", "b", "code", "em", "i", "img", "strong", "sub", "sup")
_HEAD_CHARACTERS = 200_000
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(\S+) -->")
_WEB = ("http://", "https://")
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:")
_PICTURE = re.compile(r"data:(image/[\w.+-]+)([^,]*),(.*)", re.DOTALL)
_EXTENSIONS = {"image/webp": ".webp", "image/avif": ".avif", "image/x-emf": ".emf", "image/x-wmf": ".wmf"}
_LANGUAGE = re.compile(r"(?:language-|lang-|highlight-(?:source-)?|sourceCode )([\w+#-]+)")
_MARKUP = re.compile(r"[\\`*\[\]$]|<(?=[\w/!?])|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|(?<!\S)#|([=%~])(?=\1)")
_BLOCK_START = re.compile(r"\A( ?\d{1,9}(?=[.)](?: |\Z))| ?(?=>|[-+](?:[ -]|\Z)))")
"""It ends where a backslash keeps a text from starting a list or a quote."""


def convert(data: bytes) -> Converted:
    """Converts a web page, which is read in the encoding that it declares, and else as UTF-8."""
    declared = EncodingDetector.find_declared_encoding(data, is_html=True, search_entire_document=True)
    # A declaration that could be read as ASCII is not in UTF-16, whatever it says.
    encoding = webencodings.lookup((declared or "").replace("utf-16", "utf-8")) or webencodings.UTF8
    try:
        text, _ = webencodings.decode(data, encoding, errors="strict")
    except UnicodeDecodeError as error:
        raise InvalidArgument(
            f"It is not {encoding.name} (at byte {error.start}). Name its encoding in a <meta charset>."
        ) from None
    head = BeautifulSoup(text[:_HEAD_CHARACTERS], "html.parser", parse_only=SoupStrainer(["title", "link", "base"]))
    stated = [str(tag["href"]) for tag in head.select("base[href], link[rel=canonical][href]")]
    addresses = (*_SAVED_FROM.findall(text, 0, _HEAD_CHARACTERS), *stated)
    address = next((one for one in addresses if one.startswith(_WEB)), "")
    converted = from_markup(text, address)
    title = " ".join(head.title.get_text().split())[:300] if head.title else ""
    converted.properties = {name: value for name, value in (("title", title), ("source", address[:2000])) if value}
    return converted


def from_markup(markup: str, address: str = "") -> Converted:
    """Converts HTML that is already decoded. `address` is where the page was on the web, if that is known."""
    # nh3 closes the tags that a browser would close, which Python's parser does not.
    schemes = {"http", "https", "mailto", "tel", "ftp", "data"}
    sound = nh3.clean(markup, _TAGS, _UNSEEN, _ATTRIBUTES, link_rel=None, url_schemes=schemes)
    tree, writer = BeautifulSoup(sound, "html.parser"), _Writer(address)
    simplify(tree)
    return Converted(writer.convert_soup(tree).strip() + "\n", pictures=writer.pictures)


class _Writer(MarkdownConverter):
    """Writes the Markdown of Obsidian, in which more characters have a meaning than in CommonMark."""

    def __init__(self, address: str) -> None:
        super().__init__(heading_style="atx", bullets="-", table_infer_header=True, wrap=True, wrap_width=None)
        self._address = address
        self.pictures: dict[str, bytes] = {}

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = _MARKUP.sub(r"\\\g<0>", text)
        return text if parent_tags.isdisjoint(("td", "th")) else text.replace("|", r"\|")

    def process_text(self, el: NavigableString, parent_tags: set[str]) -> Any:
        text, before = super().process_text(el, parent_tags), el.previous_sibling  # type: ignore[misc]
        follows_words = isinstance(before, Tag) and before.name in _INLINE
        is_safe = follows_words or not parent_tags.isdisjoint(("_inline", "_noformat"))
        return text if is_safe else _BLOCK_START.sub(r"\1\\", text)

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        target = self._destination(str(el.get("href", "")), self._address)
        if not (target and text.strip()) or "_noformat" in parent_tags or "\n\n" in text.strip():
            return text
        return text.replace(text.strip(), f"[{text.strip()}]({target})", 1)

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        source, label = str(el.get("src", "")), self.escape(" ".join(str(el.get("alt", "")).split()), {"td"})
        if inside := _PICTURE.match(source):
            source = self._kept(*inside.groups())
        # A browser saves a page's pictures beside it, and leaves a path from the root only to those that it did not.
        target = self._destination(source, self._address if source.startswith("/") else "")
        return f"![{label}]({target})" if target else label

    def _kept(self, media_type: str, parameters: str, content: str) -> str:
        with suppress(ValueError):
            data = unquote_to_bytes(content)
            data = base64.b64decode(data) if parameters.endswith("base64") else data
            if extension := _EXTENSIONS.get(media_type) or mimetypes.guess_extension(media_type):
                self.pictures[name := f"attachments/{hashlib.sha256(data).hexdigest()[:16]}{extension}"] = data
                return name
        return ""

    def _destination(self, target: str, base: str) -> str:
        """Returns a link's destination for Markdown, or an empty text if it would lead nowhere from a note."""
        if not (target := target.strip()) or target.startswith(("#", "data:")):
            return ""
        with suppress(ValueError):
            target = urljoin(base or "https:" * target.startswith("//"), target)
        if not _SCHEME.match(target):
            if not (path := re.split("[?#]", target)[0].replace("\\", "/")) or path.startswith("/"):
                return ""
            target = path if path.startswith(("./", "../")) else f"./{path}"
        return re.sub(r"[\s()<>|\\]", lambda found: quote(found[0]), target)

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        around = (el.code, el, *el.find_parents(limit=2))
        classes = (" ".join(tag.get_attribute_list("class")) for tag in around if tag)
        language = next((found[1] for names in classes if (found := _LANGUAGE.search(names))), "")
        for line_break in el.find_all("br"):
            line_break.replace_with("\n")
        fence = fence_for(code := el.get_text().strip("\n"))
        return f"\n\n{fence}{language}\n{code}\n{fence}\n\n" if code.strip() else ""

    def convert_code(self, el: Tag, text: str, parent_tags: set[str]) -> Any:
        text = text if parent_tags.isdisjoint(("td", "th")) else text.replace("|", r"\|")
        return super().convert_code(el, text, parent_tags)  # type: ignore[misc]

    def convert_input(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        is_task = el.get("type") == "checkbox" and "li" in parent_tags
        return f"[{'x' if el.has_attr('checked') else ' '}] " if is_task else ""

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if number := el.get(FOOTNOTE):
            return f"[^{number}]"
        return f"<{el.name}>{text}</{el.name}>" if text.strip() and "_noformat" not in parent_tags else text

    convert_sub = convert_sup

    def convert_footnote(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"\n\n[^{el[FOOTNOTE]}]: " + re.sub(r"\n(?=.)", "\n    ", text.strip()) + "\n\n"
