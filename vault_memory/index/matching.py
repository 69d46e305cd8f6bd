"""Which notes a query admits."""

from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple

import numpy as np

from vault_memory.index import kinship
from vault_memory.index.analysis import fold, is_unspaced, terms_of_word, words_of
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Ints, Mask, Postings
from vault_memory.index.query import All, AnyOf, Filter, Node, Not, Query, Text

_MOST_EXPANSIONS, _MOST_IN_ALL = 1000, 4000


class Part(NamedTuple):
    """One position of a query's text, with the terms that may stand there."""

    word: str
    terms: tuple[str, ...]
    position: int
    inside: tuple[str, ...] = ()
    """The terms of the identifiers and compounds that the word is a part of."""


def as_whole_words(node: Node) -> Node:
    """Makes each bare word match only whole words, so that `-java` leaves `JavaScript` in."""
    match node:
        case All(nodes) | AnyOf(nodes):
            return type(node)(tuple(map(as_whole_words, nodes)))
        case Text(kind="word"):
            return Text(node.text, "phrase")
    return node


def _may_be_absent(node: Node) -> bool:
    return isinstance(node, Text) and node.kind != "phrase"


class Matcher:
    """Evaluates the parts of one query, each once."""

    def __init__(
        self,
        index: KeywordIndex,
        query: Query,
        filtered: Callable[[Filter], Mask],
        stemmed: Mapping[str, int],
        earlier: "Matcher | None" = None,
    ) -> None:
        """`stemmed` has the number of notes that are stemmed in each language besides English.

        Of an `earlier` matcher of the same query it takes each word's terms, but no postings, which may have changed.
        """
        self.index, self._stemmed = index, stemmed
        self._parts: dict[Text, list[Part]] = earlier._parts if earlier else {}
        self._words: dict[tuple[str, bool], tuple[tuple[str, ...], tuple[str, ...]]] = {}
        self._filtered = filtered
        self._found: dict[Text, Postings] = {}
        self._allowed = min(_MOST_EXPANSIONS, max(10, _MOST_IN_ALL // max(query.prefixes, 1)))
        self._expansions: dict[str, tuple[str, ...]] = {}
        self._unions: dict[tuple[str, ...], Postings] = {}
        self.cut_prefixes: list[str] = earlier.cut_prefixes if earlier else []

    def admitted(self, node: Node, *, loose: bool = False) -> Mask:
        """`loose` lets bare words and prefixes be absent; exclusions, phrases and filters still bind."""
        indexed: Mask = self.index.stamps != 0
        match node:
            case All(nodes):
                binding = (one for one in nodes if not (loose and _may_be_absent(one)))
                return reduce(np.logical_and, (self.admitted(one, loose=loose) for one in binding), indexed)
            case AnyOf(nodes):
                nothing = np.zeros_like(indexed)
                return reduce(np.logical_or, (self.admitted(child, loose=loose) for child in nodes), nothing)
            case Not(child):
                return indexed & ~self.admitted(as_whole_words(child))
            case Filter():
                return indexed & self._filtered(node)
            case Text() if loose and _may_be_absent(node):
                return indexed
            case Text():
                mask = np.zeros_like(indexed)
                first, *rest = self.parts(node)
                for notes in [self.find(node).notes] if rest else self.notes_with(first):
                    mask[notes] = True
                return mask

    def notes_with(self, part: Part) -> list[Ints]:
        """The notes that have the part as a word, and those that have it inside one. Scoring reads both anyway."""
        return [self.postings(terms).notes for terms in (part.terms, part.inside) if terms]

    def find(self, text: Text) -> Postings:
        """Where the text's words stand side by side: `wood-fired` is a phrase, with or without quotes."""
        if text not in self._found:
            first, *rest = self.parts(text)
            found = self.postings(first.terms + first.inside)
            for part in rest:
                if len(found.notes):
                    found = found.followed_by(self.postings(part.terms + part.inside), part.position)
            self._found[text] = found
        return self._found[text]

    def parts(self, text: Text) -> list[Part]:
        if text not in self._parts:
            self._parts[text] = self._parts_of(text)
        return self._parts[text]

    def _parts_of(self, text: Text) -> list[Part]:
        parts, position = [], 0
        words = words_of(text.text)
        for number, word in enumerate(words, 1):
            terms = terms_of_word(word)
            if is_unspaced(word) and len(terms) > 1:
                # In a note the last character may pair with one more.
                parts += [Part(term, (term,), at) for at, term in enumerate(terms[:-1], position)]
            elif is_unspaced(word) or (text.kind == "prefix" and number == len(words)):
                parts.append(Part(f"{word}*", self._starting(terms[0] if is_unspaced(word) else fold(word)), position))
            else:
                same, inside = self._kin(word, is_whole=text.kind == "phrase")
                parts.append(Part(word, same, position, inside))
            position += len(terms)
        return parts

    def _kin(self, word: str, *, is_whole: bool) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The terms of the word in any of its forms, and those of the longer words that hold it."""
        if (word, is_whole) not in self._words:
            (term,), languages = terms_of_word(word), [one for one in self._stemmed if kinship.has_stem(word, one)]
            # A stemmer may cut a bare word further than it cuts that word with an ending.
            stems = (
                one for language in languages for one in (kinship.stem_term(word, language), f"{fold(word)} {language}")
            )
            same = (term, *dict.fromkeys(stems))
            piece = kinship.piece_term(term)
            inside = [piece] if not is_whole and len(self.postings((piece,)).notes) else []
            may_be_a_part = not is_whole and len(fold(word)) >= kinship.LEAST_PART
            for language in kinship.COMPOUNDING.intersection(languages) if may_be_a_part else ():
                # A word that is in more notes than that language has is of another.
                if len(self.postings(same).notes) <= 2 * self._stemmed[language]:
                    inside += self._compounds(word, language)
            self._words[word, is_whole] = same, tuple(sorted(set(inside).difference(same))[:_MOST_EXPANSIONS])
        return self._words[word, is_whole]

    def _compounds(self, word: str, language: str) -> list[str]:
        """The terms of the compounds that start or end with the word."""
        stem, found = kinship.stem_term(word, language).partition(" ")[0], []
        for part in {part for part in (fold(word), stem) if len(part) >= kinship.LEAST_PART}:
            least, ending = max(len(part), len(stem)) + kinship.LEAST_REST, f" {language}"
            starting = (term for term in self.index.terms_starting(part) if term.endswith(ending))
            found += [term for term in starting if term.index(" ") >= least]
            forms = (form[1:].partition(" ") for form in self.index.forms_starting(kinship.BACKWARDS + part[::-1]))
            found += [term for spelled, _, term in forms if len(spelled) >= least and term.endswith(ending)]
        return found

    def postings(self, terms: tuple[str, ...]) -> Postings:
        if terms not in self._unions:
            self._unions[terms] = self.index.postings(*terms)
        return self._unions[terms]

    def _starting(self, prefix: str) -> tuple[str, ...]:
        if prefix not in self._expansions:
            # The words of notes that are out of sight must neither use up the allowance nor lend their stems.
            held, forms = self.index.held_by(self.index.stamps != 0, prefix)
            own, stems = {term for term in held if " " not in term}, {terms_of_word(form)[0] for form in forms}
            terms = sorted(own | stems, key=lambda term: (len(term), term))
            # One character of a script without spaces is a whole word, which the index holds in pairs.
            allowed = len(terms) if is_unspaced(prefix) else self._allowed
            if len(terms) > allowed:
                self.cut_prefixes.append(prefix)
            self._expansions[prefix] = tuple(terms[:allowed])
        return self._expansions[prefix]
