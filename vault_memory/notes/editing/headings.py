"""Renaming a heading, and what the part of a link after its `#` must then be."""

import re
from collections import Counter
from functools import cache

import regex

from vault_memory.errors import InvalidArgument
from vault_memory.model.text import lines_of
from vault_memory.notes.document import parse_document
from vault_memory.notes.links.anchors import HeadingIndex, anchor_key
from vault_memory.notes.sections import locate
from vault_memory.notes.structure import Heading, scan

_MOST_CHECKED = 100
_MARKS = re.compile(r"[ \t]*(#{1,6})(?:[ \t]+|$)")
_END = re.compile(r"(?:(?<![ \t])[ \t]+\^[A-Za-z0-9-]+)?(?:(?<![ \t])[ \t]+#+)?(?<![ \t])[ \t]*$")
_NOT_IN_LINKS = re.compile(r"[#|^:\\\[\]]|%%")
_NOT_IN_SLUGS = regex.compile(r"[^\p{L}\p{M}\p{N}_ -]")


class Outline:
    """A note's headings, as links find them."""

    def __init__(self, text: str) -> None:
        self.headings = scan(parse_document(text).body).headings
        self._index, self._numbers = HeadingIndex(self.headings), {one: at for at, one in enumerate(self.headings)}
        self.slugs, repeats = list[str](), Counter[str]()
        """Each heading's name as GitHub writes it in a link."""
        for heading in self.headings:
            slug = _NOT_IN_SLUGS.sub("", heading.text.lower()).replace(" ", "-")
            self.slugs.append(f"{slug}-{repeats[slug]}" if repeats[slug] else slug)
            repeats[slug] += 1
        self.by_slug = {slug: at for at, slug in reversed(list(enumerate(self.slugs)))}

    def follow(self, fragment: str) -> list[tuple[str, int]]:
        """Each name in `Heading#Subheading`, with the number of the heading that it finds. Empty if one finds none."""
        if found := self._index.named(fragment):
            names = filter(str.strip, fragment.split("#"))
            return [(name, self._numbers[heading]) for name, heading in zip(names, found, strict=True)]
        # A heading may hold a `#` of its own.
        return [(fragment, self._numbers[one]) for one in self._index.named(fragment.replace("#", " ")) or ()]

    def leads_to(self, fragment: str, number: int) -> bool:
        return [found for _, found in self.follow(fragment)[-1:]] == [number]

    def fragment_for(self, number: int) -> str | None:
        """The shortest fragment that leads to this heading. None if another heading always comes first."""
        names, level = list[str](), 7
        for heading in reversed(self.headings[: number + 1]):
            if heading.level < level:
                names, level = [_in_link(heading), *names], heading.level
                if self.leads_to("#".join(names), number):
                    return "#".join(names)
        return None


def _in_link(heading: Heading) -> str:
    """The heading's name as Obsidian writes it in a link."""
    return " ".join(_NOT_IN_LINKS.sub(" ", heading.written).split())


class HeadingChange:
    """Two texts of a note, which have the same headings but for the names of some."""

    def __init__(self, before: str, after: str) -> None:
        self.before, self.after = Outline(before), Outline(after)
        self.fragment = cache(self._fragment)

    @property
    def keeps_levels(self) -> bool:
        return [one.level for one in self.before.headings] == [one.level for one in self.after.headings]

    @property
    def is_rename(self) -> bool:
        before, after = ([one.written for one in outline.headings] for outline in (self.before, self.after))
        return self.keeps_levels and before != after

    def _fragment(self, fragment: str, may_be_slug: bool) -> str:
        """The fragment that leads to the same heading after the change. One for a block or for nothing stays."""
        before, after = self.before, self.after
        number = before.by_slug.get(fragment) if may_be_slug else None
        if number is not None and before.headings[number].text != fragment:
            return after.slugs[number] or fragment
        if not (steps := before.follow(fragment)):
            return fragment
        if after.leads_to(fragment, number := steps[-1][1]) and all(self._is_same(at) for _, at in steps):
            return fragment
        same = "#".join(name if self._is_same(at) else _in_link(after.headings[at]) for name, at in steps)
        return same if after.leads_to(same, number) else after.fragment_for(number) or fragment

    def _is_same(self, number: int) -> bool:
        return self.before.headings[number].written == self.after.headings[number].written


def rename_heading(text: str, section: str, name: str) -> str:
    """The note `text` with a new name for a section's heading, which keeps its level and its block id.

    Refuses a name that would leave links no way to tell two headings apart.
    """
    document = parse_document(text)
    lines, structure = lines_of(document.body), scan(document.body)
    if (heading := locate(document, structure, section)[2]) is None:
        raise InvalidArgument(f"{section[:80]} is a block, and has no heading. Name a heading as the section.")
    name = _checked_name(name, heading.level)
    opening, closing = _around(lines[heading.line : heading.end_line])
    lines[heading.line : heading.end_line] = [opening + " " * opening.endswith("#"), name, closing]
    change = HeadingChange(text, renamed := document.head + "".join(lines))
    number = structure.headings.index(heading)
    if not change.keeps_levels or change.after.headings[number].written != name:
        raise InvalidArgument(f"{name[:80]!r} would be read as other Markdown there. Choose a plainer heading.")
    before, after = change.before, change.after
    alike = [at for at, one in enumerate(after.headings) if anchor_key(one.written) == anchor_key(name)]
    for other in {number, *alike[:_MOST_CHECKED]}:
        if after.fragment_for(other) is None and before.fragment_for(other) is not None:
            raise InvalidArgument(
                f"Links could not tell a heading {name[:80]!r} from another in the note. Choose other words."
            )
    return renamed


def _checked_name(name: str, level: int) -> str:
    if len(lines_of(name := name.strip())) > 1:
        raise InvalidArgument("A heading is one line. Give what belongs under it as content.")
    if marks := _MARKS.match(name):
        if len(marks[1]) != level:
            raise InvalidArgument(f"The heading stays at level {level}. Give only its text, without # marks.")
        name = name[marks.end() :]
    if not name:
        raise InvalidArgument("heading is empty. Give the heading's new text.")
    return name


def _around(lines: list[str]) -> tuple[str, str]:
    """What a heading's lines have before its text, and after it, such as a block id or an underline."""
    whole, is_underlined = "".join(lines), len(lines) > 1
    line = "".join(lines[:-1] if is_underlined else lines).rstrip("\r\n")
    marks = None if is_underlined else _MARKS.match(line)
    start = marks.end() if marks else len(line) - len(line.lstrip())
    end = max(start, found.start() if (found := _END.search(line)) else len(line))
    return whole[:start], whole[end:]
