"""What cannot be read has not been deleted."""

import shutil

import pytest

from tests.harness import eventually, files_in, refused, write_files
from tests.processes import bound_by_permissions, script, with_own_mounts


@pytest.mark.parametrize("mode", [0o000, 0o444])
def test_a_folder_that_is_unreadable_for_a_moment(root, mode):
    write_files(root, {"shut/a.md": "ash", "shut/deep/é.md": "ash"})
    source = """
        import sys, pathlib
        from tests.harness import OpenVault, eventually, refused
        vault = OpenVault(root := pathlib.Path(sys.argv[1])).settled()
        (root / "shut").chmod(int(sys.argv[2]))
        eventually(lambda: "/shut" in vault.problems())
        for use in (vault.read, vault.delete, lambda path: vault.write(path, "x")):
            with refused("FORBIDDEN", "Permission denied"):
                use("/shut/a")
        vault.search("ash"), vault.doctor(), vault.reindex(), vault.settled().close()
        vault = OpenVault(root).settled()
        assert "/shut" in vault.problems()
        (root / "shut").chmod(0o755)
        eventually(lambda: not vault.problems() and vault.search("ash")["total"] == 2)
        print(vault.journal_head()["index"])
        vault.close()
    """
    done = script(source, root, str(mode), prefix=bound_by_permissions())
    (root / "shut").chmod(0o755)
    assert done.stdout == "2\n", done.stderr


@pytest.mark.parametrize("is_same_folder", [False, True])
def test_an_empty_folder_in_the_vault_s_place(tmp_path, root, open_vault, is_same_folder):
    vault, away = open_vault({"a.md": "ash", "f/b.md": "ash"}), tmp_path / "away"
    with vault.vault.folder.disk_lock:
        if is_same_folder:
            away.mkdir()
            for item in list(root.iterdir()):
                shutil.move(item, away)
        else:
            root.rename(away), root.mkdir()
    for use in (vault.read, vault.delete, lambda path: vault.write(path, "x"), lambda path: vault.move(path, "/c")):
        with refused("UNAVAILABLE", "not mounted"):
            use("/a")
    vault.search("ash"), vault.doctor()
    assert ("not mounted" in vault.problems()["/"], list(root.iterdir())) == (True, [])
    with vault.vault.folder.disk_lock:
        # On Windows, a watched folder that is deleted keeps its name for a while.
        root.rename(tmp_path / "empty"), away.rename(root)
    assert (vault.write("/a", "salt")["version"], vault.journal_head()["index"]) == (2, 3)
    eventually(lambda: vault.doctor()["ok"] and vault.find("ash") == ["/f/b"])


@pytest.mark.parametrize("place", ["", "share"])
def test_a_drive_that_is_unmounted_while_the_owner_runs_or_not(tmp_path, root, place):
    source = """
        import sys, pathlib, subprocess
        from tests.harness import OpenVault, refused, write_files
        root, shelf, place = pathlib.Path(sys.argv[1]), pathlib.Path(sys.argv[2]), sys.argv[3]
        drive, path = root / place, f"/{place}/a"
        drive.mkdir(exist_ok=True), shelf.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "drive", shelf], check=True)
        write_files(shelf, {"a.md": "ash"})
        mount = lambda: subprocess.run(["mount", "--bind", shelf, drive], check=True)

        def is_refused(vault):
            for use in (vault.read, lambda path: vault.write(path, "x"), lambda path: vault.write(f"{path}2", "x")):
                with refused("UNAVAILABLE", "not mounted"):
                    use(path)
            vault.doctor()
            assert "not mounted" in vault.problems()[f"/{place}"]
            vault.close()

        mount()
        vault = OpenVault(root).settled()
        subprocess.run(["umount", "--lazy", drive], check=True)
        is_refused(vault)
        if place:
            is_refused(OpenVault(root).settled())
        else:
            with refused("UNAVAILABLE", "not mounted"):
                OpenVault(root)
        mount()
        vault = OpenVault(root).settled()
        print(vault.write(path, "salt")["version"], vault.journal_head()["index"])
        vault.close()
    """
    done = script(source, root, tmp_path / "shelf", place, prefix=with_own_mounts())
    assert (done.stdout, files_in(root)) == ("2 2\n", {}), done.stderr
