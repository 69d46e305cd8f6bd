import pytest

from tests.harness import files_in, refused, write_files
from vault_memory.config.vaults import copy_template, find_vault


@pytest.mark.parametrize("mark", [".obsidian", ".vault-memory"])
def test_the_argument_then_the_variable_then_the_nearest_parent(tmp_path, monkeypatch, mark):
    write_files(tmp_path, {f"near/{mark}/x": "", "near/deep/x": "", "named/x": "", "given/x": ""})
    monkeypatch.chdir(tmp_path / "near/deep")
    assert find_vault() == tmp_path / "near"
    monkeypatch.setenv("VAULT_MEMORY_VAULT", str(tmp_path / "named"))
    assert (find_vault(), find_vault("../../given")) == (tmp_path / "named", tmp_path / "given")


def test_the_default_is_made_on_first_use_but_a_mistyped_one_is_not(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.chdir(tmp_path)
    assert find_vault() == tmp_path / "memory-vault"
    assert (tmp_path / "memory-vault/Start here.md").is_file()
    with refused("NOT_FOUND"):
        find_vault("typo")


def test_the_template_overwrites_nothing(root):
    write_files(root, {"Mine.md": "x"})
    assert copy_template(root) == [".vault-memory/config.toml"]
    write_files(root, {".vault-memory/config.toml": "# mine"})
    assert copy_template(root) == []
    assert (files_in(root), (root / ".vault-memory/config.toml").read_text()) == ({"Mine.md": b"x"}, "# mine")


def test_the_template_is_a_sound_vault(root, open_vault):
    copy_template(root)
    assert open_vault().doctor()["findings"] == []
