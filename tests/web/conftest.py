"""Pages through Flask's test client, and a served vault in a real Chromium."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.harness import PATIENCE, eventually, write_files
from tests.skips import WINE
from tests.web.visitor import Visitor

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
"""The first has the same engine without a browser's own windows, which cost more than the pages do."""


@pytest.fixture
def visit(open_vault):
    """Opens a vault of these files, and signs in with the link."""
    return lambda files=(): Visitor(open_vault(files).vault).signed_in()


@pytest.fixture(scope="module")
def browser():
    if WINE:
        pytest.skip("Wine: there is no Chromium for it")
    if CHROMIUM is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH to test the pages in.")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as running:
        yield running


class Served:
    """One server for a module, so each test gives its notes names of their own."""

    def __init__(self, root, link):
        self.root, self.link, self.url = root, link, link.partition("/signin")[0]

    def write(self, files):
        write_files(self.root, files)

    def read(self, name):
        return (self.root / name).read_bytes().decode()


@contextmanager
def serving(folder, stderr=None):
    """Serves `vault` in this folder. What the server says goes into `output` beside it."""
    (root := folder / "vault").mkdir(exist_ok=True)
    command = [sys.executable, "-m", "vault_memory", "serve", "--vault", str(root), "--no-browser", "--port", "0"]
    environment = os.environ | {"VAULT_MEMORY_HOME": str(folder / "home"), "VAULT_MEMORY_MODEL": "none"}
    with (
        (folder / "output").open("wb") as output,
        subprocess.Popen(command, env=environment, stdout=output, stderr=stderr) as server,
    ):
        try:
            yield Served(root, eventually(lambda: re.search(r"(http\S+)\s", (folder / "output").read_text()))[1])
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def served(browser, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as server:
        yield server


@pytest.fixture
def page(browser, served):
    """Signed in. Any error in its console, and any request to another host, fails the test."""
    faults = []
    with browser.new_context(base_url=served.url, viewport={"width": 1360, "height": 850}) as context:
        context.on("console", lambda message: message.type == "error" and faults.append(message.text))
        context.on("weberror", lambda error: faults.append(str(error.error)))
        context.on("request", lambda request: request.url.startswith(served.url) or faults.append(request.url))
        page = context.new_page()
        page.goto(served.link)
        yield page
    assert faults == []
