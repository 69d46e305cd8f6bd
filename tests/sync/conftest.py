import os
from contextlib import ExitStack

import pytest

from tests.sync.team import Team


@pytest.fixture
def team(tmp_path, home, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with ExitStack() as stack:
        yield Team(tmp_path, stack)
