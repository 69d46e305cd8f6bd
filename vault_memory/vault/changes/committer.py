"""Carrying out a change set: it is refused whole, or it is finished, also after a kill.

Everything is checked and every new file is written under a temporary name before the first step. The steps then go in
waves. Those of one wave share no path, so after a kill each can tell from the disk whether it was done. A wave ends
with its folders synced, and with one transaction that tells history and takes its steps off the stored plan.
"""

import logging
import math
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path

from vault_memory.errors import Conflict, Unavailable, VaultError
from vault_memory.model.paths import NotePath, is_hidden
from vault_memory.vault.changes.change_set import ChangeSet, Expected, present_receipt
from vault_memory.vault.changes.displaced import DisplacedFiles, Origin
from vault_memory.vault.changes.steps import Put, Step
from vault_memory.vault.changes.stored_steps import from_stored, to_stored
from vault_memory.vault.changes.unrecorded import Unrecorded
from vault_memory.vault.changes.work import Interference, Work
from vault_memory.vault.disk import files
from vault_memory.vault.disk.folder import VaultFolder
from vault_memory.vault.disk.locks import PathSet
from vault_memory.vault.disk.staging import has_leftovers, remove_abandoned, remove_leftovers, sync_again
from vault_memory.vault.history.folders import record_folder
from vault_memory.vault.history.observer import Observer
from vault_memory.vault.history.plans import Plans
from vault_memory.vault.store.worker import Worker

log = logging.getLogger(__name__)

_AT_ONCE = 50
"""After this many steps, other writers get the disk."""
_TRIES = 20

Changed = Callable[[Iterable[NotePath]], object]
_Numbered = list[tuple[int, Step]]


class Stale(Conflict):
    """The files are no longer as the change set expects, and nothing was changed. One made afresh may succeed."""

    def __init__(self, path: NotePath) -> None:
        message = f"Another program keeps changing {path.wire}, so nothing was written. Retry in a moment."
        super().__init__(message, path=path.wire)


class Unfinished(Unavailable):
    """The disk failed after the first step. The rest stays in the plan, and is tried again."""


