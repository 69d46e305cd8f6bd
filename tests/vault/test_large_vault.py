"""In a large vault a move and `doctor` go by file events, and what raised none is put right afterwards."""

import os
import random

import pytest

from tests.harness import OpenVault, eventually, write_files
from tests.skips import needs_deep_events
from vault_memory.vault.indexing.watch import MANY_FILES


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    write_files(folder / "vault", {f"files/{number}.bin": b"" for number in range(MANY_FILES + 1)})
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VAULT_MEMORY_HOME", str(folder / "home"))
        patch.setenv("VAULT_MEMORY_MODEL", "none")
        opened = []

        def reopen():
            with patch.context() as again:
                again.setenv("VAULT_MEMORY_HOME", str(folder / "home"))
                opened.append(OpenVault(folder / "vault").settled())
            return opened[-1]

        yield lambda: opened[-1] if opened and opened[-1]._open else reopen()
        opened[-1].close()


def silently(vault, name):
    """Gives a way to save the note that raises no event in the vault: through a second name outside it."""
    vault.write(f"/{name}", "Nothing yet.\n")
    os.link(vault.root / f"{name}.md", outside := vault.root.parent / name)
    assert vault.vault.watcher.catch_up_by_events()
    vault.vault.indexer.catch_up_with_disk()
    return lambda text: outside.write_bytes(text.encode())


def test_a_link_saved_just_before_the_move_is_part_of_it(large):
    vault = large()
    for number in range(5):
        vault.write(f"/Kiln {number}", "A kiln.")
        write_files(vault.root, {f"new {number}/deep/Log.md": f"See [[Kiln {number}]]."})
        assert vault.move(f"/Kiln {number}", f"/Oven {number}")["updatedLinks"] == [f"/new {number}/deep/Log"]


@needs_deep_events
def test_a_link_whose_event_was_lost_follows_the_move(large):
    vault = large()
    vault.write("/Glaze", "A glaze.")
    silently(vault, "Recipes")("[[Glaze]] and [it](Glaze.md#Use), not [[Nothing]].\n")
    vault.move("/Glaze", "/shelf/Slip")
    vault.move("/shelf/Slip", "/shelf/Engobe")
    eventually(lambda: vault.text("Recipes.md") == "[[Engobe]] and [it](shelf/Engobe.md#Use), not [[Nothing]].\n")


@needs_deep_events
def test_the_next_owner_finishes_it_and_leaves_links_to_a_new_note_of_the_old_name(large):
    vault = large()
    vault.write("/Wheel", "A wheel.")
    before, after = silently(vault, "Before"), silently(vault, "After")
    vault.vault.move_checker.stop()
    before("[[Wheel]]\n")
    vault.move("/Wheel", "/Old wheel")
    vault.write("/Wheel", "A new wheel.")
    vault.close()
    after("[[Wheel]]\n")
    vault = large()
    eventually(lambda: vault.text("Before.md") == "[[Old wheel]]\n")
    with vault.vault.move_lock:
        assert vault.text("After.md") == "[[Wheel]]\n"


@needs_deep_events
def test_a_token_s_late_change_keeps_the_words_of_a_note_that_it_cannot_see(large):
    vault = large()
    vault.write("/open/Clay", "Clay.")
    silently(vault, "Hidden")("[[Clay]]\n")
    vault.as_token("guest", folder=["/open"]).move("/open/Clay", "/open/Mud")
    eventually(lambda: vault.text("Hidden.md") == "[[Mud|Clay]]\n")


@needs_deep_events
def test_a_move_that_could_make_a_missed_link_mean_another_note_compares_every_file_first(large):
    vault = large()
    vault.write("/Tools", "Ours."), vault.write("/attic/Tools", "Old ones.")
    silently(vault, "List")("[[Tools]]\n")
    assert vault.move("/Tools", "/Gear")["updatedLinks"] == ["/List"]


def test_doctor_sees_an_edit_that_was_just_saved(large):
    vault = large()
    vault.doctor()
    write_files(vault.root, {"Plan.md": "[[Unwritten]]"})
    assert any(finding["path"] == "/Plan" for finding in vault.doctor()["findings"])


def test_doctor_after_each_change_says_what_it_says_afresh(open_vault):
    pick, vault = random.Random(1), open_vault()
    names, folders = ["a", "A", "b", "c", "aux"], ["", "x/", "X/", "x/a.md/"]
    guest = vault.as_token("guest", folder=["/x"])
    for number in range(25):
        for _ in range(pick.randint(1, 3)):
            file = vault.root / f"{pick.choice(folders)}{pick.choice(names)}.md"
            links = (f"[[{pick.choice([*names, 'x/b', 'other'])}{pick.choice(['', '#H', '#G'])}]]" for _ in range(2))
            text = f"---\naliases: [{pick.choice(['other', 'none'])}]\n---\n# {pick.choice('GH')}\n{' '.join(links)}"
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                file.unlink() if file.is_file() and pick.random() < 0.6 else file.write_bytes(text.encode())
            except OSError:
                continue
        followed = vault.doctor()["findings"], guest.doctor()["findings"]
        for key in [key for key in vault.vault._kept if isinstance(key, tuple)]:
            del vault.vault._kept[key]
        assert followed == (vault.doctor()["findings"], guest.doctor()["findings"]), number
    assert {"link"} <= {finding["kind"] for finding in followed[0]}
