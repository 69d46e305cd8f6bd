"""Every earlier release's programs still run, and its users' files still open whole."""

import copy
import json
import os
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from tests.compatibility.stored import SESSION
from tests.compatibility.surface import breaks, surfaces
from tests.harness import files_in, refused
from vault_memory.cli.team import restore_backup
from vault_memory.model.release import VERSION

RELEASES = Path(__file__).with_name("releases")
every_release = pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)


@pytest.fixture(scope="module")
def present():
    return json.loads(json.dumps(surfaces()))


@every_release
def test_no_tool_route_command_call_or_setting_has_gone_or_narrowed(release, present):
    recorded = {file.stem: json.loads(file.read_text()) for file in release.glob("*.json")}
    assert recorded.keys() <= present.keys() and len(recorded) >= 5
    assert list(breaks(recorded, present)) == []


def test_all_that_is_public_is_recorded(present):
    recorded = {file.stem: json.loads(file.read_text()) for file in (RELEASES / VERSION).glob("*.json")}
    assert recorded == present, "Raise the version, and run `just release`"


def test_a_break_is_told_from_an_addition(present):
    def found(change):
        change(changed := copy.deepcopy(present))
        return list(breaks(present, changed))

    def search(surface):
        return surface["mcp"]["memory_search"]["inputSchema"]

    for change in (
        lambda s: s["mcp"].pop("memory_read"),
        lambda s: search(s)["properties"].pop("type"),
        lambda s: search(s)["required"].append("limit"),
        lambda s: search(s)["properties"]["limit"].update(maximum=20),
        lambda s: search(s)["properties"]["limit"].update(default=5),
        lambda s: search(s)["properties"]["query"].update(maxLength=9),
        lambda s: search(s)["properties"]["mode"]["enum"].remove("hybrid"),
        lambda s: s["openapi"]["ReadResult"]["result"]["properties"].pop("title"),
        lambda s: s["openapi"]["ReadResult"]["result"]["required"].remove("content"),
        lambda s: s["openapi"]["/api/search"]["get"]["parameters"].append({"name": "new", "required": True}),
        lambda s: s["commands"]["vault-memory serve"]["properties"].pop("--port"),
        lambda s: s["python"]["Client.move"]["properties"]["to"].update(position=1),
    ):
        assert len(found(change)) == 1
    for change in (
        lambda s: search(s)["properties"].update(new={"type": "string", "maxLength": 9}),
        lambda s: search(s)["properties"]["limit"].update(maximum=500),
        lambda s: search(s)["properties"]["mode"]["enum"].append("new"),
        lambda s: s["openapi"]["ReadResult"]["result"]["required"].append("new"),
    ):
        assert found(change) == []


def unpacked(release, folder):
    with tarfile.open(release / "stored.tar.xz") as tar:
        tar.extractall(folder, filter="data")
    os.utime(folder / SESSION)
    return json.loads((folder / "answers.json").read_text())


def within(old, new):
    """`new` without the fields that were added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: within(value, new.get(name)) for name, value in old.items()}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(within, old, new))
    return new


@every_release
def test_what_it_stored_opens_whole_and_can_be_worked_on(release, open_vault, tmp_path):
    recorded = unpacked(release, tmp_path)
    before, vault = files_in(tmp_path / "vault"), open_vault()
    for name, arguments, answer in recorded["answers"]:
        assert within(answer, vault.call(name, **arguments)) == answer, (name, arguments)
    assert (files_in(vault.root), vault.problems()) == (before, {})
    assert vault.vault.settings.user.rates.reads == 500
    assert vault.vault.tokens.caller(recorded["token"]).folders == ("studio",)
    assert vault.write("/studio/Log", "Cone 8.\n", merge_strategy="append")["version"] == 3
    assert (vault.restore("/binned")["version"], vault.journal_verify()["ok"]) == (1, True)


@every_release
def test_its_backup_restores_and_its_export_imports(release, open_vault, tmp_path):
    unpacked(release, old := tmp_path / "old")
    CliRunner().invoke(restore_backup, [str(old / "backup.tar.gz"), "--vault", str(tmp_path / "new")])
    assert files_in(tmp_path / "new") == files_in(old / "vault")
    assert open_vault(at=tmp_path / "new").read("/studio/Log", version=1)["content"] == "Cone 4.\n"
    assert open_vault().import_memories(str(old / "export.json"))["imported"] == 3


@pytest.mark.parametrize("name", ["checkout.json", "history.sqlite", "tokens.sqlite", "webhooks.sqlite", "family.json"])
def test_a_store_of_a_newer_format_is_refused_untouched(name, open_vault, tmp_path):
    unpacked(RELEASES / VERSION, tmp_path)
    (file,) = (tmp_path / "home/data/vaults").glob(f"*/{name}")
    if file.suffix == ".json":
        file.write_text(json.dumps(json.loads(file.read_text()) | {"format": 99}))
    else:
        with closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA user_version=99")
    before = file.read_bytes(), files_in(tmp_path / "vault")
    with refused("UNAVAILABLE", "newer"):
        (vault := open_vault()).webhook_list()
        vault.branch_list()
    assert (file.read_bytes(), files_in(tmp_path / "vault")) == before