class Committer:
    def __init__(self, folder: VaultFolder, observer: Observer, displaced: DisplacedFiles, changed: Changed) -> None:
        """`changed` is told of the notes and attachments that have changed."""
        self._folder, self._observer, self._displaced, self._changed = folder, observer, displaced, changed
        self._history, self.plans = observer.history, Plans(observer.history.database)
        self._swept: set[str] = set()
        self._unrecorded = Unrecorded(folder.disk_lock)
        observer.record_our_own = self._catch_up
        self.worker = Worker("unfinished changes", self.finish_interrupted)

    def commit(self, changes: ChangeSet, changed: Changed | None = None) -> list[tuple[NotePath, str]]:
        """Carries out a change set and returns notices about its files. `changed` replaces the committer's own."""
        try:
            # Even a change set of no steps tells its caller that what is in the files is safe.
            with suppress(sqlite3.Error):
                self._catch_up()
            return self._commit(changes, changed or self._changed) if changes.steps else []
        finally:
            if self._unrecorded or has_leftovers(self._folder.root):
                self.worker.wake()

    def _catch_up(self) -> None:
        """Does what the disk has refused to do for earlier change sets."""
        try:
            sync_again(self._folder.root)
            self._unrecorded.catch_up()
        except OSError as error:
            cause = f"An earlier change is not safely on the disk yet: {files.reason_of(error)}."
            raise Unavailable(f"{cause} Nothing was changed. Check the disk and retry.") from error

    def _commit(self, changes: ChangeSet, changed: Changed) -> list[tuple[NotePath, str]]:
        steps = changes.steps
        is_one_write = len(steps) == 1 and isinstance(steps[0], Put)
        with (
            self._folder.path_locks.hold(changes.paths),
            closing(Work(self._folder.root)) as work,
            self._folder.names.writing(steps[0].path) if is_one_write else nullcontext(),
        ):
            self._check(changes, work, reads_files=not is_one_write)
            plan = self._store(steps) if len(steps) > 1 or steps[0].needs_plan else None
            self._folder.being_changed[id(work)] = work.touched
            try:
                _Run(self, plan, work).finish(list(enumerate(steps)))
            finally:
                del self._folder.being_changed[id(work)]
                if self._folder.ignores_case and not is_one_write:
                    self._folder.names.forget({path.folder for path in work.touched})
                present_receipt().has_changed_files |= bool(work.touched)
                changed([path for path in work.touched if not is_hidden(path)])
        return work.notices

    def _check(self, changes: ChangeSet, work: Work, *, reads_files: bool) -> None:
        """Prepares the steps, and raises Stale if a file is not as expected. A single write compares its file later."""
        for path, expected in changes.expected.items():
            if not self._history_agrees(path, expected):
                raise Stale(path)
        for step in changes.steps:
            with files.reported_for(_wire(step)):
                for path in step.paths:
                    self._folder.require_present(path)
                    self._sweep(path.folder)
                try:
                    step.prepare(work)
                except FileNotFoundError:
                    raise Stale(step.path) from None
        for path, expected in changes.expected.items() if reads_files else ():
            with files.reported_for(path.wire):
                found = files.snapshot(work.root / path, math.inf) if expected.digest else None
                if bool(self._folder.kind_at(path)) != expected.exists or (found and found.digest != expected.digest):
                    raise Stale(path)

    def _history_agrees(self, path: NotePath, expected: Expected) -> bool:
        # A save must succeed though history is broken.
        with suppress(sqlite3.Error):
            if expected.version is not None:
                head = self._history.present(path)
                found = (head.id, head.version) if head else (0, self._history.numbers.highest(path))
                return found == (expected.note, expected.version)
        return True

    def _sweep(self, folder: str) -> None:
        """No survey comes to a hidden or excluded folder to clean up after an earlier owner's kill."""
        if folder not in self._swept:
            self._swept.add(folder)
            is_left_out = is_hidden(folder) or self._folder.exclusions.ignores(folder, folder=True)
            if is_left_out and (full := self._folder.root / folder).resolve() == full:
                remove_abandoned(full)

    def _store(self, steps: Sequence[Step]) -> int:
        try:
            return self.plans.add(map(to_stored, steps))
        except sqlite3.OperationalError as error:
            message = f"History cannot store the change: {error}. Nothing was changed. Free some disk space and retry."
            raise Unavailable(message) from error

    def finish_interrupted(self) -> None:
        """Finishes the stored plans that a kill or a failing disk has cut short. One that had not begun is dropped."""
        failure = None
        self._catch_up()
        for plan in self.plans.unfinished():
            try:
                self._resume(plan)
            except (VaultError, sqlite3.Error) as error:
                failure = error
        if failure:
            raise failure
        with files.reported_for("/"):
            remove_leftovers(self._folder.root)

    def _resume(self, plan: int) -> None:
        paths = {path for _, step in self._steps_left(plan) for path in step.paths}
        # Once its paths are ours, nobody else is carrying it out.
        with self._folder.path_locks.hold(paths), closing(Work(self._folder.root)) as work:
            self._catch_up()
            steps = self._steps_left(plan)
            if steps and all(paths.issuperset(step.paths) for _, step in steps):
                for path in paths:
                    self._folder.require_present(path)
                try:
                    _Run(self, plan, work, is_resumed=True).finish(steps)
                finally:
                    self._changed([path for path in work.touched if not is_hidden(path)])
        for _, notice in work.notices:
            log.warning("While finishing an interrupted change: %s", notice)

    def _steps_left(self, plan: int) -> _Numbered:
        return [(number, from_stored(*stored)) for number, *stored in self.plans.steps_left(plan)]  # type: ignore[arg-type]


