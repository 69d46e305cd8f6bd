"""What a person would type, without having read the manual."""

import json
import shlex

import pytest
from click.testing import CliRunner

from tests.harness import refused, write_files
from tests.skips import needs_links
from vault_memory.cli import cli
from vault_memory.cli.typed_paths import vault_path


@pytest.fixture
def typed(served, monkeypatch):
    """Runs a line in the vault's folder /typing, and gives its result."""

    def run(line, stdin=""):
        words = ["--json", *shlex.split(line)]
        done = CliRunner().invoke(cli, words, input=stdin, env=served.env, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    served.client.write("/typing/Tall books/Emma", "# Emma\n\n## Plot\n\nMatchmaking #typed-novel\n")
    monkeypatch.chdir(served.root / "typing")
    return run


@pytest.mark.parametrize(
    "line",
    [
        "list '/typing/Tall books'",
        "ls Tall books",
        "ls './Tall books/' -n 1",
        "ls . -r --tag typed-novel",
        "list '#typed-novel'",
    ],
)
def test_a_folder_or_a_tag_is_listed(typed, line):
    assert [note["path"] for note in typed(line)["documents"]] == ["/typing/Tall books/Emma"]


def test_words_need_no_quotes(typed):
    assert typed("cat Tall books/Emma#Plot")["content"].startswith("## Plot")
    assert typed("context matchmaking plot")["items"][0]["path"] == "/typing/Tall books/Emma"
    assert {"name": "typed-novel", "count": 1} in typed("tags")["tags"]
    assert typed("query LIST FROM '#typed-novel'")["total"] == 1
    assert typed("search matchmaking -- --no-such-option")["mode"] == "keyword"


def test_a_note_is_changed_with_pairs_pipes_and_paths_on_disk(typed):
    typed("write ./Jug.md --content -h --metadata cone=6 --metadata glaze=ash")
    typed("write '[[typing/Jug]]' --append --content -", stdin="Piped")
    typed("edit ./Jug --oldText=Piped --new-text --limit")
    assert typed("mv ./Jug.md '../typing/Tall books'")["path"] == "/typing/Tall books/Jug"
    note = typed("read 'Tall books/Jug.md'")
    assert (note["content"].split(), note["metadata"]) == (["-h", "--limit"], {"cone": 6, "glaze": "ash"})
    assert typed("rm './Tall books/Jug'")["action"] == "trashed"


def test_each_folder_of_a_token_may_be_relative(typed):
    token = typed("token create typist --folder ./Jugs --folder './Tall books,../Plates'")
    assert token["folders"] == ["/typing/Jugs", "/typing/Tall books", "/Plates"]


@pytest.mark.parametrize(
    ("line", "code", "expected"),
    [
        ("bulk-edit --folder a --folder b --add-tags x", "INVALID_ARGUMENT", "--folder takes one value"),
        ("list a --folder b", "INVALID_ARGUMENT", "Give it once"),
        ("edit ./x --metadata a=1 --metadata {}", "INVALID_ARGUMENT", "once with JSON"),
        ("search x --limt 1", "INVALID_ARGUMENT", "Did you mean --limit"),
        ("add -", "INVALID_ARGUMENT", "Standard input is empty"),
        ("delete ../../elsewhere", "INVALID_PATH", "outside the vault"),
        ("delete Emma", "NOT_FOUND", "Did you mean /typing/Tall books/Emma"),
    ],
)
def test_what_cannot_be_done_as_typed_names_the_right_form(typed, line, code, expected):
    with refused(code, expected):
        typed(line)


def test_a_mistake_is_told_in_the_words_of_the_command_line(served):
    assert "Give --old-text and --new-text" in served.cli("edit", "/typing/x").stderr
    told = served.cli("write", "Note", "some", "text").stderr
    assert ("in quotes" in told, "vault-memory write /Books/Dune --content" in told) == (True, True)


@needs_links
def test_a_path_on_disk_leads_into_the_vault_only_when_it_cannot_mean_another(root, tmp_path):
    def meant(text, directory=tmp_path, only_reads=False):
        return vault_path(str(text), kind="note", root=root, directory=str(directory), only_reads=only_reads)

    write_files(root, {"Top.md": "", "in/Top.md": "", "in/Own.md": ""})
    (tmp_path / "link").symlink_to(root)
    (root / "Shortcut.md").symlink_to(root / "Top.md")
    assert meant(tmp_path / "link/Shortcut.md") == meant("./vault/Shortcut.md") == "/Shortcut.md"
    assert [meant(text) for text in ("./Books/", "/Books", "Books")] == ["/Books/", "/Books", "Books"]
    assert [meant(name, root / "in", only_reads=True) for name in ("Top.md", "Own.md")] == ["Top.md", "/in/Own.md"]
    assert meant("Own.md", root / "in") == "Own.md"
    write_files(tmp_path, {"Top.md": "", "in/Own.md": ""})
    for stranger in ("./Top.md", "./Top", "./in"):
        with refused("INVALID_PATH", "outside the vault"):
            meant(stranger)
