"""Real processes: the command line, a served vault, and scripts that open a vault themselves."""

import http.client
import json
import os
import shutil
import ssl
import subprocess
import sys
import textwrap
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import psutil
import pytest

from tests.harness import PATIENCE
from tests.skips import SYSTEM, WINDOWS, needs_file_modes
from vault_memory.client.api import Client
from vault_memory.client.connection import Connection
from vault_memory.client.owner import reach_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places

PROJECT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "vault_memory"]


def cli(*arguments, stdin=b"", env=None, cwd=None, timeout=2 * PATIENCE):
    """The finished process, with its output decoded and line endings kept."""
    done = subprocess.run(
        [*COMMAND, *arguments],
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=timeout,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def script(source, *arguments, prefix=()):
    """Runs Python that may import the harness."""
    command = [*prefix, sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    return subprocess.run(command, cwd=PROJECT, capture_output=True, text=True, timeout=2 * PATIENCE, check=False)


@contextmanager
def conversation(source, *arguments):
    """Runs Python that prints a line for each that it reads. Gives a function for one such turn."""

    def turn():
        print(file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    command = [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    with subprocess.Popen(command, cwd=PROJECT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield turn
        finally:
            process.kill()


def command_line_of(process):
    """Empty if it has ended or may not be asked. Wine answers for one that is ending with an error of its own."""
    try:
        return process.cmdline()
    except (psutil.Error, OSError):
        return []


def write_program(path, source):
    """Writes a Python script that git can start as a hook or a filter. On Windows git finds Python on the PATH."""
    path.write_bytes(f"#!{'/python' if WINDOWS else sys.executable}\n{textwrap.dedent(source)}\n".encode())
    path.chmod(0o755)
    return path


def bound_by_permissions():
    """A prefix for `script`, since root may otherwise write anywhere."""
    if WINDOWS:
        pytest.skip(needs_file_modes.kwargs["reason"])
    if os.geteuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("File permissions do not bind this user")
    return ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"] if os.geteuid() == 0 else []


def with_own_mounts():
    """A prefix for `script`, which may then mount file systems that no other process sees."""
    prefix = ["unshare", "--mount", "--map-root-user"]
    if not shutil.which("unshare") or subprocess.run([*prefix, "true"], capture_output=True, check=False).returncode:
        pytest.skip(f"{SYSTEM}: a process gets no mounts of its own")
    return prefix


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: object


class Served:
    """A vault under `vault-memory serve`. `client` is one of its local clients."""

    def __init__(self, root, home, process):
        self.root, self.home, self.process = root, home, process
        self.env = {"VAULT_MEMORY_HOME": str(home), "VAULT_MEMORY_VAULT": str(root), "VAULT_MEMORY_MODEL": "none"}
        self.announcement = process.stdout.readline() + (link := process.stdout.readline())
        self.url = link.partition("/signin")[0]
        assert self.url, "It did not start"
        seat = Seat(root, Places.under(home))
        self.certificate = seat.folder / "certificate.pem"
        self.client = Client(Connection(lambda: reach_owner(seat), "tester"))
        self.token = self.client.token_create(f"agent-{process.pid}")["token"]

    def dial(self):
        """A connection that is kept alive."""
        if self.url.startswith("https:"):
            tls = ssl.create_default_context(cafile=self.certificate)
            return http.client.HTTPSConnection(urlsplit(self.url).netloc, timeout=PATIENCE, context=tls)
        return http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=PATIENCE)

    def request(self, method, path, body=None, *, token=True, headers=None, over=None):
        token = self.token if token is True else token
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        if isinstance(body, dict | list):
            body, headers = json.dumps(body), {"Content-Type": "application/json", **headers}
        with nullcontext(over) if over else closing(self.dial()) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            data = response.read()
        is_json = response.headers.get_content_type() == "application/json"
        return Answer(response.status, response.headers, json.loads(data) if is_json and data else data)

    def new_token(self, name, **options):
        return self.client.token_create(name, **options)["token"]

    def sign_in(self, headers=None, **form):
        headers = {"Content-Type": "application/x-www-form-urlencoded", **(headers or {})}
        return self.request("POST", "/signin", urlencode(form), token=None, headers=headers)

    def session(self, token):
        """The header that a browser sends once it has signed in."""
        return {"Cookie": self.sign_in(token=token).headers["Set-Cookie"].partition(";")[0]}

    def cli(self, *arguments, env=None, **options):
        return cli(*arguments, env=self.env | (env or {}), **options)


@contextmanager
def serving(root, home, env=None, options=()):
    environment = {**os.environ, "VAULT_MEMORY_HOME": str(home), "VAULT_MEMORY_MODEL": "none", **(env or {})}
    command = [*COMMAND, "serve", "--vault", root, "--port", "0", "--no-browser", *options]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            served = Served(root, home, process)
            with served.client:
                yield served
        finally:
            process.terminate()
