"""What a program writes to a file that it opened before we replaced it."""

import subprocess
from contextlib import suppress

import pytest

from tests.harness import eventually, files_in, write_files
from tests.skips import not_on_windows, only_on_linux
from tests.steps import write
from vault_memory.errors import Conflict
from vault_memory.notes.merge.files import merge_files

pytestmark = not_on_windows("no file is replaced while a program has it open")


def test_what_is_written_late_to_a_replaced_file_is_merged_in(open_vault):
    vault = open_vault({"a.md": "old\n", "b.md": "[[a]]\n"})
    with (vault.root / "a.md").open("a") as first, (vault.root / "b.md").open("a") as second:
        vault.write("/a", "ours\n", merge_strategy="append")
        first.write("late\n")
        first.close()
        eventually(lambda: vault.text("a.md") == "old\nours\nlate\n")
        vault.move("/a", "/c")
        second.write("late\n")
    vault.close()
    assert vault.text("b.md") == "[[c]]\nlate\n"


def test_a_late_write_waits_for_a_busy_file_to_rest(open_vault, monkeypatch):
    vault, others = open_vault({"a.md": "old\n"}), [f"other {n}\n" for n in range(30)]
    waiting = others[::-1]

    def outrun(*texts):
        if waiting:
            write_files(vault.root, {"a.md": vault.text("a.md") + waiting.pop()})
        return merge_files(*texts)

    monkeypatch.setattr("vault_memory.vault.changes.late_writes.merge_files", outrun)
    with (vault.root / "a.md").open("a") as shell:
        vault.write("/a", "ours\n", merge_strategy="append")
        shell.write("late\n")
    vault.close()
    assert files_in(vault.root) == {"a.md": "".join(["old\nours\n", *others, "late\n"]).encode()}


def test_a_late_write_that_conflicts_becomes_a_copy(open_vault):
    vault = open_vault({"a.md": "price 1\n"})
    with (vault.root / "a.md").open("r+") as editor:
        vault.write("/a", "price 2\n")
        editor.write("price 3\n")
    eventually(lambda: sorted(files_in(vault.root).values()) == [b"price 2\n", b"price 3\n"])
    eventually(lambda: any("conflicted copy" in path for path in vault.problems()))


def test_appends_from_a_shell_survive_a_stream_of_saves(open_vault):
    vault = open_vault({"a.md": "start\n"})
    loop = 'for n in $(seq 150); do echo "theirs $n" >> "$0"; sleep 0.002; done'
    with subprocess.Popen(["sh", "-c", loop, vault.root / "a.md"]) as shell:
        ours = []
        while shell.poll() is None:
            with suppress(Conflict):
                vault.write("/a", f"ours {len(ours)}\n", merge_strategy="append")
                ours.append(f"ours {len(ours)}")
    vault.close()
    assert sorted(vault.text("a.md").splitlines()) == sorted(["start", *ours, *(f"theirs {n}" for n in range(1, 151))])


@only_on_linux("nothing tells whether a file is still open")
def test_a_file_is_watched_for_as_long_as_a_program_holds_it_and_no_longer(open_vault):
    vault = open_vault({f"{number}.md": "old\n" for number in range(100)})
    displaced = vault.vault.displaced
    with (vault.root / "0.md").open("a") as shell:
        vault.batch([write(f"/{number}", "ours\n", mergeStrategy="append") for number in range(100)])
        eventually(lambda: displaced.are_held and not displaced._watched)
        shell.write("late\n")
    eventually(lambda: vault.text("0.md") == "old\nours\nlate\n")
    eventually(lambda: not displaced.are_held)


@pytest.mark.parametrize("by_us", [True, False])
def test_it_follows_the_note_and_not_the_path(root, open_vault, by_us):
    vault = open_vault({"a.md": "old\n"})
    with (root / "a.md").open("a") as shell:
        vault.write("/a", "ours\n", merge_strategy="append")
        vault.move("/a", "/b") if by_us else (root / "a.md").rename(root / "b.md")
        write_files(root, {"a.md": "another\n"})
        shell.write("late\n")
    vault.close()
    assert files_in(root) == {"a.md": b"another\n", "b.md": b"old\nours\nlate\n"}


def test_for_a_deleted_note_it_goes_on_in_one_copy_and_for_an_erased_one_nowhere(root, open_vault):
    vault = open_vault({"a.md": "old\n", "b.md": "zircon\n"})
    with (root / "a.md").open("a", buffering=1) as first, (root / "b.md").open("a") as second:
        vault.batch([write("/a", "ours"), write("/b", "ours")])
        vault.delete("/a"), vault.delete("/b", permanent=True)
        first.write("late\n"), second.write("late\n")
        eventually(lambda: files_in(root))
        first.write("later\n")
    vault.close()
    [(name, text)] = files_in(root).items()
    assert (name.startswith("a (conflicted copy"), text) == (True, b"old\nlate\nlater\n")
