"""Loading the embedding model that the user has named, or else the one that suits the vault's languages."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from vault_memory.config.settings import EmbeddingSettings
from vault_memory.errors import Unavailable
from vault_memory.index.embedder import Embedder
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.local_model import Progress
from vault_memory.index.model_choice import is_ours_to_choose, models_to_try, needs_many_languages
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.languages import foreign_share

log = logging.getLogger(__name__)

Loader = Callable[[EmbeddingSettings, Progress], Embedder]


class Wish(NamedTuple):
    settings: EmbeddingSettings
    """The embedding settings as the user has them."""
    many_languages: bool


class Loaded(NamedTuple):
    wish: Wish
    settings: EmbeddingSettings
    """The settings of the model that was loaded."""
    embedder: Embedder
    shortfall: str | None
    """Why it is not the model that suits the vault best."""


class Loading:
    def __init__(self, catalog: Catalog, keyword: KeywordIndex, cache: Path, load: Loader) -> None:
        self._catalog, self._keyword, self._load, self._mark = catalog, keyword, load, cache / "multilingual"
        self._has_many = self._mark.exists()

    def wish(self, settings: EmbeddingSettings, *, is_indexing: bool) -> Wish:
        """While notes are still being read, a vault that has a multilingual model keeps it."""
        if not is_ours_to_choose(settings):
            return Wish(settings, many_languages=False)
        with self._catalog.database.lock:
            self._keyword.reserve(self._catalog.last_number + 1)
            share = foreign_share(self._catalog, self._keyword.lengths)
        return Wish(settings, (is_indexing and self._has_many) or needs_many_languages(share, has_them=self._has_many))

    def load(self, wish: Wish, downloading: Callable[[str, int, int], None]) -> Loaded:
        """`downloading` is told the model's name too. Raises the first model's Unavailable if none can be had."""
        self._has_many, failures = wish.many_languages, list[Unavailable]()
        self._mark.touch() if wish.many_languages else self._mark.unlink(missing_ok=True)
        for settings in models_to_try(wish.settings, many_languages=wish.many_languages):
            try:
                embedder = self._load(settings, partial(downloading, settings.model))
            except Unavailable as error:
                log.info("%s", error.message)
                failures.append(error)
            else:
                return Loaded(wish, settings, embedder, failures[0].message if failures else None)
        raise failures[0]
