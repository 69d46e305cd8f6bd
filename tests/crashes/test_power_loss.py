"""A little of `just power-loss`, and proof that it would notice a missing fsync."""

import os
from random import Random

import pytest

from tests.crashes.power_loss import PowerCuts
from tests.crashes.workloads import KINDS
from tests.skips import needs_proc
from vault_memory.vault.changes import work
from vault_memory.vault.disk import replacing, staging

pytestmark = needs_proc


def test_no_change_is_lost_or_torn(tmp_path):
    counts = PowerCuts(Random(1)).run(tmp_path, KINDS, share=0.08, most=16)
    assert counts["states"] > 2 * counts["actions"] > 50


def test_nor_is_one_that_a_sync_brings_or_that_is_renamed_by_linking(tmp_path):
    cuts = PowerCuts(Random(2))
    cuts.run(tmp_path / "move", ["move"], tries_first_start=False, has_renameat2=False)
    counts = cuts.run(tmp_path / "sync", ["sync"], share=0.1, tries_first_start=False, has_renameat2=False)
    assert counts["states in move"] > 1 and counts["states in sync"] > 1


@pytest.mark.parametrize("module", [work, staging, replacing])
def test_a_folder_that_is_not_synced_is_noticed(tmp_path, monkeypatch, module):
    monkeypatch.setattr(module, "sync_folder", lambda folder: None)
    with pytest.raises(AssertionError, match="Power cut in action"):
        PowerCuts(Random(3)).run(tmp_path, ["move"], tries_first_start=False, has_renameat2=False)


def test_a_file_that_is_not_synced_is_noticed(tmp_path, monkeypatch):
    def stage(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", lambda descriptor: None)
            return staging.stage(*arguments)

    monkeypatch.setattr("vault_memory.vault.changes.steps.put.stage", stage)
    with pytest.raises(AssertionError, match="acknowledged, and is lost"):
        PowerCuts(Random(3)).run(tmp_path, ["edit"], share=0)
