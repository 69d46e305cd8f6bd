"""Makes each call of a recorded workload fail in turn, and checks the error, the files and what a retry leaves."""

import errno
import os
import sqlite3
import sys
import threading
from collections import Counter
from contextlib import ExitStack, closing
from itertools import pairwise
from random import Random
from typing import NamedTuple
from unittest.mock import patch

from tests.crashes.calls import READS
from tests.crashes.crash_states import Cache, after_all_of
from tests.crashes.trials import differences, files_of, run_from_command_line, trial_in
from tests.crashes.workloads import KINDS
from tests.harness import eventually
from vault_memory.errors import VaultError
from vault_memory.vault.changes import committer
from vault_memory.vault.store import worker

IN_SQLITE = {
    errno.ENOSPC: "database or disk is full",
    errno.EIO: "disk I/O error",
    errno.EACCES: "attempt to write a readonly database",
}
_NEED_NO_SPACE = ("unlink", "rmdir", "truncate", "chmod", *READS)
_SHARES = {"sync": 0.2}
"""A sync takes as long as twenty other actions, so each seed tries only some of its faults."""


class Fault(NamedTuple):
    at: int
    """The number of the call that fails first."""
    error: int
    reach: str
    """`once`; or until it is mended, on that call's `drive`, which is the vault's or history's, or `everywhere`."""
    ending: str
    """What comes first once it is mended: the committer's `worker`, the `indexer`, or a `restart`."""


class Injector:
    """A handler of intercepted calls. It counts this thread's that change something, and the committer's reads."""

    def __init__(self, root, fault=None):
        self._root, self._fault, self._thread = f"{root}/", fault, threading.current_thread()
        self.counted, self.first = [], None

    def __call__(self, call, carry_out):
        if not self._fails(call):
            return carry_out()
        if call.name == "commit":
            raise sqlite3.OperationalError(IN_SQLITE[self._fault.error])
        if call.name == "write":
            carry_out()
            os.truncate(call.subject, max(0, os.fstat(call.subject).st_size - 9))
        raise OSError(self._fault.error, os.strerror(self._fault.error), call.paths[0])

    def _fails(self, call):
        fault, first = self._fault, self.first
        if first:
            is_spared = call.name in READS and first.name not in READS
            is_spared |= fault.error == errno.ENOSPC and call.name in _NEED_NO_SPACE
            is_reached = fault.reach == "everywhere" or self._is_in_vault(call) == self._is_in_vault(first)
            return fault.reach != "once" and is_reached and not is_spared
        if threading.current_thread() is self._thread and (call.name not in READS or _is_committing()):
            if fault and len(self.counted) == fault.at:
                self.first = call
            self.counted.append(call)
        return bool(self.first)

    def _is_in_vault(self, call):
        return f"{call.paths[0]}/".startswith(self._root)


def _is_committing():
    frame = sys._getframe()
    while frame and frame.f_code.co_filename != committer.__file__:
        frame = frame.f_back
    return bool(frame)


