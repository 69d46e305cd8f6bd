"""A save leaves the note whole, whatever the disk and other programs do."""

import os
import stat

import pytest

from tests.harness import eventually, files_in, refused, write_files
from tests.processes import script
from tests.skips import (
    needs_creation_times,
    needs_file_modes,
    needs_links,
    needs_size_limit,
    not_on_windows,
    only_on_linux,
)
from vault_memory.model.paths import NotePath
from vault_memory.vault.changes.save import save


@needs_file_modes
def test_permissions_are_kept(open_vault):
    vault = open_vault({"a.md": "x", "b.md": "[[a]]"})
    for name, mode in (("a.md", 0o640), ("b.md", 0o700)):
        (vault.root / name).chmod(mode)
    vault.write("/a", "y")
    vault.move("/a", "/c")
    vault.delete("/c")
    vault.restore("/c")
    assert [stat.S_IMODE((vault.root / name).stat().st_mode) for name in ("c.md", "b.md")] == [0o640, 0o700]


def test_a_read_only_file_is_not_replaced(open_vault):
    vault = open_vault({"a.md": "x"})
    (vault.root / "a.md").chmod(0o444)
    with refused("FORBIDDEN", "read-only"):
        vault.write("/a", "y")
    assert (vault.text("a.md"), vault.read("/a")["version"]) == ("x", 1)


@needs_size_limit
def test_a_full_disk_leaves_every_note_whole(root):
    write_files(root, notes := {"a.md": b"x", "big.md": b"[[a]] " + b"y" * 2**20})
    # A file that changed just now is looked at again, and the catalog would be the first to meet the limit.
    for name in notes:
        os.utime(root / name, (0, 1000))
    source = """
        import pathlib, resource, sys
        from tests.harness import OpenVault, refused
        vault = OpenVault(pathlib.Path(sys.argv[1])).settled()
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**19, resource.RLIM_INFINITY))
        for use in (lambda: vault.write("/a", "z" * 2**20), lambda: vault.write("/f/b", "z" * 2**20),
                    lambda: vault.move("/a", "/f/b")):
            with refused("UNAVAILABLE", "Nothing was changed"):
                use()
        print(vault.read("/a")["version"])
        vault.close()
    """
    done = script(source, root)
    assert (done.returncode, done.stdout) == (0, "1\n"), done.stderr
    assert files_in(root) == notes
    assert sorted(path.name for path in root.iterdir()) == [".vault-memory", "a.md", "big.md"]


@needs_size_limit
def test_with_no_room_for_history_a_note_is_still_read_but_not_overwritten(root):
    source = """
        import pathlib, resource, sys
        from tests.harness import OpenVault, refused
        vault = OpenVault(root := pathlib.Path(sys.argv[1])).settled()
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))
        assert "history could not record" in vault.write("/a", "one")["warnings"][0]
        with refused("UNAVAILABLE", "Nothing was changed"):
            vault.write("/a", "two")
        print(vault.read("/a")["content"])
        resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY, resource.RLIM_INFINITY))
        print(vault.write("/a", "two")["version"], vault.read("/a", version=1)["content"])
        vault.close()
    """
    done = script(source, root)
    assert done.stdout == "one\n2 one\n", done.stderr


@pytest.mark.parametrize("before", [{}, {"a.md": "old\n"}])
def test_an_editor_that_saves_during_a_save_loses_nothing(open_vault, before):
    vault, edits = open_vault(before), [{"a.md": "typed\n"}]

    def append(note):
        write_files(vault.root, edits.pop() if edits else {})
        return f"{note.text if note else ''}ours\n"

    save(vault.vault, "tester", NotePath("a.md"), append)
    assert vault.text("a.md") == "typed\nours\n"


def test_a_save_gives_up_on_a_file_that_never_rests(open_vault):
    vault = open_vault({"a.md": "x"})

    def outrun(note):
        write_files(vault.root, {"a.md": f"{note.text}x"})
        return "ours"

    with refused("CONFLICT", "keeps changing"):
        save(vault.vault, "tester", NotePath("a.md"), outrun)
    assert set(vault.text("a.md")) == {"x"}


