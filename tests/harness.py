"""Using a vault as its clients do."""

import copy
import subprocess
import time
from contextlib import contextmanager

import pytest

from vault_memory.client.api import Client
from vault_memory.config.places import Places
from vault_memory.errors import VaultError
from vault_memory.model.caller import Caller
from vault_memory.operations.dispatch import call
from vault_memory.vault.vault import Vault

PATIENCE = 60
"""Only there to end a test that has failed; no test measures time."""


def write_files(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def save_whole(path, text):
    """As an editor that renames a temporary file does, so that no half-written state is ever there to be seen."""
    # The benchmarks also import this module under release 0.1.0, which lacks that one.
    from vault_memory.system.holds import patiently

    (temporary := path.with_name(f"{path.name}.part")).write_bytes(text.encode())
    patiently(lambda: temporary.replace(path))


def files_in(root):
    """The bytes of everything outside dot-folders."""
    paths = (path.relative_to(root) for path in root.rglob("*") if path.is_file())
    return {path.as_posix(): (root / path).read_bytes() for path in paths if not path.parts[0].startswith(".")}


def text_of(path):
    """With its line endings as they are."""
    return path.read_bytes().decode()


def git(root, *arguments):
    command = ["git", "-C", root, "-c", "user.name=Ola", "-c", "user.email=ola@example.invalid", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def pdf_with(text):
    """A PDF of one page."""
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    font = "<</Font <</F1 <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >>"
    objects = [
        "<</Type /Catalog /Pages 2 0 R>>",
        "<</Type /Pages /Kids [3 0 R] /Count 1>>",
        f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 300 200] /Contents 4 0 R /Resources {font}>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
    ]
    body, table = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{table}trailer\n<</Size 5 /Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


@contextmanager
def refused(code, match=None):
    """The block must fail with this error code, in a message that holds `match`."""
    with pytest.raises(VaultError) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
    assert match is None or match in caught.value.message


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

    def __init__(self, root, **options):
        self.root = root
        self.vault = Vault(root, Places.of_user(), **options)
        self.caller = Caller("tester", "admin", local=True)
        self._open = True

    def call(self, operation, /, **arguments):
        return call(self.vault, self.caller, operation, arguments)

    def settled(self):
        settle(self)
        return self

    def find(self, query, **options):
        return paths(self.search(query, **options))

    def text(self, name):
        return text_of(self.root / name)

    def problems(self):
        return {problem["path"]: problem["message"] for problem in self.status()["problems"]}

    def everything(self):
        return paths(self.list(recursive=True, limit=200))

    def close(self):
        if self._open:
            self._open = False
            self.vault.close()

    def as_token(self, name, **options):
        """The same vault, as a new token's agent has it."""
        other = copy.copy(self)
        other.caller, other._open = self.vault.tokens.caller(self.token_create(name, **options)["token"]), False
        return other
