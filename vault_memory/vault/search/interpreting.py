"""What a query means in this vault: whether its marks are operators, whether its words are enough, and its typos."""

from functools import cached_property

from vault_memory.index.matching import Matcher
from vault_memory.index.postings import Mask
from vault_memory.index.query import Query, literal_query
from vault_memory.model.text import caseless
from vault_memory.vault.catalog.languages import stemmed_languages
from vault_memory.vault.catalog.records import name_key
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.search.query_terms import corrections_of, parts_of
from vault_memory.vault.search.selection import Scope, in_scope, mask_of
from vault_memory.vault.search.tasks import TaskSearch

_FEW_WORDS = 3
_LONG_WORD = 6


class Lookup:
    """A query in the vault as that is during one hold of the view lock. An `earlier` one's words are not read again."""

    def __init__(self, vault: ReadableVault, query: Query, scope: Scope, earlier: "Lookup | None" = None) -> None:
        self._vault, self._scope, self.query = vault, scope, query
        self.tasks = tasks = TaskSearch(vault, query)
        stemmed, known = stemmed_languages(vault.catalog), earlier.matcher if earlier else None
        self.matcher: Matcher = Matcher(
            vault.keyword, query, lambda one: mask_of(vault, tasks.notes(one)), stemmed, known
        )

    @cached_property
    def scope(self) -> Mask:
        return in_scope(self._vault, self._scope)

    def admitted(self, *, loose: bool = False) -> Mask:
        return self.scope & self.matcher.admitted(self.query.root, loose=loose)

    def corrections(self, typed: str, *, loose: bool, literal: bool) -> dict[str, str]:
        """What was meant by each word of the query that is a typo."""
        model, matcher = self._vault.meaning.model, self.matcher
        parts = parts_of([text for text in self.query.wanted if text.kind == "word"], matcher, loose=loose)
        # A task is full of short names and jargon, each one slip from some word.
        parts = [part for part in parts if not literal or len(part.word) >= _LONG_WORD]

        def is_word(word: str) -> bool:
            return bool(model and model.embedder.has_word(word))

        return corrections_of(typed, parts, matcher, self._vault.catalog, lambda: self.scope, is_word)


def as_meant(
    vault: ReadableVault, typed: str, query: Query, scope: Scope, warnings: list[str], *, loose: bool
) -> Query:
    """The parsed query, or its bare words if its marks are part of a note's name or the quotes of prose."""
    if not query.is_plain:
        return literal_query(typed) if _is_a_name(vault, typed) else query
    if loose and typed.rstrip().endswith("?") and _is_misquoted(vault, query, scope):
        warnings.append("No note has the quoted words side by side, so the question was searched without its quotes.")
        return literal_query(typed)
    return query


def _is_a_name(vault: ReadableVault, text: str) -> bool:
    """A note may be called `[WIP] Pros AND cons`."""
    typed, entries = caseless(text.strip()), map(vault.catalog.entry, vault.catalog.having("name", name_key(text)))
    names = {caseless(name) for entry in entries if entry for name in (entry.title, entry.path.name)}
    return typed in names or bool(vault.catalog.having("alias", typed))


def _is_misquoted(vault: ReadableVault, query: Query, scope: Scope) -> bool:
    """Whether the query has a phrase, as a question has that puts a title in quotes, and no note has it so."""
    if not any(text.kind == "phrase" for text in query.wanted):
        return False
    with vault.view_lock:
        return not Lookup(vault, query, scope).admitted(loose=True).any()


def needs_meaning(vault: ReadableVault, query: Query, scope: Scope) -> bool:
    """Whether the query is more than a few words, or no note has them all. Operators ask for keywords alone."""
    if query.strict or not (wanted := query.wanted):
        return False
    if sum(len(text.text.split()) for text in wanted) > _FEW_WORDS:
        return True
    with vault.view_lock:
        return not Lookup(vault, query, scope).admitted().any()
