"""The few lines of a passage that show why it was found."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from vault_memory.index.analysis import is_unspaced, lead_of, located_terms, located_words
from vault_memory.index.kinship import further_terms, languages_among
from vault_memory.index.matching import Part
from vault_memory.model.passage import Passage

LENGTH = 300
_LEAD = 80
_SENTENCE_END = re.compile(r"\n|[.!?]\s|[。！？]")
_BLANK = "\0 \t\r\n"
_FLAT = bytes(ord(" ") if chr(code).isspace() else code for code in range(256)).lower()
_UNKNOWN = b"?"
"""What a character beyond ASCII becomes. Its word may fold to any term."""
_LINE_MARKS = re.compile(
    r"\n[ \t>]*(?:#{1,6}[ \t]|\[![\w-]+\][+-]?|[`~]{3,}.*|[-|:= \t]{3,}\r?$|[-*+] |\| ?)?", re.MULTILINE
)
_BOX = re.compile(r"[ \t>]*+(?:[-*+]|[0-9]{1,9}[.)])[ \t]++(\[.\] )")
_LABEL = re.compile(r"!?\[([^\[\]]*)\]\0|\[\^[\w-]+\]:?")
_WIKILINK = re.compile(r"(!?)\[\[([^\[\]|\0\n]++)(?:\0|\|([^\[\]\n]*+))?\]\]")
_INLINE_MARKS = {" |\r": " ", " |\n": " ", " | ": " · "} | dict.fromkeys(("**", "![[", "[[", "]]", "`", "\0"), "")


@dataclass(frozen=True)
class Snippet:
    text: str
    line: int
    heading: str


def snippet_of(passage: Passage, weights: Mapping[str, float], phrase: Sequence[Part] = ()) -> Snippet:
    """The stretch with the phrase, or else the greatest weight of distinct terms. What a reader sees is preferred."""
    text = passage.visible
    hits = _phrase_hits(text, phrase, weights)
    hidden = not hits and passage.muted and _phrase_hits(passage.text, phrase, weights)
    hits = hits or ([] if hidden else _hits(text, weights))
    if hidden := hidden or (not hits and passage.muted and _hits(passage.text, weights)):
        text, hits = passage.text, hidden
    start, at = _densest(text, hits, weights) if hits else [len(text) - len(text.lstrip(_BLANK))] * 2
    start = start if hidden else _past_heading(passage, text, start)
    end = start + LENGTH
    if end < len(text) and (space := text.rfind(" ", end - 30, end)) > at:
        end = space
    before = "… " if hits and start and not _SENTENCE_END.search(text, max(0, start - 2), start) else ""
    if (box := _BOX.match(text, text.rfind("\n", 0, start) + 1)) and box.start(1) < start:
        before = f"{box[1]}… "
    after = " …" if text[end:].strip(_BLANK) else ""
    at = at if hidden else passage.offset_of(at)
    above = passage.text[:at]
    line = passage.line + above.count("\n") + above.count("\r") - above.count("\r\n")
    return Snippet(before + plain(text[start:end]) + after, line, passage.heading_at(at))


def _past_heading(passage: Passage, text: str, start: int) -> int:
    """A result shows its heading already, so a snippet that would open with it starts on the next line."""
    offset = passage.offset_of(start)
    below = text.find("\n", start) + 1
    opens_with_it = below and any(begin <= offset < end for begin, end, _ in passage.headings)
    return below if opens_with_it and text[below:].strip(_BLANK) else start


def plain(text: str) -> str:
    """The text on one line, without the commonest marks but with a task's box. It is never parsed again."""
    text = _LINE_MARKS.sub("\n", f"\n{text}\n")
    if "[[" in text:
        text = _WIKILINK.sub(_link_as_read, text)
    if "]\0" in text or "[^" in text:
        text = _LABEL.sub(r"\1", text)
    for mark, replacement in _INLINE_MARKS.items():
        text = text.replace(mark, replacement)
    return " ".join(text.split())


def _link_as_read(link: re.Match[str]) -> str:
    """A wikilink's label, or else its note and headings. A block's id and an embed's folder or size are left out."""
    is_embed, target, label = link.groups()
    if label and not (is_embed and label[0].isdigit()):
        return label
    path, *places = target.split("#")
    headings = (place for place in places if not place.startswith(("^", "page=", "height=")))
    return " > ".join(filter(None, (path.rpartition("/")[2] if is_embed else path, *headings)))