class _Run:
    """One pass through a change set's steps. The caller holds their paths."""

    def __init__(self, committer: Committer, plan: int | None, work: Work, *, is_resumed: bool = False) -> None:
        self._committer, self._history, self._plan, self._work = committer, committer._history, plan, work
        self._is_resumed, self._is_begun = is_resumed, False
        self._applied: list[Step] = []
        self._finished: list[int] = []

    def finish(self, steps: _Numbered) -> None:
        committer, left = self._committer, len(steps)
        self._is_begun = steps[0][0] != 0
        try:
            for start in range(0, len(steps), _AT_ONCE):
                if start:
                    # A lock does not go to who has waited longest, so this thread would take it again at once.
                    time.sleep(0.002)
                with committer._folder.disk_lock:
                    for wave in _waves(steps[start : start + _AT_ONCE]):
                        self._take(wave, is_last=not (left := left - len(wave)))
        except Exception as error:
            if self._plan is None:
                if self._is_begun and isinstance(error, OSError):
                    raise files.unconfirmed(_wire(steps[0][1]), error) from error
                raise
            if not self._is_begun:
                with suppress(OSError, sqlite3.Error):
                    committer._unrecorded.record(partial(committer.plans.drop, self._plan))
                if not (self._is_resumed and isinstance(error, Stale)):
                    raise
            else:
                if not self._is_resumed:
                    committer.worker.wake()
                raise _unfinished(steps, error) from error

    def _take(self, wave: _Numbered, *, is_last: bool) -> None:
        try:
            if self._is_resumed:
                wave = self._not_yet_done(wave)
            for number, step in wave:
                with files.reported_for(_wire(step)):
                    self._apply(step)
                self._finished.append(number)
        except Exception:
            with suppress(OSError, sqlite3.Error):
                self._record()
            raise
        try:
            self._record()
        except sqlite3.Error as error:
            if self._is_resumed or not is_last:
                raise
            log.exception("Cannot record a change")
            self._work.notices.append(
                (wave[0][1].path, f"The change is made, but history could not record it yet: {error}.")
            )
            self._committer.worker.wake()

    def _not_yet_done(self, wave: _Numbered) -> _Numbered:
        rest = []
        for number, step in wave:
            with files.reported_for(_wire(step)):
                is_done = step.resume(self._history, self._work)
            if is_done:
                self._applied.append(step)
                self._finished.append(number)
            else:
                rest.append((number, step))
        self._is_begun |= bool(self._finished)
        if not self._is_begun:
            raise Stale(wave[0][1].path)
        self._record()
        return rest

    def _apply(self, step: Step) -> None:
        waiting = [step]
        for _ in range(_TRIES):
            try:
                while waiting:
                    waiting[0].apply(self._work)
                    self._applied.append(waiting.pop(0))
                    self._is_begun = True
                return
            except Interference:
                if not self._is_begun:
                    raise Stale(step.path) from None
                # What is observed next must not take our own steps for another program's.
                self._record()
                waiting[:1] = waiting[0].instead(self._committer._observer, self._work)
        raise Stale(step.path)

    def _record(self) -> None:
        work = self._work
        try:
            if self._applied or self._finished:
                self._committer._unrecorded.record(self._tell_history, may_be_dropped=self._plan is None)
        except sqlite3.Error:
            # An earlier change may have been the one to meet this, and a save must succeed though history is broken.
            _make_durable(self._applied, work)
            raise
        finally:
            while work.displaced:
                path, file, held = work.displaced.pop(0)
                self._committer._displaced.watch(Origin(path, work.notes.pop(path, None)), file, held)

    def _tell_history(self) -> None:
        """History hears of nothing that a power cut could still undo."""
        history, work = self._history, self._work
        _make_durable(self._applied, work)
        with history.database.transaction():
            for step in self._applied:
                for folder in reversed(work.made.get(step, [])):
                    if step.writer and not is_hidden(made := folder.relative_to(work.root).as_posix()):
                        record_folder(history, step.writer.change, made)
                step.record(history, work)
            if self._plan is not None:
                self._committer.plans.finish(self._plan, self._finished)
        self._applied, self._finished = [], []


def _make_durable(steps: list[Step], work: Work) -> None:
    work.sync_folders()
    for step in steps:
        step.complete(work)
    work.sync_folders()


def _waves(steps: _Numbered) -> Iterator[_Numbered]:
    wave, taken = steps[:1], None
    for number, step in steps[1:]:
        taken, paths = taken or PathSet(wave[0][1].paths), PathSet(step.paths)
        if taken.overlaps(paths):
            yield wave
            wave, taken = [], PathSet()
        wave.append((number, step))
        taken.add(paths)
    yield wave


def _wire(step: Step) -> str:
    """The path to name in an error: the one that is not in the trash."""
    return next((path for path in step.paths if not is_hidden(path)), step.path).wire


def _unfinished(steps: _Numbered, error: Exception) -> Unfinished:
    change = next((step.writer.change for _, step in steps if step.writer and step.writer.change), None)
    cause = files.reason_of(error)
    return Unfinished(
        f"The change is only partly made: {cause}. The rest is kept, and is finished as soon as that is mended."
        + f" To give it up, undo {change}." * bool(change),
        path=error.path if isinstance(error, VaultError) else None,
        details={"changeId": change} if change else None,
    )


def commit_without_owner(root: Path, step: Step) -> bool:
    """Carries out one step in a folder that this process has not opened as a vault. False if its file is in the way.

    History learns of it as of another program's change.
    """
    with closing(Work(root)) as work:
        try:
            step.apply(work)
        except Interference:
            return False
        _make_durable([step], work)
    return True
