"""Losing or damaging what is kept outside the vault."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.harness import eventually, refused, write_files
from tests.skips import not_on_windows
from vault_memory.vault.history import history

PAGE = 4096


@pytest.fixture
def checkout(open_vault):
    vault = open_vault({f"{number}.md": f"ash [[a]] word{number}" for number in range(30)})
    vault.write("/a", "one")
    vault.write("/a", "salt")
    vault.close()
    return vault.vault.checkout


def view(vault):
    results = [vault.search("ash", limit=50), vault.index(), vault.links("/a"), vault.history("/a"), vault.read("/a")]
    return [{**result, "latencyMs": 0} for result in results]


def test_with_the_cache_deleted_all_is_the_same(home, open_vault, checkout):
    before = view(vault := open_vault())
    vault.close()
    shutil.rmtree(home / "cache")
    assert view(open_vault()) == before


def halve(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def scramble(path):
    """All but the first page, which holds the schema."""
    data = path.read_bytes()
    path.write_bytes(data[:PAGE] + b"\xff" * (len(data) - PAGE))


def empty(path):
    path.write_bytes(b"")


def fill(path):
    path.write_bytes(b"\xff" * path.stat().st_size)


def remove(path):
    path.unlink()


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [("catalog.sqlite", damage) for damage in (halve, scramble, empty, remove)]
    + [("*.seg", damage) for damage in (halve, remove)]
    + [("*.toc", halve)],
)
def test_a_damaged_cache_heals(open_vault, checkout, pattern, damage):
    damage(next(checkout.cache.rglob(pattern)))
    vault = open_vault()
    assert vault.write("/b", "ash")["action"] == "created"
    eventually(lambda: vault.search("ash")["total"] == 31)
    assert vault.read("/a")["version"] == 2
    assert vault.doctor()["findings"] == []


@pytest.mark.parametrize("damage", [halve, scramble, empty])
@pytest.mark.parametrize("name", ["history.sqlite", "tokens.sqlite"])
def test_a_damaged_store_is_set_aside_and_reported(open_vault, checkout, name, damage):
    damage(checkout.data / name)
    damaged = (checkout.data / name).read_bytes()
    vault = open_vault()
    [(aside, message)] = vault.problems().items()
    assert "set aside" in message
    assert (checkout.data / aside).read_bytes() == damaged
    previous = vault.write("/a", "mud")["previousVersion"]
    assert vault.read("/a", version=previous)["content"] == "salt"


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("history.sqlite", empty),
        ("history.sqlite", remove),
        ("history.sqlite-wal", halve),
        ("history.sqlite-wal", fill),
    ],
)
def test_the_log_that_a_crash_left_is_never_thrown_away(open_vault, checkout, name, damage):
    (vault := open_vault()).write("/a", "mud")
    at_the_crash = {file.name: file.read_bytes() for file in checkout.data.glob("history.*")}
    vault.close()
    write_files(checkout.data, at_the_crash)
    damage(checkout.data / name)
    log = (checkout.data / "history.sqlite-wal").read_bytes()
    vault = open_vault()
    assert len(vault.problems()) == 1
    assert log in [file.read_bytes() for file in checkout.data.glob("*.damaged-*")]
    assert vault.read("/a")["content"] == "mud"


@not_on_windows("an open file cannot be deleted")
def test_a_cache_that_is_deleted_in_use_heals(home, open_vault, checkout):
    vault = open_vault()
    shutil.rmtree(home / "cache")
    vault.write("/b", "ash")
    vault.reindex()
    assert vault.settled().search("ash")["total"] == 31


def cut_short_in_use(database, file):
    with database.lock:
        database.scrub()
        database.run("PRAGMA shrink_memory")
        os.truncate(file, 2 * PAGE)


def test_a_write_that_is_on_the_disk_is_acknowledged_though_history_is_damaged(open_vault, checkout):
    vault = open_vault().settled()
    cut_short_in_use(vault.vault.history.database, checkout.data / "history.sqlite")
    assert (vault.write("/b", "ash")["action"], vault.text("b.md")) == ("created", "ash")


def test_a_catalog_that_the_watcher_finds_damaged_heals_with_no_call(root, open_vault, checkout):
    inside = (vault := open_vault().settled()).vault
    cut_short_in_use(inside.catalog.database, checkout.cache / "catalog.sqlite")
    write_files(root, {"b.md": "ash"})
    eventually(lambda: inside.history.head("b.md"))
    assert (inside.watcher.worker.failure, vault.settled().search("ash")["total"]) == (None, 31)


def test_temporary_files_in_hidden_places_are_removed(root, open_vault, checkout):
    places = (root / ".trash", root / ".vault-memory/local", checkout.data, checkout.cache / "pdf-texts")
    for place in places:
        write_files(place, {".vault-memory-00000000-00000000.tmp": ""})
    open_vault()
    assert not [file for place in places for file in place.glob("*.tmp")]


def test_history_from_a_newer_release_is_refused_untouched(open_vault, checkout):
    def set_format(number):
        with closing(sqlite3.connect(checkout.data / "history.sqlite")) as database:
            database.execute(f"PRAGMA user_version={number}")
        return (checkout.data / "history.sqlite").read_bytes()

    newer = set_format(99)
    with refused("UNAVAILABLE", "newer"):
        open_vault()
    assert (checkout.data / "history.sqlite").read_bytes() == newer
    set_format(len(history.FORMATS))
    assert open_vault().read("/a")["version"] == 2


@pytest.mark.parametrize(("name", "loss"), [("history.sqlite", "earlier versions"), ("tokens.sqlite", "all tokens")])
@not_on_windows("an open file cannot be deleted")
def test_a_deleted_store_is_named_with_what_was_lost(open_vault, checkout, name, loss):
    def messages(vault):
        return [one["message"] for one in (*vault.doctor()["findings"], *vault.journal_verify()["faults"])]

    vault = open_vault()
    remove(checkout.data / name)
    assert [name in message and loss in message for message in messages(vault)] == [True, True]
    vault.close()
    for file in checkout.data.glob(f"{name}*"):
        remove(file)
    for _ in range(2):
        told = messages(vault := open_vault())
        assert [f"{name} was deleted, and with it" in text and loss in text for text in told] == [True, True]
        vault.close()
    remove(next(checkout.data.glob("*.lost-*")))
    assert messages(open_vault()) == []
