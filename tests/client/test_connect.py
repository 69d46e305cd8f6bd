"""The Python client."""

import pytest

import vault_memory
from tests.harness import refused
from vault_memory.errors import NotFound


def test_by_path(served, monkeypatch):
    monkeypatch.setenv("VAULT_MEMORY_HOME", str(served.home))
    with vault_memory.connect(served.root) as client:
        client.write("/python/a", "x", tags=("t",), metadata={"cone": 6})
        client.edit("/python/a", metadata={"cone": None})
        note = client.read("/python/a")
        assert (note["tags"], note["metadata"], note["source"]) == (["t"], {}, "python")
        with pytest.raises(NotFound) as caught:
            client.read("/python/absent")
        assert caught.value.path == "/python/absent"
        with refused("INVALID_ARGUMENT", "JSON"):
            client.write("/python/a", "x", metadata={"when": object()})
        with refused("TOO_LARGE"):
            client.write("/python/a", "x" * 2**24)
    with client:
        assert client.status()["pid"] == served.process.pid


def test_by_url(served):
    with vault_memory.connect(f"{served.url}/", served.token) as client:
        assert client.write("/python/b", "x")["action"] == "created"
        with refused("FORBIDDEN"):
            client.token_list()
    with vault_memory.connect(served.url) as client, refused("UNAUTHORIZED"):
        client.status()
    with refused("INVALID_ARGUMENT"):
        vault_memory.connect(served.url, f"{served.token}\n")
