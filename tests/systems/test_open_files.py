"""Files that are really open. Windows, and Wine among its own programs, then refuses to rename or delete them."""

import os
import threading

from tests.harness import refused
from tests.skips import only_on_windows
from vault_memory.system.holds import open_without_holding


def test_our_reading_keeps_no_editor_from_renaming_or_deleting(tmp_path):
    (file := tmp_path / "Töpfe 窯.md").write_bytes(b"hot\r\n\x1a.")
    with open_without_holding(file) as opened:
        file.rename(tmp_path / "Oven.md").unlink()
        assert opened.read() == b"hot\r\n\x1a."
    assert not any(name.endswith(".md") for name in os.listdir(tmp_path))


@only_on_windows("an open file can be replaced")
def test_a_write_outlasts_a_brief_hold_and_names_a_lasting_one(open_vault):
    vault = open_vault({"Kiln.md": "hot"})
    with (vault.root / "Kiln.md").open("rb") as held:
        with refused("UNAVAILABLE", "another program has it open"):
            vault.write("/Kiln", "cold\n")
        assert (sorted(os.listdir(vault.root)), held.read()) == ([".vault-memory", "Kiln.md"], b"hot")
        threading.Timer(0.3, held.close).start()
        vault.write("/Kiln", "cold\n")
    assert vault.text("Kiln.md") == "cold\n"
