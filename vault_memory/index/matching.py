"""Which notes a query admits."""

from collections.abc import Callable
from functools import reduce
from typing import NamedTuple

import numpy as np

from vault_memory.index.analysis import fold, is_unspaced, terms_of_word, words_of
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Mask, Postings
from vault_memory.index.query import All, AnyOf, Filter, Node, Not, Query, Text

_MOST_EXPANSIONS, _MOST_IN_ALL = 1000, 4000


class Part(NamedTuple):
    """One position of a query's text, with the terms that may stand there."""

    word: str
    terms: tuple[str, ...]
    position: int


class Matcher:
    """Evaluates the parts of one query, each once."""

    def __init__(self, index: KeywordIndex, query: Query, filtered: Callable[[Filter], Mask]) -> None:
        self.index = index
        self._filtered = filtered
        self._found: dict[Text, Postings] = {}
        self._allowed = min(_MOST_EXPANSIONS, max(10, _MOST_IN_ALL // max(query.prefixes, 1)))
        self._expansions: dict[str, tuple[str, ...]] = {}
        self._unions: dict[tuple[str, ...], Postings] = {}
        self.cut_prefixes: list[str] = []

    def admitted(self, node: Node, *, loose: bool = False) -> Mask:
        """`loose` lets bare words and prefixes be absent; exclusions, phrases and filters still bind."""
        indexed: Mask = self.index.stamps != 0
        match node:
            case All(nodes):
                return reduce(np.logical_and, (self.admitted(child, loose=loose) for child in nodes), indexed)
            case AnyOf(nodes):
                nothing = np.zeros_like(indexed)
                return reduce(np.logical_or, (self.admitted(child, loose=loose) for child in nodes), nothing)
            case Not(child):
                return indexed & ~self.admitted(child)
            case Filter():
                return indexed & self._filtered(node)
            case Text(kind="word" | "prefix") if loose:
                return indexed
            case Text():
                mask = np.zeros_like(indexed)
                mask[self.find(node).notes] = True
                return mask

    def find(self, text: Text) -> Postings:
        """Where the text's words stand side by side: `wood-fired` is a phrase, with or without quotes."""
        if text not in self._found:
            first, *rest = self.parts(text)
            found = self.postings(first.terms)
            for part in rest:
                if len(found.places):
                    found = found.followed_by(self.postings(part.terms), part.position)
            self._found[text] = found
        return self._found[text]

    def parts(self, text: Text) -> list[Part]:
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
                parts.append(Part(word, (terms[0],), position))
            position += len(terms)
        return parts

    def postings(self, terms: tuple[str, ...]) -> Postings:
        if terms not in self._unions:
            self._unions[terms] = self.index.postings(*terms)
        return self._unions[terms]

    def _starting(self, prefix: str) -> tuple[str, ...]:
        if prefix not in self._expansions:
            stems = {terms_of_word(form)[0] for form in self.index.forms_starting(prefix)}
            terms = sorted(self.index.terms_starting(prefix) | stems, key=lambda term: (len(term), term))
            # One character of a script without spaces is a whole word, which the index holds in pairs.
            allowed = len(terms) if is_unspaced(prefix) else self._allowed
            if len(terms) > allowed:
                self.cut_prefixes.append(prefix)
            self._expansions[prefix] = tuple(terms[:allowed])
        return self._expansions[prefix]