def test_only_our_own_abandoned_temporary_files_are_removed(root, open_vault):
    open_vault({"f/.vault-memory-00000000-00000000.tmp": "x", "f/.theirs.tmp": "x"})
    assert [path.name for path in (root / "f").iterdir()] == [".theirs.tmp"]


def test_in_an_excluded_folder_the_next_write_removes_them(root, open_vault):
    vault = open_vault({"f/.vault-memory-00000000-00000000.tmp": "x", ".vault-memory/config.toml": 'exclude = ["f/"]'})
    vault.write("/f/a", "text")
    assert [path.name for path in (root / "f").iterdir()] == ["a.md"]


@not_on_windows("a folder holds no named pipes")
def test_a_named_pipe_blocks_nothing(root, open_vault):
    os.mkfifo(root / "pipe.md")
    vault = open_vault()
    with refused("NOT_FOUND"):
        vault.read("/pipe")
    with refused("INVALID_PATH"):
        vault.write("/pipe", "x")


@needs_links
def test_links_out_of_the_vault_are_not_followed(tmp_path, root, open_vault):
    write_files(outside := tmp_path / "outside", {"secret.md": "ash"})
    (root / "folder").symlink_to(outside)
    (root / "file.md").symlink_to(outside / "secret.md")
    vault = open_vault({"a.md": "x"})
    for path in ("/folder/secret", "/folder/new", "/file"):
        for use in (vault.read, vault.delete, lambda to: vault.write(to, "x"), lambda to: vault.move("/a", to)):
            with refused("INVALID_PATH"):
                use(path)
    (root / ".trash").symlink_to(outside)
    with refused("INVALID_PATH"):
        vault.delete("/a")
    assert (vault.find("ash"), sorted(vault.problems())) == ([], ["/file", "/folder"])
    assert files_in(outside) == {"secret.md": b"ash"}


@needs_links
def test_a_link_inside_the_vault_is_written_through_but_never_deletes_its_target(root, open_vault):
    write_files(root, {"real/a.md": "ash"})
    (root / "link.md").symlink_to("real/a.md")
    (root / "folder").symlink_to("real")
    (root / "real/loop").symlink_to("..")
    vault = open_vault()
    assert vault.write("/link", "salt")["path"] == vault.read("/folder/a")["path"] == "/real/a"
    for use in (lambda: vault.delete("/link", permanent=True), lambda: vault.move("/folder", "/other")):
        with refused("INVALID_PATH", "symbolic link to /real"):
            use()
    assert (root / "link.md").is_symlink()
    eventually(lambda: vault.find("salt") == vault.everything() == ["/real/a"])


def test_a_folder_that_another_writer_has_just_made_is_no_rival_of_itself(root, open_vault, monkeypatch):
    vault = open_vault()
    # It is called between finding no such folder and looking for one in another case.
    monkeypatch.setattr("vault_memory.vault.disk.names.require_portable", lambda *_: (root / "z").mkdir(exist_ok=True))
    assert (vault.write("/z/a", "ash")["action"], vault.text("z/a.md")) == ("created", "ash")


@only_on_linux("Python sets no extended attributes")
def test_extended_attributes_are_kept(open_vault):
    vault = open_vault({"a.md": "x", "b.md": "[[a]]"})
    try:
        for name in ("a.md", "b.md"):
            os.setxattr(vault.root / name, "user.xdg.tags", name.encode())
    except OSError:
        pytest.skip("This file system has no extended attributes")
    vault.write("/a", "y"), vault.move("/a", "/c")
    assert [os.getxattr(vault.root / name, "user.xdg.tags") for name in ("c.md", "b.md")] == [b"a.md", b"b.md"]


@needs_creation_times
def test_a_file_s_creation_date_is_kept_where_the_system_has_one(open_vault):
    vault = open_vault({"a.md": "x"})
    if (born := getattr((vault.root / "a.md").stat(), "st_birthtime", None)) is None:
        pytest.skip("This system does not let a program set it")
    vault.write("/a", "y")
    assert (vault.root / "a.md").stat().st_birthtime == pytest.approx(born, abs=0.001)
