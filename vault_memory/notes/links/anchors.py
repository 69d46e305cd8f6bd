"""Which heading or block the part of a link after its `#` names."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from vault_memory.model.text import caseless, lines_of
from vault_memory.notes.document import Document
from vault_memory.notes.excalidraw import is_drawing
from vault_memory.notes.sections import heading_key
from vault_memory.notes.structure import Heading, LinkStyle, scan

_PUNCTUATION = re.compile(r"""[][!"#$%&()*+,.:;<=>?@^`{|}~/\\]""")
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_STATED_ID = re.compile(r"""\s(?:id|name)\s*=\s*["']?([^\s"'>]+)|\{:?\s*#([^\s}]+)""", re.IGNORECASE)
_ID_AT_LINE_END = re.compile(r"\s\^([A-Za-z0-9-]++)\s*+\Z")
_NESTED_HEADING = re.compile(r"[ \t>*+\-0-9.)]*+#{1,6}[ \t](.*)")
_MADE_BY_A_BROWSER_OR_SITE = re.compile(r"top|:~:.*|L[0-9]+(?:-L[0-9]+)?|(?:user-content-)?fn(?:ref)?[-:]?\w+", re.I)


def anchor_key(text: str) -> str:
    """What Obsidian compares of a heading and a link: case is ignored, and most punctuation counts as a space."""
    return caseless(" ".join(_PUNCTUATION.sub(" ", text).split()))


class HeadingIndex:
    """One note's headings, for matching many links against them."""

    def __init__(self, headings: Sequence[Heading]) -> None:
        self._headings, self._by_key = headings, _grouped(headings, anchor_key)

    def named(self, fragment: str) -> list[Heading] | None:
        """The heading that each step of `Kiln#Vents` names, by Obsidian's rules. None if a step names none.

        A step names the first heading with its text, as written or as shown, that is later and deeper than the step
        before. A block's `^id` and a footnote's `[^1]` name no heading.
        """
        if fragment.lstrip("#").startswith(("^", "[^")):
            return None
        return _descent(self._by_key.get(anchor_key(step), ()) for step in _steps(fragment))

    def meant(self, fragment: str) -> Heading | None:
        """The heading to show a reader: as `named`, but one that is spelled as the link has it comes first.

        To Obsidian, `C`, `C++` and `C#` are one name, so a link that is to be written must go by `named`.
        """
        spelled = self._by_spelling
        if whole := spelled.get(heading_key(fragment)):
            return whole[0]
        choices = (
            spelled.get(heading_key(step)) or self._by_key.get(anchor_key(step), ()) for step in _steps(fragment)
        )
        found = _descent(choices) or self.named(fragment)
        return found[-1] if found else None

    @cached_property
    def _by_spelling(self) -> dict[str, list[Heading]]:
        return _grouped(self._headings, heading_key)


def _steps(fragment: str) -> Iterator[str]:
    return filter(str.strip, fragment.split("#"))


def _grouped(headings: Sequence[Heading], key_of: Callable[[str], str]) -> dict[str, list[Heading]]:
    groups: dict[str, list[Heading]] = {}
    for heading in headings:
        for key in {key_of(heading.written), key_of(heading.text)}:
            groups.setdefault(key, []).append(heading)
    return groups


def _descent(choices: Iterable[Sequence[Heading]]) -> list[Heading] | None:
    """From each list, the first heading that is later and deeper than the one before."""
    found: list[Heading] = []
    for headings in choices:
        line, level = (found[-1].line, found[-1].level) if found else (-1, 0)
        if (heading := next((one for one in headings if one.line > line and one.level > level), None)) is None:
            return None
        found.append(heading)
    return found


class Anchors:
    """All the places in one note at which a link can point."""

    def __init__(self, document: Document) -> None:
        self._document, self._structure = document, scan(document.body)
        self._headings = HeadingIndex(self._structure.headings)
        self._blocks = {name.lower() for name in self._structure.block_ids}

    def lacks(self, fragment: str, style: LinkStyle) -> bool:
        """Whether the note surely has no such place. Any link but a wikilink may name one as a web page would."""
        name = fragment.strip("#")
        # The plugin resolves links into a drawing, and the end of a note that is too large has not been read.
        if is_drawing(self._document) or self._structure.problem:
            return False
        if name.startswith("^"):
            return name[1:].lower() not in self._blocks and name[1:].lower() not in self._ids_inside_blocks
        if name.startswith("[^"):
            return caseless(f"{name}:") not in self._caseless_body
        if self._headings.named(name) is not None:
            return False
        # A heading may hold a `#` of its own.
        if "#" in name and self._headings.named(name.replace("#", " ")):
            return False
        return style == "wiki" or not (_MADE_BY_A_BROWSER_OR_SITE.fullmatch(name) or _slug(name) in self._web_ids)

    @cached_property
    def _ids_inside_blocks(self) -> set[str]:
        """The block ids that end a line in the middle of a list item. Obsidian's help leaves open if they count."""
        lines = lines_of(self._document.body)
        items = (lines[block.line : block.end_line] for block in self._structure.blocks if block.kind == "item")
        return {found[1].lower() for item in items for line in item if (found := _ID_AT_LINE_END.search(line))}

    @cached_property
    def _caseless_body(self) -> str:
        return caseless(self._document.body)

    @cached_property
    def _web_ids(self) -> set[str]:
        """The ids that GitHub and site generators give to headings, where repeats are numbered, and stated ones."""
        counts = Counter(map(_slug, self._heading_texts()))
        numbered = (f"{slug}{number or ''}" for slug, count in counts.items() for number in range(count))
        return {*numbered, *(_slug(found[1] or found[2]) for found in _STATED_ID.finditer(self._document.body))}

    def _heading_texts(self) -> Iterator[str]:
        yield from (heading.text for heading in self._structure.headings)
        lines = lines_of(self._document.body)
        for block in self._structure.blocks:
            if block.kind == "other" and (found := _NESTED_HEADING.match(lines[block.line])):
                yield found[1]


def _slug(text: str) -> str:
    """Sites differ in what they make of spaces and punctuation, so only the letters and digits are compared."""
    return _NOT_ALPHANUMERIC.sub("", caseless(text))
