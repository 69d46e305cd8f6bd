"""A team that works at random around one git remote, goes offline and has its owners killed in mid-sync."""

import argparse
import os
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from tests.harness import eventually, files_in, paths, refused, settle, write_files
from tests.sync.authors import MARKER, Authors, notes_in
from tests.sync.team import Team, remove_repository, run_git
from vault_memory.client.api import Client
from vault_memory.client.connection import Connection
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.errors import Unavailable


class Clone(Client):
    """It has an owner process of its own, and reaches the remote through a gitfile that is gone while it is offline."""

    def __init__(self, team, name):
        self.root, self._remote, self._link = team.clone(name), team.remote, team.folder / f"{name}.link"
        super().__init__(Connection.to_folder(self.root, name))
        self.seat, self.offline_for = Seat(self.root, Places.of_user()), 0
        run_git(self.root, "remote", "set-url", "origin", self._link)
        self.be_online(True)

    def be_online(self, is_online):
        self._link.unlink(missing_ok=True)
        if is_online:
            self._link.write_bytes(f"gitdir: {self._remote.as_posix()}\n".encode())

    def sync_until_killed(self, delay):
        """Returns whether the kill came before the answer."""
        owner = psutil.Process(self.status()["pid"])
        (killer := threading.Timer(delay, owner.kill)).start()
        try:
            self.sync()
        except Unavailable as error:
            assert "outcome unknown" in error.message or self.offline_for, error
            return "outcome unknown" in error.message
        finally:
            killer.join()
            with suppress(psutil.NoSuchProcess):
                eventually(lambda: owner.status() == psutil.STATUS_ZOMBIE and owner.num_threads() == 1)
        return False


def simulate(team, seed, clones, changes, kill_share=0.12, progress=lambda made: None):
    """Raises AssertionError at a fault, and otherwise gives what it counted."""
    authors, events = Authors(seed), Counter()
    with ExitStack() as stack:

        def join(name):
            stack.callback(stop_owner, (clone := Clone(team, name)).seat)
            return stack.enter_context(clone)

        members = [first := join("P0")]
        write_files(
            first.root, {(path := f"start{number}.md"): authors.new_note(path) for number in range(10 + 2 * clones)}
        )
        first.sync()
        members += [join(f"P{number}") for number in range(1, clones)]
        for member in members:
            settle(member)
        _work(authors, members, changes, kill_share, events, progress)
        _converge(members)
        _require_alike(members)
        found = authors.check([member.root for member in members])
    return Counter({**authors.made, **events, **found})


def _work(authors, members, changes, kill_share, events, progress):
    pick, took = authors.pick, 0.3
    while authors.made.total() < changes:
        member = pick.choice(members)
        for _ in range(pick.randrange(20)):
            authors.change(member)
        member.offline_for = member.offline_for - 1 if member.offline_for else pick.choice([0] * 20 + [1, 2, 5])
        member.be_online(not member.offline_for)
        if pick.random() < kill_share:
            events["kills in a sync" if member.sync_until_killed(pick.random() * took) else "kills after one"] += 1
            # No owner sees these until the next call starts one.
            for _ in range(pick.randrange(3)):
                authors.change(member, in_editor=True)
            eventually(lambda m=member: m.status()["sync"]["state"] != "syncing")
        elif member.offline_for:
            with refused("UNAVAILABLE", "Cannot reach"):
                member.sync()
            events["syncs offline"] += 1
        else:
            began = time.monotonic()
            member.sync()
            took = time.monotonic() - began
            events["syncs"] += 1
            authors.check_places(notes_in(member.root))
        progress(authors.made.total())


def _converge(members):
    for member in members:
        member.be_online(True)
    for _ in range(5):
        results = [member.sync() for member in members]
        assert not any(result["held"] for result in results), results
        if not any(result["pushed"] for result in results):
            return
    raise AssertionError("The clones do not come to rest")


def _require_alike(members):
    first, final = members[0], files_in(members[0].root)
    notes, memories = notes_in(first.root), _memories(first)
    for member in members:
        assert files_in(member.root) == final, f"{member.root.name} differs"
        assert run_git(member.root, "rev-parse", "HEAD").stdout == run_git(first.root, "rev-parse", "HEAD").stdout
        assert run_git(member.root, "status", "--porcelain").stdout == ""
        assert _memories(member) == memories, f"Other memories hold in {member.root.name}"
        assert member.journal_verify()["ok"]
        for marker in sorted(set(MARKER.findall("".join(notes.values()))))[::20]:
            holders = sorted(f"/{path[:-3]}" for path, text in notes.items() if marker in text)
            assert sorted(paths(member.search(marker, mode="keyword", limit=50))) == holders


def _memories(member):
    found = []
    while page := member.recall("*", limit=50, offset=len(found))["memories"]:
        found += [memory["id"] for memory in page]
    return sorted(found)


def main():
    parser = argparse.ArgumentParser("python -m tests.sync.simulation", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--clones", type=int, default=20)
    parser.add_argument("--changes", type=int, default=5000)
    given = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="team-")).resolve()
    print(f"Working in {folder}, which stays if a check fails", flush=True)
    os.environ.update(
        HOME=str(folder), VAULT_MEMORY_HOME=str(folder / "home"), VAULT_MEMORY_MODEL="none", GIT_CONFIG_NOSYSTEM="1"
    )
    counts = simulate(
        Team(folder, None),
        given.seed,
        given.clones,
        given.changes,
        progress=lambda made: print(made, end=" ", flush=True),
    )
    remove_repository(folder)
    print("\nAll clones are alike, and every edit is where it belongs.")
    for what, number in counts.items():
        print(f"{number:6} {what}")


if __name__ == "__main__":
    main()
