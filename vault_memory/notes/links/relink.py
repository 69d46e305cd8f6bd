"""Keeping a note's links pointing at the same files when files move."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from vault_memory.errors import InvalidPath
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.property_links import PropertyLink, property_links
from vault_memory.notes.links.resolve import Resolver, as_address, is_relative
from vault_memory.notes.links.spelling import in_html, in_markdown, in_wikilink, relative_path, spellings
from vault_memory.notes.structure import Link, Span, scan

Edits = dict[Span, str]
_AFTER_TARGET = re.compile(r"[ \t]*(?:#(?P<fragment>[^|\n]*?))?(?P<bar>\\?\|(?P<label>[^\n]*?))?(?=\]\])")
_WIKILINK = re.compile(r"\[\[.*?\]\]")


@dataclass(frozen=True)
class Move:
    """A move as one file sees it. See `relink` for the fields."""

    old_source: str
    new_source: str
    moved: Mapping[str, str]
    before: Resolver
    after: Resolver
    keep_text: bool = False

    def retarget(self, target: str) -> str:
        """What `target` must become: itself if it meant no file or still means the same one."""
        old_file = self.before(target, self.old_source) if target else None
        if old_file is None:
            return target
        new_file = self.moved.get(old_file, old_file)
        for candidate in (target, *spellings(target, self.old_source, old_file, self.new_source, new_file)):
            if self.after(candidate, self.new_source) == new_file:
                return candidate
        message = f"No link in {self.new_source} could point at {new_file}. Choose another name."
        raise InvalidPath(message, path=new_file)

    def retarget_markdown(self, target: str) -> str:
        """As `retarget`. A path from the note's folder stays one, since only Obsidian finds a file by its name."""
        file = self.before(target, self.old_source) if target else None
        if file is None or is_relative(target) or target != relative_path(file, self.old_source):
            return self.retarget(target)
        plain = (dotted := self.retarget(f"./{target}")).removeprefix("./")
        return plain if self.after(plain, self.new_source) == self.moved.get(file, file) else dotted

    def readdress(self, target: str) -> str:
        """As `retarget`, for an address in HTML. One that a browser could follow stays so: it finds no file by name."""
        if not target or not self.before(target, self.old_source):
            return target
        if (address := as_address(target, self.old_source, self.before)) != target:
            return self.retarget(address).removeprefix("./")
        new = self.retarget(target)
        meant = self.after(new, self.new_source)
        is_shadowed = self.after(as_address(new, self.new_source, self.after), self.new_source) != meant
        return relative_path(meant, self.new_source) if is_shadowed and meant else new


class FoundLink(NamedTuple):
    """`link.span` lies in `text`, the body or a property's value; `span` is the same place in the whole note."""

    link: Link
    text: str
    span: Span
    holder: PropertyLink | None


def relink(
    text: str,
    old_source: str,
    new_source: str,
    moved: Mapping[str, str],
    before: Resolver,
    after: Resolver,
    keep_text: bool = False,
) -> str:
    """The note `text`, which moves from `old_source` to `new_source` (or stays), with its links kept right.

    `moved` maps old files to new ones; `before` and `after` resolve `(target, source)` on either side of the move.
    A link that still means its file, or meant none, is left as it is. In any other only the target changes, keeping
    its style: a name stays a name if that finds the file and else becomes the full path; relative and full paths stay
    so; `.md`, encoding and quoting are kept. A Markdown link or HTML address that any viewer could follow stays so.
    Raises `InvalidPath` if a link cannot hold the new name.

    With `keep_text`, a wikilink that showed its target gets that as its label, so a reader sees the same words.
    """
    return apply_edits(text, link_edits(text, Move(old_source, new_source, moved, before, after, keep_text)))


def link_targets(text: str) -> list[str]:
    """The targets of a note's links as they are written, in order."""
    return [found.link.target for found in links_in(text)]


