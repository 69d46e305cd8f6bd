import json

from tests.harness import eventually, refused, write_files

CONFIG = ".vault-memory/config.toml"
NOTES = {
    "Log.md": "ash [[Old]] [[Kept]]",
    "archive/Old.md": "ash [[Log]]",
    "a/x.draft.md": "ash",
    "a/Kept.draft.md": "",
}


def test_exclude_patterns_apply_at_once_and_can_be_lifted(open_vault):
    vault = open_vault({**NOTES, CONFIG: 'exclude = ["archive/", "*.draft.md", "!Kept*"]'})
    assert vault.everything() == ["/a/Kept.draft", "/Log"]
    assert (vault.find("ash"), vault.links("/Log")["unresolved"]) == (["/Log"], ["Old", "Kept"])
    write_files(vault.root, {CONFIG: 'exclude = ["/a"]'})
    eventually(lambda: vault.everything() == ["/archive/Old", "/Log"])


def test_an_excluded_note_is_still_read_and_written_by_its_path(open_vault):
    vault = open_vault({**NOTES, CONFIG: 'exclude = ["archive/"]'})
    assert "excluded" in vault.write("/archive/Old", "salt")["warnings"][0]
    assert (vault.find("salt"), vault.read("/archive/Old")["content"]) == ([], "salt")
    with refused("NOT_FOUND", "excluded"):
        vault.links("/archive/Old")


def test_obsidians_excluded_files_are_unlisted_but_keep_their_links(open_vault):
    vault = open_vault(
        {**NOTES, ".obsidian/app.json": json.dumps({"userIgnoreFilters": ["Archive/", r"/\.draft/", "/(/"]})}
    )
    assert vault.everything() == vault.find("ash") == ["/Log"]
    assert vault.links("/Log")["outgoing"] == [{"path": "/archive/Old", "line": 1}]
    vault.move("/Log", "/Diary")
    assert vault.text("archive/Old.md") == "ash [[Diary]]"
    write_files(vault.root, {".obsidian/app.json": "{}"})
    eventually(lambda: len(vault.find("ash")) == 3)


def test_a_faulty_pattern_is_reported_and_the_rest_apply(open_vault):
    vault = open_vault({**NOTES, CONFIG: "exclude = ['a/', 'bad\\']"})
    assert "gitignore syntax" in vault.problems()[f"/{CONFIG}"]
    assert vault.everything() == ["/archive/Old", "/Log"]
