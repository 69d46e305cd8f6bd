"""A little of `just faults`, and proof that it would notice an error that is swallowed."""

from contextlib import suppress
from random import Random

import pytest

from tests.crashes.faults import Faults
from tests.crashes.workloads import KINDS
from tests.skips import needs_proc
from vault_memory.vault.changes import work
from vault_memory.vault.disk.staging import sync_folder

pytestmark = needs_proc


def test_an_error_is_true_and_nothing_is_lost(tmp_path):
    faults = Faults(Random(1))
    for number, kind in enumerate(KINDS):
        faults.run(tmp_path / kind, [kind], share=0.06, share_of_reads=0.1, has_renameat2=bool(number % 2))
    assert all(faults.counts[f"answered: {answer}"] for answer in ("done", "refused", "unfinished", "unconfirmed"))


def test_a_failed_sync_that_is_swallowed_is_noticed(tmp_path, monkeypatch):
    def swallowing(folder):
        with suppress(OSError):
            sync_folder(folder)

    monkeypatch.setattr(work, "sync_folder", swallowing)
    with pytest.raises(AssertionError, match="acknowledged, but is not durable"):
        Faults(Random(1)).run(tmp_path, ["new_note"], share_of_reads=0)
