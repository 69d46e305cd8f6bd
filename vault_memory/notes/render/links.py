"""Where links lead and how embedded media are shown."""

import posixpath
import re
from dataclasses import dataclass
from html import escape
from urllib.parse import quote

from vault_memory.model.paths import NotePath
from vault_memory.notes.render.clean import SCHEMES
from vault_memory.notes.render.elements import block_anchor, element, start_tag
from vault_memory.notes.render.headings import PageHeadings
from vault_memory.notes.render.site import Site
from vault_memory.notes.syntax.links import IMAGE_SIZE, Target
from vault_memory.notes.syntax.plain import shown_target

_MEDIA = {
    **dict.fromkeys((".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"), "img"),
    **dict.fromkeys((".flac", ".m4a", ".mp3", ".ogg", ".wav", ".3gp"), "audio"),
    **dict.fromkeys((".mkv", ".mov", ".mp4", ".ogv", ".webm"), "video"),
}
_ATTACHMENTS = {*_MEDIA, ".pdf", ".canvas", ".base"}
_PAGE = re.compile(r"\bpage=[0-9]+")
_LONGEST_URL = 4096


@dataclass(frozen=True)
class LinkWriter:
    """The links of the note `source`. `on_page` is false if it is embedded, and its anchors so are elsewhere."""

    site: Site
    source: str
    on_page: bool
    headings: PageHeadings | None = None
    """The page's headings, if they are at hand."""

    def file_of(self, target: Target) -> str | None:
        return self.site.resolve(target.path, self.source) if target.path else self.source

    def internal(self, target: Target) -> dict[str, str | None]:
        """The attributes of a link into the vault."""
        file = self.file_of(target)
        if file is None and _extension(target.path) in _ATTACHMENTS:
            return {"class": "internal-link is-unresolved"}
        if file is None:
            return {"class": "internal-link is-unresolved", "href": self.site.create_url(target.path, self.source)}
        if NotePath(file).kind == "base":
            return {"class": "internal-link", "href": self.site.heading_url(file, target.fragment)}
        if not NotePath(file).is_note:
            page = _PAGE.search(target.fragment)
            return {"class": "file-link", "href": self.site.file_url(file) + (f"#{page[0]}" if page else "")}
        return {"class": "internal-link", "href": self._place_in(file, target.fragment)}

    def _place_in(self, file: str, fragment: str) -> str:
        here = self.on_page and file == self.source
        if fragment.startswith("^"):
            anchor = block_anchor(fragment[1:])
            return f"#{quote(anchor)}" if here else self.site.note_url(file, anchor)
        if not fragment:
            return self.site.note_url(file, "")
        if here and self.headings:
            return f"#{quote(self.headings.anchor_of(fragment))}"
        return self.site.heading_url(file, fragment)

    def external(self, url: str) -> dict[str, str | None]:
        """The attributes of a link out of the vault: none if a browser should not follow it."""
        safe = _safe_url(url)
        return {"class": "external-link", "href": safe} if safe else {}

    def attachment(self, target: Target, label: str) -> str:
        """An embed shown without reading the file: an image or player, else a link."""
        file = self.file_of(target)
        text, size = split_size(label)
        if file and (tag := _MEDIA.get(_extension(file))):
            return _media(tag, self.site.file_url(file), text or posixpath.basename(file), size)
        shown = escape(text or shown_target(target))
        if file is None and _extension(target.path) in _ATTACHMENTS:
            return element("span", {"class": "missing-file"}, shown)
        link = self.internal(target)
        return element("a", link | {"class": f"{link['class']} embed-link"}, shown)

    def remote(self, url: str, label: str, *, in_link: bool, loadable: bool = True) -> str:
        """An image or player for a file on another host if the site allows those, else a link to it."""
        text, size = split_size(label)
        safe = _safe_url(url)
        if safe is None:
            return escape(text)
        if loadable and self.site.remote_images and safe.lower().startswith("http"):
            return _media(_MEDIA.get(_extension(re.split("[?#]", safe)[0]), "img"), safe, text, size)
        shown = escape(text or safe)
        return shown if in_link else element("a", {"class": "external-link remote-media", "href": safe}, shown)


def split_size(label: str) -> tuple[str, dict[str, str | None]]:
    """`text|200x80` as the text and the size attributes. Either part may be missing."""
    text, _, last = label.rpartition("|")
    if size := IMAGE_SIZE.fullmatch(last):
        return text.removesuffix("\\").strip(), {"width": size[1], "height": size[2]}
    return label, {}


def _extension(path: str) -> str:
    return posixpath.splitext(path)[1].lower()


def _safe_url(url: str) -> str | None:
    if url.startswith("//"):
        url = f"https:{url}"
    return url if len(url) <= _LONGEST_URL and url.partition(":")[0].lower() in SCHEMES else None


def _media(tag: str, url: str, text: str, size: dict[str, str | None]) -> str:
    if tag == "img":
        return start_tag(tag, {"src": url, "alt": text, **size, "loading": "lazy"})
    return element(tag, {"src": url, "title": text or None, **size, "controls": "", "preload": "metadata"}, "")
