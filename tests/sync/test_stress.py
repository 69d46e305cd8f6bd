"""Many changes at once, saves in the middle of a sync, and syncs that are killed."""

import os
import shutil
from itertools import count

import pytest

from tests.harness import eventually, paths, save_whole
from tests.processes import conversation
from tests.sync.authors import Authors
from tests.sync.simulation import simulate
from tests.sync.team import in_turn, remove_repository
from vault_memory.git.command import Git
from vault_memory.vault.disk import replacing

SEEDS = range(int(os.environ.get("SYNC_SEEDS", "1")))
CHANGES, PULLED, KILL_EVERY = (300, 2000, 1) if len(SEEDS) > 1 else (100, 500, 3)
"""The short run has to fit in CI."""


@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_that_are_edited_in_mid_sync_converge_and_lose_nothing(team, monkeypatch, seed):
    authors = Authors(seed)
    pick, attempt, syncing = authors.pick, Git.attempt, []
    ana, ben = team.pair({(path := f"start{number}.md"): authors.new_note(path) for number in range(12)})
    members = [ana, ben, team.join("Cy")]

    def attempt_after_a_save(git, *arguments, **options):
        if syncing and git.stopping is syncing[0].vault.syncer.worker.stopping and pick.random() < 0.06:
            authors.change(syncing[0], in_editor=True)
        return attempt(git, *arguments, **options)

    monkeypatch.setattr(Git, "attempt", attempt_after_a_save)
    while authors.made.total() < CHANGES:
        member = pick.choice(members)
        for _ in range(pick.randrange(12)):
            authors.change(member)
        syncing.append(member)
        member.sync()
        syncing.clear()
    for member in members * 2:
        member.sync()

    final = ana.files()
    authors.check([member.root for member in members])
    for member in members:
        assert (member.files(), member.head(), member.git("status", "--porcelain")) == (final, ana.head(), "")
        eventually(lambda m=member: sorted(m.everything()) == sorted(f"/{name[:-3]}" for name in final))


def test_a_team_whose_owners_go_offline_and_are_killed(team):
    counted = simulate(team, SEEDS[-1], clones=3, changes=CHANGES // 2, kill_share=0.3)
    assert counted["kills in a sync"] + counted["kills after one"] and counted["markers in their notes"]


def test_a_save_between_reading_and_replacing_a_note_is_merged(team, monkeypatch):
    ana, ben = team.pair({"List.md": "- a\n"})
    ana.save({"List.md": "- a\n- b\n"}).sync()
    put_in_place = replacing.put_in_place

    def after_a_save(*arguments):
        monkeypatch.setattr(replacing, "put_in_place", put_in_place)
        save_whole(ben.root / "List.md", "- a\n- c\n")
        return put_in_place(*arguments)

    monkeypatch.setattr(replacing, "put_in_place", after_a_save)
    ben.sync()
    assert ben.text("List.md") == "- a\n- b\n- c\n"


KILLED = """
    import os, subprocess, sys
    from itertools import count
    from pathlib import Path
    from tests.harness import OpenVault
    from vault_memory.git.command import Git
    from vault_memory.vault.disk import replacing

    def killed_at(step, root):
        steps = count()
        def dying(work):
            def run(*arguments, **options):
                result = work(*arguments, **options)
                # Commands that only look leave the same state as the step before.
                looks = isinstance(arguments[0], Git) and arguments[1] in LOOKING
                if not looks and vault.vault.syncer.running and next(steps) == step:
                    os.kill(os.getpid(), 9)
                return result
            return run
        vault = OpenVault(root).settled()
        Git.attempt, replacing.put_in_place = dying(Git.attempt), dying(replacing.put_in_place)
        replacing.rename_new = dying(replacing.rename_new)
        vault.sync()
        os._exit(0)

    LOOKING = "-c version rev-parse config ls-files ls-tree symbolic-ref remote diff-tree merge-base cat-file".split()
    if sys.argv[3:]:
        killed_at(int(sys.argv[3]), Path(sys.argv[1]))
    for step in count(0, int(sys.argv[2])):
        input()
        # A fork spares importing everything again.
        if not hasattr(os, "fork"):
            code = subprocess.call([*sys.orig_argv, str(step)], stdin=subprocess.DEVNULL)
        elif child := os.fork():
            code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        else:
            killed_at(step, Path(sys.argv[1]))
        print(abs(code), flush=True)
"""


def test_a_sync_killed_at_any_step_is_finished_by_the_next(team, home):
    long = "".join(f"Line {number}.\n" for number in range(12))
    ana, ben = team.pair({"List.md": "- a\n", "Prices.md": "Mug 10\n", "Log.md": long, "Old.md": "Old\n"})
    ana.move("/Log", "/old/Log"), ana.delete("/Old")
    ana.save({"List.md": "- a\n- b\n", "Prices.md": "Mug 11\n", "Ana.md": "Hers\n"}).sync()
    ben.save({"List.md": "- a\n- c\n", "Prices.md": "Mug 12\n", "Log.md": f"{long}More.\n", "Ben.md": "His\n"})
    ana.close(), ben.close()
    places = (ben.root, team.remote, home)
    for place in places:
        shutil.copytree(place, f"{place}.before")
    expected = [b"- a\n- b\n- c\n", b"Mug 11\n", b"Mug 12\n", f"{long}More.\n".encode(), b"Hers\n", b"His\n"]
    with conversation(KILLED, ben.root, KILL_EVERY) as killer:
        for step in count(0, KILL_EVERY):
            if (code := killer()) == "0":
                break
            assert code == "9"
            (again := team.open(ben.root)).sync()
            assert sorted(again.files().values()) == sorted(expected), step
            assert (again.git("status", "--porcelain"), team.shared()) == ("", sorted(again.files())), step
            assert not list(again.root.glob(".*.tmp"))
            again.close()
            for place in places:
                remove_repository(place)
                shutil.copytree(f"{place}.before", place)
    assert step > 20


def test_what_a_killed_sync_left_in_a_hidden_folder_is_removed_by_the_next(team):
    ana, ben = team.pair({"Kiln.md": "Hot\n"})
    ana.save({".obsidian/app.json": "{}"}).git("add", ".obsidian"), ana.git("commit", "-m", "Add"), ana.sync()
    ben.save({".obsidian/.vault-memory-00000000-00000000.tmp": "{", ".obsidian/.theirs.tmp": "x"}).sync()
    assert sorted(os.listdir(ben.root / ".obsidian")) == [".theirs.tmp", "app.json"]


def test_a_large_pull_leaves_nothing_unindexed(team):
    ana, ben = team.pair({f"f{number % 20}/n{number}.md": f"before {number}\n" for number in range(200)})
    ana.save({f"f{number % 20}/n{number}.md": f"after {number}\n" for number in range(PULLED)}).sync()
    assert len(ben.sync()["pulled"]) == PULLED
    assert (ben.search("after")["total"], ben.search("before", mode="keyword")["total"]) == (PULLED, 0)
    assert paths(ben.search(f"after {PULLED - 1}")) == [f"/f19/n{PULLED - 1}"]
    in_turn(ana, ben)