class Faults:
    def __init__(self, random):
        self._random, self.counts = random, Counter()

    def run(self, folder, kinds, *, share=1.0, share_of_reads=1.0, **options):
        """`share` of the faults are tried, and of those in calls that only read, `share_of_reads` of that."""
        self._share, self._share_of_reads = share, share_of_reads
        with trial_in(folder, **options) as self._trial, patch.object(worker, "_FIRST_RETRY", 0.02):
            recorder, done = self._trial.record(kinds, self._random)
            cache, start = Cache(recorder), 0
            for before, this in pairwise(done):
                for event in recorder.events[start : before.end]:
                    cache.take(event)
                state, start = cache.with_all_kept(), before.end
                self.counts["actions"] += 1
                for fault in self._faults(state, this.action):
                    injector = Injector(self._trial.disk.root, fault)
                    try:
                        self._check(state, before.outcome, this, injector, fault)
                    except (AssertionError, VaultError) as error:
                        raise AssertionError(f"{fault} in {injector.first} of {this.action}: {error}") from error
        return self.counts

    def _faults(self, state, action):
        """Each call fails once with one error, and lastingly with another."""
        trial, random = self._trial, self._random
        trial.disk.replay(state)
        with closing(trial.start()) as vault, trial.interception.handled_by(Injector(trial.disk.root)) as counter:
            vault.call(action.operation, **action.arguments)
        for at, call in enumerate(counter.counted):
            is_read = call.name in READS
            errors = [error for error in IN_SQLITE if not (is_read and error == errno.ENOSPC)]
            reaches = ("once", random.choice(["drive", "everywhere"]))
            for error, reach in zip(random.sample(errors, 2), reaches, strict=True):
                if random.random() < self._share * (self._share_of_reads if is_read else 1):
                    yield Fault(at, error, reach, random.choice(["worker", "indexer", "restart"]))

    def _check(self, state, before, this, injector, fault):
        trial, action = self._trial, this.action
        trial.disk.replay(state)
        with ExitStack() as stack:
            vault = stack.enter_context(closing(trial.start()))
            recorder = stack.enter_context(trial.recording(follows_git=False))
            with trial.interception.handled_by(injector):
                answer = self._answer(vault, action, fault)
                self._require_true(answer, before, this, recorder)
                if fault.ending == "indexer":
                    vault.vault.indexer.catch_up(patience=0)
                elif fault.ending == "restart":
                    vault.close()
            if fault.ending == "restart":
                # A process cannot know what an earlier one has left for the system to write out.
                recorder = stack.enter_context(trial.recording(follows_git=False))
                vault = stack.enter_context(closing(trial.start()))
            elif fault.ending == "indexer":
                vault.vault.indexer.catch_up_with_disk()
            self._wait_for_rest(vault)
            is_to_retry = answer in ("refused", "cut short") or (action.kind == "sync" and answer != "done")
            is_to_retry |= answer == "unknown" and files_of(trial.state()) == before.files
            if answer == "refused":
                assert not (wrong := differences(trial.outcome(vault), before)), f"It was refused, but left {wrong}"
            # Writing a text again changes nothing, and must still not be acknowledged before it is durable.
            if is_to_retry or (action.operation == "memory_write" and fault.ending != "restart"):
                vault.call(action.operation, **action.arguments)
                self._require_durable(this, recorder)
            wrong = differences(trial.outcome(vault), this.outcome, may_be_external=not action.is_planned)
            assert not wrong, f"It was {answer}, and ended with {wrong}"
        if injector.first:
            self.counts.update(["faults", f"faults in {injector.first.name}", f"answered: {answer}"])

    def _answer(self, vault, action, fault):
        """What the caller is told has become of the action."""
        try:
            vault.call(action.operation, **action.arguments)
        except VaultError as error:
            message = error.message
            assert error.code in ("UNAVAILABLE", "FORBIDDEN"), f"{error.code}: {message}"
            assert os.strerror(fault.error) in message or IN_SQLITE[fault.error] in message, f"No cause in: {message}"
        else:
            return "done"
        if "Nothing was changed" in message:
            return "refused"
        if action.kind == "sync":
            return "cut short"
        told = {"only partly made": "unfinished", "has not confirmed": "unconfirmed", "outcome is unknown": "unknown"}
        return next((answer for words, answer in told.items() if words in message), "refused")

    def _require_true(self, answer, before, this, recorder):
        if answer == "done":
            self._require_durable(this, recorder)
        elif answer == "refused":
            assert files_of(self._trial.state()) == before.files, "It was refused, but has changed a file"

    def _require_durable(self, this, recorder):
        with self._trial.interception.unseen():
            cache = after_all_of(recorder)
        assert files_of(self._trial.state()) == this.outcome.files, "It was acknowledged, but is not done"
        assert files_of(cache.with_all_lost()) == this.outcome.files, "It was acknowledged, but is not durable"

    def _wait_for_rest(self, vault):
        """Nobody has to ask for a change to be finished, or for its temporary files to be removed."""
        whole = vault.vault
        eventually(lambda: not (whole.committer.plans.unfinished() or list(vault.root.rglob("*.tmp"))))
        eventually(lambda: not (whole.committer.worker.failure or whole.indexer.worker.failure))


def run_at_full_size(folder, seed):
    faults = Faults(Random(seed))
    for number, kind in enumerate([*KINDS, "sync"]):
        share, has_renameat2 = _SHARES.get(kind, 1), bool((number + seed) % 2)
        faults.run(folder / kind, [kind], share=share, share_of_reads=0.15, has_renameat2=has_renameat2)
    return faults.counts


if __name__ == "__main__":
    run_from_command_line("faults", __doc__, run_at_full_size)
