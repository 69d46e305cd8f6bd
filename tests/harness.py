"""Using a vault as its clients do."""

import time

from vault_memory.client.api import Client
from vault_memory.config.places import Places
from vault_memory.model.caller import Caller
from vault_memory.operations.dispatch import call
from vault_memory.vault.vault import Vault

PATIENCE = 60
"""Only there to end a test that has failed; no test measures time."""


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def files_in(root):
    """The bytes of everything outside dot-folders."""
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return {path.as_posix(): (root / path).read_bytes() for path in paths if not path.parts[0].startswith(".")}


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never came true"
        time.sleep(0.01)
    return result


def settle(client):
    eventually(lambda: all(index["state"] != "building" for index in client.status()["index"].values()))


def paths(result):
    return [item["path"] for item in result["results" if "results" in result else "documents"]]


class OpenVault(Client):
    """The typed client, calling the operations in this process."""

    def __init__(self, root):
        self.root = root
        self.vault = Vault(root, Places.of_user())
        self.caller = Caller("tester", "admin", local=True)
        self._open = True

    def call(self, operation, /, **arguments):
        return call(self.vault, self.caller, operation, arguments)

    def settled(self):
        settle(self)
        return self

    def find(self, query, **options):
        return paths(self.search(query, **options))

    def close(self):
        if self._open:
            self._open = False
            self.vault.close()
