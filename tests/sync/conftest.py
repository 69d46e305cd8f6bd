import os
from contextlib import ExitStack

import pytest

from tests.sync.team import Team


@pytest.fixture
def team(tmp_path, home, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    # Git would start a process after each commit, fetch and push, only to find that there is nothing to pack.
    (tmp_path / "gitconfig").write_text("[maintenance]\nauto = false\n[receive]\nautogc = false\n")
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(tmp_path / "gitconfig"))
    with ExitStack() as stack:
        yield Team(tmp_path, stack)
