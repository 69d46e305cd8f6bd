"""What it takes to read and search a vault."""

import threading
from pathlib import Path
from typing import Self

import numpy as np

from vault_memory.config.places import Places
from vault_memory.config.settings import Settings
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Mask
from vault_memory.model.access import Access
from vault_memory.vault.catalog.catalog import Catalog
from vault_memory.vault.catalog.supersession import Supersession
from vault_memory.vault.disk.checkout import Checkout
from vault_memory.vault.disk.exclusions import Exclusions
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.disk.names import Names
from vault_memory.vault.history.history import History
from vault_memory.vault.history.observer import Observer
from vault_memory.vault.indexing.commits import Commits
from vault_memory.vault.indexing.document_texts import DocumentTexts
from vault_memory.vault.indexing.indexer import Indexer
from vault_memory.vault.indexing.vectors.meaning import Meaning


class ReadableVault:
    """The stores of an open vault, as one caller may see them. A function that takes this cannot change a file."""

    whole: Self
    """The same vault with nothing hidden."""
    access: Access
    is_admin: bool

    # These show only what the caller may see.
    names: Names
    history: History
    catalog: Catalog
    supersession: Supersession
    keyword: KeywordIndex

    root: Path
    places: Places
    checkout: Checkout
    folder: VaultFolder
    observer: Observer
    indexer: Indexer
    documents: DocumentTexts
    commits: Commits
    meaning: Meaning
    view_lock: threading.RLock
    """Held while the catalog and the keyword index change or are searched."""

    @property
    def settings(self) -> Settings:
        return self.folder.settings

    @property
    def exclusions(self) -> Exclusions:
        return self.folder.exclusions

    def visible(self) -> Mask:
        """The file numbers that the caller may see. The caller holds the view lock."""
        return np.ones(len(self.keyword.stamps), bool)
