"""A vault that comes back from a backup, and meets its team again."""

import pytest

from tests.processes import cli
from tests.sync.team import identify, in_turn, run_git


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


@pytest.mark.parametrize(
    ("clone", "overwrite"), [("fresh", True), ("fresh", False), ("its own", True), ("its own", False), ("behind", True)]
)
def test_in_a_clone_only_what_the_backup_had_not_shared_is_an_edit(team, clone, overwrite):
    names = ("Plan", "Gone", "Moved", "Both", "Edited", "x", "y")
    ana, ben = team.pair({f"{name}.md": f"{name}\n" for name in ("Early", "Dropped", *names)})
    behind = team.clone("Cy")
    ana.move("/Early", "/Late"), ana.delete("/Dropped"), ana.save({"Plan.md": "Plan\nOne\n"}).sync()
    ana.save({"Both.md": "Mine\nBoth\n", "Edited.md": "Mine\nEdited\n", "Unsynced.md": "Mine\n"})
    ana.backup(str(archive := team.folder / "backup.tar.gz"))
    ana.git("restore", "."), ana.delete("/Unsynced")

    (
        ben.sync(),
        ben.delete("/Gone"),
        ben.delete("/Late"),
        ben.move("/Moved", "/a/Moved"),
        ben.move("/Edited", "/a/Edited"),
    )
    ben.move("/x", "/z"), ben.move("/y", "/x"), ben.move("/z", "/y")
    in_turn(ben.save({"Plan.md": "Plan\nTwo\n", "Both.md": "Both\nHis\n", "New.md": "New\n"}), ana)
    expected = ben.files() | {"Unsynced.md": b"Mine\n", "a/Edited.md": b"Mine\nEdited\n"}
    expected |= {"Both.md": b"Mine\nBoth\nHis\n"} if overwrite else {}

    ana.close()
    root = {"fresh": team.clone("Di"), "its own": ana.root, "behind": behind}[clone]
    cli("restore-backup", archive, "--vault", root, *["--overwrite"] * overwrite).check_returncode()
    in_turn(team.open(root), ben)
    assert ben.files() == expected


@pytest.mark.parametrize(
    "into", ["a shallow clone", "a clone, and committed", "an empty folder", "a clone of a later remote"]
)
def test_what_the_backup_had_not_shared_but_the_team_got_later_is_no_edit(team, into):
    ana = team.join("Ana").save(
        {"Plan.md": "One\n", "Gone.md": "Gone\n", ".git/info/exclude": "Mine.md\n", "Mine.md": "a"}
    )
    is_shared = into != "a clone of a later remote"
    ana.sync() if is_shared else (ana.root / "Mine.md").unlink()
    ana.save({"Port.md": "The port is 80.\n", "Plan.md": "One\nWrong\n", "Late.md": "Late\n"})
    ana.backup(str(archive := team.folder / "backup.tar.gz")), ana.sync()
    (
        ana.delete("/Gone"),
        ana.move("/Late", "/Moved"),
        ana.save({"Port.md": "The port is 443.\n", "Plan.md": "One\nTwo\n"}),
    )
    ana.sync()
    expected, root = ana.files(), team.folder / "Cy"
    if into == "a shallow clone":
        run_git(team.folder, "clone", "--depth=1", f"file://{team.remote.as_posix()}", root)
    elif into != "an empty folder":
        team.clone("Cy")
    cli("restore-backup", archive, "--vault", root, "--overwrite").check_returncode()
    (cy := team.open(root)).sync_setup(url=f"file://{team.remote.as_posix()}"), identify(root, "Cy")
    if into == "a clone, and committed":
        cy.git("commit", "-am", "Restore")
    cy.sync(), ana.sync()
    assert ana.files() == cy.files() == expected and "Mine.md" not in team.shared()
