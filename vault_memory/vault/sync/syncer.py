"""Running syncs one at a time, when asked and by the clock."""

import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from vault_memory.errors import InvalidArgument, NotFound, Unavailable, VaultError
from vault_memory.git.command import Git
from vault_memory.git.repository import Repository
from vault_memory.vault.changes.writable import WritableVault
from vault_memory.vault.store.worker import Worker
from vault_memory.vault.sync.state import SyncState, as_text

if TYPE_CHECKING:
    from vault_memory.vault.sync.branch import Report

Environment = Mapping[str, str] | None
_TICK = 1.0
_WAIT_SECONDS = 120


@contextmanager
def _disk_failures_explained() -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise Unavailable(
            f"The sync stopped part of the way: {cause}. Nothing is lost, and the next sync does the rest. Check the"
            " disk and its free space."
        ) from error


class Syncer:
    def __init__(self, vault: WritableVault, reload_settings: Callable[[], object]) -> None:
        self._vault, self._reload_settings = vault, reload_settings
        self._lock = threading.Lock()
        self.state = SyncState.load(vault.history)
        self.worker = Worker("sync", self._step)
        self._environment: Environment = None
        """The variables of the last user who synced. An owner that a client started may lack an SSH agent."""
        self._tried_at = 0.0
        self._recovered = False
        self.running = bool(self.state.unfinished)
        """Whether a sync is under way. Finishing an interrupted one counts too."""

    def git(self, environment: Environment = None) -> Git:
        self._environment = environment or self._environment
        return Git(self._vault.root, inherited=self._environment, stopping=self.worker.stopping)

    def repository(self, environment: Environment = None) -> Repository:
        self._vault.folder.require_present()
        if repository := Repository.around(git := self.git(environment)):
            return repository
        # A missing git is the first thing to mend.
        git.run("version")
        raise NotFound("The vault is not in a git repository. Set it up with `vault-memory sync --setup URL`.")

    @contextmanager
    def changing(self) -> Iterator[SyncState]:
        """Lends the state while no sync runs, and stores it afterwards."""
        if not self._lock.acquire(timeout=_WAIT_SECONDS):
            raise Unavailable("Another sync is still running. See the status, and retry when it ends.")
        try:
            yield self.state
        finally:
            try:
                with _disk_failures_explained():
                    self.state.store(self._vault.history)
            finally:
                self._lock.release()
                self.worker.wake()

    def sync(self, environment: Environment = None, *, is_asked_for: bool = True) -> "Report":
        from vault_memory.vault.sync.cycle import Cycle

        vault = self._vault
        with self.changing() as state:
            self.running, self._tried_at = True, time.time()
            try:
                with _disk_failures_explained():
                    report = Cycle(vault, self.repository(environment), state).run(is_asked_for=is_asked_for)
                state.synced_at, state.error = time.time(), None
            except VaultError as error:
                state.error = as_text(error.message)
                raise
            finally:
                vault.commits.follow(self.git())
                self.running = False
        self._reload_settings()
        vault.indexer.catch_up(patience=_WAIT_SECONDS)
        return report

    def allow(self, path: str, environment: Environment = None) -> None:
        """Lets through what holds this file back now, and nothing that is added to it later."""
        from vault_memory.vault.sync.cycle import Cycle

        with self.changing() as state:
            held = Cycle(self._vault, self.repository(environment), state).holds()
            given = path.strip("/")
            file = given if given in held or not given else self._vault.names.file(given)
            if file not in held:
                raise NotFound(f"Nothing holds {path} back. See the status for what is.", path=path)
            if not held[file].marks:
                raise InvalidArgument(f"{path} cannot be allowed. {held[file].reason}", path=path)
            state.allowed += held[file].marks
            state.held.pop(file, None)

    def close(self) -> None:
        """A sync under way stops at its next git command."""
        self.worker.stop()
        with self._lock:
            self.running = False

    def _step(self) -> float | None:
        if not self._recovered:
            self._recovered = True
            self._recover()
        if not self.state.auto:
            return None
        settings, now, changed = self._vault.settings.user.sync, time.time(), self._vault.indexer.last_change
        is_quiet = now - changed >= settings.quiet_seconds and self._tried_at < changed and not self.state.error
        if is_quiet or now - self._tried_at >= settings.interval_seconds:
            # The status shows why, and the interval brings the next try.
            with suppress(VaultError):
                self.sync(is_asked_for=False)
        return min(_TICK, settings.quiet_seconds)

    def _recover(self) -> None:
        """The sooner an interrupted sync is finished, the fewer edits meet its half-written files."""
        if self.state.unfinished:
            from vault_memory.vault.sync.cycle import Cycle

            with suppress(VaultError), self.changing() as state:
                try:
                    Cycle(self._vault, self.repository(), state).branch.finish_interrupted()
                finally:
                    self.running = False
