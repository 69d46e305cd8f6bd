"""Real vaults in temporary folders, with the user's own folders out of reach."""

import gc
import os
from contextlib import ExitStack

import pytest

from tests.harness import OpenVault, write_files
from tests.processes import serving
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.config.settings import EmbeddingSettings
from vault_memory.errors import Unavailable
from vault_memory.index.embedder import load_embedder


def pytest_configure(config):
    """Models are downloaded once, into pytest's own cache. Their library reads its variables as it is imported."""
    os.environ["HF_HOME"] = str(config.cache.mkdir("models"))
    for name in ("HF_HUB_CACHE", "HF_ASSETS_CACHE"):
        os.environ.pop(name, None)


def pytest_xdist_auto_num_workers():
    """Twice as many as there are cores, since tests often wait."""
    return 2 * (os.cpu_count() or 1)


def pytest_collection_finish():
    """As the owner does, so that what the imports made is not looked through at every collection."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    home = tmp_path_factory.mktemp("user")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("VAULT_MEMORY_", "XDG_"))]:
            patch.delenv(name)
        patch.setenv("HOME", str(home))
        patch.setenv("USERPROFILE", str(home))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The data and cache folders. No model is loaded unless a test asks for `embedder`."""
    monkeypatch.setenv("VAULT_MEMORY_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VAULT_MEMORY_MODEL", "none")
    return tmp_path / "home"


@pytest.fixture(scope="session")
def downloaded_model(isolated):
    try:
        return load_embedder(EmbeddingSettings(), lambda done, total: None)
    except Unavailable as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(error.message)


@pytest.fixture
def embedder(downloaded_model, home, monkeypatch):
    """Vaults and owners opened from here on use the real default model."""
    monkeypatch.delenv("VAULT_MEMORY_MODEL")
    return downloaded_model


@pytest.fixture
def root(tmp_path, home):
    """An empty vault. Any owner process that a test starts for it is stopped afterwards."""
    (root := tmp_path / "vault").mkdir()
    yield root
    stop_owner(Seat(root, Places.under(home)))


@pytest.fixture
def open_vault(root):
    """Writes these files, opens the vault in this process, and waits until it is indexed."""
    with ExitStack() as stack:

        def opening(files=(), *, at=root):
            write_files(at, dict(files))
            vault = OpenVault(at)
            stack.callback(vault.close)
            return vault.settled()

        yield opening


@pytest.fixture(scope="session")
def served(isolated, tmp_path_factory):
    """One served vault, with no model, for the tests that need no other. Each keeps to paths of its own."""
    folder = tmp_path_factory.mktemp("served")
    (folder / "vault").mkdir()
    with serving(folder / "vault", folder / "home") as server:
        yield server


@pytest.fixture
def default_vault(tmp_path, home, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    yield tmp_path / "memory-vault"
    stop_owner(Seat(tmp_path / "memory-vault", Places.under(home)))
