"""Sync with a real remote, which refuses some and whose connection drops."""

import os
from contextlib import ExitStack

import pytest

from tests.harness import refused
from tests.skips import not_on_windows, not_under_wine
from tests.sync.authors import Authors
from tests.sync.remotes import HttpsRemote, SshRemote
from tests.sync.team import in_turn, run_git
from vault_memory.errors import Unavailable

pytestmark = not_under_wine("its git is built without HTTPS, and there is no SSH")

SEED, DROPS = int(os.environ.get("REMOTE_SEED", "1")), int(os.environ.get("REMOTE_DROPS", "3"))
FAULTS = {
    SshRemote: {"wrong key": "Permission denied", "unknown host": "Host key verification", "another host": "Host key"},
    HttpsRemote: {"wrong password": "Authentication failed", "no password": "Username", "another host": "certificate"},
}


@pytest.fixture(
    params=[pytest.param(SshRemote, marks=not_on_windows("sshd cannot be handed a connection")), HttpsRemote]
)
def remote(request, team):
    with ExitStack() as stack:
        yield request.param(team.remote, stack)


def connect(member, remote, fault=None):
    member.git("remote", "set-url", "origin", remote.url)
    for name, value in remote.settings(fault).items():
        member.git("config", name, value)


def test_a_wrong_key_or_password_is_named_and_the_work_goes_later(team, remote):
    ana, ben = team.pair({"Kiln.md": "Old\n"})
    ana.save({"Kiln.md": "New\n"})
    for fault, cause in FAULTS[type(remote)].items():
        connect(ana, remote, fault)
        with refused("UNAVAILABLE", cause):
            ana.sync()
        assert "horse" not in str(ana.status()) + str(ana.doctor())
    connect(ana, remote)
    in_turn(ana, ben)
    assert ben.text("Kiln.md") == "New\n"


def test_a_connection_that_drops_loses_and_doubles_nothing(team, remote):
    authors = Authors(SEED)
    members = team.pair({(path := f"start{number}.md"): authors.new_note(path) for number in range(8)})
    pick, line, usual = authors.pick, remote.line, 0
    for member in members:
        connect(member, remote)
    while line.drops < DROPS:
        member, before, drops = pick.choice(members), line.carried, line.drops
        for _ in range(3):
            authors.change(member)
        # Half are aimed at the end of the push, where the remote may have taken it without our hearing so.
        line.budget = pick.choice((pick.uniform(0, usual), usual - pick.uniform(0, 1500))) if usual else line.budget
        try:
            member.sync()
        except Unavailable as error:
            assert line.drops > drops and "Cannot reach the remote" in error.message
        if line.drops == drops:
            usual = line.carried - before
    line.budget = float("inf")
    in_turn(*members)
    counted = authors.check([member.root for member in members])
    assert counted["notes doubled"] == counted["lines doubled"] == 0
    run_git(team.remote, "fsck", "--strict")
