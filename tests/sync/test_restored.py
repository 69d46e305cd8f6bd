"""A vault that comes back from a backup, and meets its team again."""

from tests.processes import cli
from tests.sync.team import identify


def test_it_goes_on_from_what_was_shared_and_keeps_its_unsynced_moves(team):
    ana, ben = team.pair(dict.fromkeys(["Plan.md", "Old.md", "Gone.md", "Diary.md"], "One\n"))
    (ana.root / ".tool").write_text("Left out of a backup\n")
    ana.git("add", ".tool"), ana.git("commit", "-m", "Add a tool"), ana.sync()
    ana.move("/Old", "/New"), ana.move("/Diary", "/private/Diary"), ana.delete("/Gone", permanent=True)
    ana.backup(str(archive := team.folder / "backup.tar.gz"))
    ben.save({"Plan.md": "One\nTwo\n"}).sync()

    cli("restore-backup", archive, "--vault", root := team.folder / "restored").check_returncode()
    (restored := team.open(root)).sync_setup(url=str(team.remote))
    identify(root, "Ana")
    restored.sync()
    assert team.shared() == [".tool", "New.md", "Plan.md"]
    assert restored.text("Plan.md") == "One\nTwo\n"

    into_a_clone = cli("restore-backup", archive, "--vault", team.clone("Cy"), "--overwrite")
    assert "undoes what the team did" in " ".join((into_a_clone.stdout + into_a_clone.stderr).split())