def highlights(text: str, terms: Mapping[str, float]) -> list[tuple[int, int]]:
    """The spans of `text` that hold these terms, joined where they touch."""
    spans: list[tuple[int, int]] = []
    for term, start, end in sorted(_with_further_terms(text, languages_among(terms)), key=lambda found: found[1:]):
        if term in terms:
            spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    return spans


def terms_in(text: str, languages: frozenset[str]) -> Iterator[str]:
    """Every term that the index has for a text, in no order. `languages` are those to stem it in besides English."""
    return chain.from_iterable(_terms_in(piece, languages) for piece in text.split())


def has_side_by_side(text: str, phrase: Sequence[Part]) -> bool:
    starts = [start for _, start, _ in located_terms(text)]
    languages = languages_among([term for part in phrase for term in part.terms + part.inside])
    placed = {(start, term) for term, start, _ in _with_further_terms(text, languages)}
    return any(
        all((any((starts[at + part.position], term) in placed for term in part.terms + part.inside)) for part in phrase)
        for at in range(len(starts) - phrase[-1].position)
    )


def _with_further_terms(text: str, languages: Collection[str]) -> list[tuple[str, int, int]]:
    words = (found for found in located_words(text) if not is_unspaced(found[0]))
    further = [(term, start, end) for word, start, end in words for term in further_terms(word, languages)]
    return [*located_terms(text), *further]


def _hits(text: str, weights: Mapping[str, float]) -> list[tuple[int, str]]:
    """Where the wanted terms stand. Only the pieces between spaces that may hold one are taken apart."""
    flat, pieces = b" %b " % text.encode("ascii", "replace").translate(_FLAT), {}
    leads, languages = _leads_and_languages(tuple(weights))
    for lead in leads:
        at = flat.find(lead)
        while at > 0:
            start, end = flat.rfind(b" ", 0, at), flat.find(b" ", at)
            pieces[start], at = text[start : end - 1], flat.find(lead, end)
    found = [(at, _terms_in(piece, languages)) for at, piece in pieces.items()]
    return sorted([(at + start, term) for at, terms in found for term, start in terms.items() if term in weights])


@lru_cache(maxsize=16)
def _leads_and_languages(terms: tuple[str, ...]) -> tuple[set[bytes], frozenset[str]]:
    """What a word that has one of these terms starts with, and their languages. Every hit of a search has the same."""
    leads = {_UNKNOWN, *(lead_of(term).encode("ascii", "replace") for term in terms)} - {b""}
    return leads, frozenset(languages_among(terms))


def _phrase_hits(text: str, phrase: Sequence[Part], weights: Mapping[str, float]) -> list[tuple[int, str]]:
    located = list(located_terms(text)) if phrase else []
    for at in range(len(located) - phrase[-1].position) if phrase else ():
        if all(located[at + part.position][0] in part.terms for part in phrase):
            found = (located[at + part.position] for part in phrase)
            return [(start, term) for term, start, _ in found if term in weights]
    return []


@lru_cache(maxsize=20_000)
def _terms_in(piece: str, languages: frozenset[str]) -> dict[str, int]:
    """The terms of a piece of text, each with the offset at which it first stands."""
    return {term: start for term, start, _ in reversed(_with_further_terms(piece, languages))}


def _densest(text: str, hits: list[tuple[int, str]], weights: Mapping[str, float]) -> tuple[int, int]:
    """Where the snippet starts, and where its most telling term stands."""
    starts, terms = zip(*hits, strict=True)
    window = hits
    if starts[-1] - starts[0] > LENGTH - _LEAD:
        windows = (hits[n : bisect_right(starts, start + LENGTH - _LEAD)] for n, start in enumerate(starts[:50]))
        window = max(windows, key=lambda window: sum(weights[term] for term in sorted({term for _, term in window})))
    first = window[0][0]
    earliest = max(0, first - _LEAD)
    start = max((found.end() for found in _SENTENCE_END.finditer(text, earliest, first)), default=None)
    if start is None:
        start = earliest and (text.find(" ", earliest, first) + 1 or earliest)
    return start, max(window, key=lambda hit: weights[hit[1]] / terms.count(hit[1]))[0]