def relink_alike(text: str, before: str, after: str) -> str | None:
    """`text` with its links changed as they were from `before` to `after`. None unless only links differ in those."""
    old, new = link_targets(before), link_targets(after)
    changes = {first: second for first, second in zip(old, new, strict=False) if first != second}
    # Where one link takes another's name, it cannot be told whether a link in `text` has been changed already.
    if not changes.keys().isdisjoint(changes.values()) or _retargeted(before, changes) != after:
        return None
    return _retargeted(text, changes)


def _retargeted(text: str, changes: Mapping[str, str]) -> str:
    links = (found for found in links_in(text) if found.link.target in changes)
    return apply_edits(text, {found.span: _written(changes[found.link.target], found) for found in links})


def link_edits(text: str, move: Move) -> Edits:
    """The replacements that `relink` makes, checked by reading the result again."""
    links = list(links_in(text))
    ways = {"wiki": cache(move.retarget), "markdown": cache(move.retarget_markdown), "html": cache(move.readdress)}
    targets = [(found, ways[found.link.style](found.link.target)) for found in links]
    changed = [(found, target) for found, target in targets if target != found.link.target]
    edits = {found.span: _written(target, found) for found, target in changed}
    if move.keep_text:
        edits |= dict(filter(None, (label_edit(text, found, target, found.link.fragment) for found, target in changed)))
    if edits:
        wanted = [(target, *_rest_of(found)) for found, target in targets]
        if wanted != [(found.link.target, *_rest_of(found)) for found in links_in(apply_edits(text, edits))]:
            names = _listed(target for _, target in changed)
            raise InvalidPath(
                f"Written in the links of {move.new_source}, {names} would be read as other Markdown or YAML. "
                "Choose a name with less punctuation."
            )
    return edits


def label_edit(text: str, found: FoundLink, target: str, fragment: str) -> tuple[Span, str] | None:
    """Gives a wikilink the label that it showed. One that would only repeat its new target is taken off."""
    if found.link.style != "wiki" or not (rest := _AFTER_TARGET.match(text, found.span[1])):
        return None

    def shown(name: str, part: str) -> str:
        return " > ".join(filter(None, [name, *part.split("#")]))

    def written(label: str) -> str:
        return found.holder.escaped(label) if found.holder else label

    if (rest["label"] or "").strip():
        return (rest.span("bar"), "") if rest["label"] == written(shown(target, fragment)) else None
    start, end = text.rfind("\n", 0, rest.start()) + 1, text.find("\n", rest.end())
    line = text[start : end if end >= 0 else None]
    is_in_table = not found.holder and "|" in line and "|" in _WIKILINK.sub("", line)
    place = rest.span("bar") if rest["bar"] else (rest.end(), rest.end())
    return place, "\\" * is_in_table + "|" + written(shown(found.link.target, found.link.fragment))


def apply_edits(text: str, edits: Edits) -> str:
    pieces: list[str] = []
    done = 0
    for (start, end), replacement in sorted(edits.items()):
        pieces += (text[done:start], replacement)
        done = end
    return "".join((*pieces, text[done:]))


def links_in(text: str) -> Iterator[FoundLink]:
    """The links in a note's properties, then those in its body."""
    document = parse_document(text)
    for holder in property_links(document):
        yield FoundLink(holder.link, holder.value, holder.span, holder)
    offset = len(document.head)
    for link in scan(document.body).links:
        yield FoundLink(link, document.body, (offset + link.span[0], offset + link.span[1]), None)


def _written(target: str, found: FoundLink) -> str:
    start, end = found.link.span
    old = found.text[start:end]
    if found.link.style == "wiki":
        new = in_wikilink(target, old)
    elif found.link.style == "html":
        new = in_html(target, old)
    else:
        new = in_markdown(target, old, angled=found.text[start - 1] == "<")
    return found.holder.escaped(new) if found.holder else new


def _rest_of(found: FoundLink) -> tuple[object, ...]:
    return found.link.fragment, found.link.embed, found.link.style, found.holder and found.holder.name


def _listed(names: Iterable[str]) -> str:
    return " or ".join(map(repr, list(dict.fromkeys(names))[:3]))
