"""What it takes to change a vault."""

import threading

from vault_memory.vault.changes.committer import Committer
from vault_memory.vault.changes.displaced import DisplacedFiles
from vault_memory.vault.indexing.watch import Watcher
from vault_memory.vault.reading.readable import ReadableVault
from vault_memory.vault.store.worker import Worker


class WritableVault(ReadableVault):
    """Locks are taken in this order: the syncer's, `move_lock`, the folder's, `view_lock`."""

    committer: Committer
    displaced: DisplacedFiles
    watcher: Watcher
    move_checker: Worker
    move_lock: threading.RLock
    """Held by what rearranges the vault, or needs it not to be rearranged: moves, batches, undos, syncs and backups."""
