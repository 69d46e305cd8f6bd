import json

import pytest

from tests.harness import files_in, refused
from tests.memory.recalled import by_hand, recalled
from tests.processes import cli

AWKWARD = "Steps --> go:\n\n## Not a section\n\n```sh\nunclosed"


@pytest.fixture
def source(open_vault):
    vault = open_vault({"Typed.md": by_hand("Typed by hand.", zip="01234"), "Empty one.md": by_hand("")})
    vault.update(vault.add("The port is 1.", tags=["net"])["id"], text="The port is 2.")
    vault.add(AWKWARD, rationale="a --> b")
    vault.add("My own.", scope="user")
    return vault


def imported(vault, file, content):
    file.write_bytes(content.encode())
    result = vault.import_memories(str(file))
    return result["imported"], result["skipped"]


def test_json_loses_nothing_and_a_second_import_adds_nothing(source, open_vault, tmp_path):
    target, content = open_vault({"Start.md": ""}, at=tmp_path / "target"), source.export_memories()["content"]
    assert imported(target, tmp_path / "all.json", content) == (6, 0)
    assert (
        imported(target, tmp_path / "all.json", content) == imported(source, tmp_path / "all.json", content) == (0, 6)
    )
    assert target.export_memories()["content"] == content
    assert recalled(target, "port") == ["The port is 2."]
    assert (target.root / "private/.gitignore").exists()


@pytest.mark.parametrize("saved", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_markdown_has_what_holds_and_may_be_shared(source, open_vault, tmp_path, saved):
    target, result = open_vault({"Start.md": ""}, at=tmp_path / "target"), source.export_memories(format="markdown")
    assert "Left out" in result["warnings"][0]
    content = saved(result["content"] + "\n## Added\n\nA new section.\n")
    assert imported(target, tmp_path / "MEMORY.md", content) == (5, 0)
    assert imported(target, tmp_path / "MEMORY.md", content) == (0, 5)
    assert imported(source, tmp_path / "MEMORY.md", saved(result["content"])) == (0, 4)
    wanted = {"Typed by hand.", "Empty one", "The port is 2.", AWKWARD, "A new section."}
    assert set(recalled(target, "*", limit=9)) == wanted
    assert target.recall("steps")["memories"][0]["rationale"] == "a --> b"


def test_any_markdown_gives_a_memory_for_each_section(open_vault, tmp_path):
    content = "Intro\n# Notes\n## Build\n\n```sh\n# no heading\n```\n\n### Web\nUse Vite.\n\nAdmin\n---\nUse Vite."
    vault = open_vault()
    assert [imported(vault, tmp_path / "M.md", content) for _ in range(2)] == [(4, 0), (0, 4)]
    assert {one["title"] for one in vault.recall("vite")["memories"]} == {"Web", "Admin"}


def test_an_import_overwrites_nothing_and_keeps_the_private_private(open_vault, tmp_path):
    vault = open_vault({"a.md": "Mine"})
    memories = [{"path": "/a", "text": "Theirs"}, {"path": "/b", "properties": {"Scope": "User"}, "text": "Hidden"}]
    assert imported(vault, tmp_path / "x.json", json.dumps({"memories": memories})) == (2, 0)
    assert (vault.text("a.md"), recalled(vault, "theirs")) == ("Mine", ["Theirs"])
    assert vault.recall("hidden")["memories"][0]["path"] == "/private/b"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ('{"memories": [{"path": "/a", "text": "a"}, {"path": "../b", "text": "b"}]}', "INVALID_PATH"),
        ('{"memories": [{"path": "/a", "text": "a"}, {"path": "/b"}]}', "INVALID_ARGUMENT"),
        ('{"version": 2, "memories": []}', "INVALID_ARGUMENT"),
        ('{"memories": [', "INVALID_ARGUMENT"),
    ],
)
def test_a_faulty_file_imports_nothing(open_vault, tmp_path, content, code):
    vault = open_vault()
    with refused(code):
        imported(vault, tmp_path / "x.json", content)
    assert files_in(vault.root) == {}


def test_the_commands(root, tmp_path):
    def run(*arguments, code=0, **options):
        done = cli(*arguments, "--vault", root, cwd=tmp_path, **options)
        assert done.returncode == code, done.stderr
        return done.stdout

    first = json.loads(run("add", "We chose Postgres.", "--tags", "db,sql", "--importance", "0.9", "--json"))["id"]
    assert "Superseded" in run("update", first, "We chose MySQL.", "--relations", f"corrects:{first}")
    assert "MySQL" in run("recall", "what", "we", "chose", "--explain", "--bundles")
    assert "corrects this" in run("explain", first)
    assert "MySQL" in run("context", "chose", "--token-budget", "100")
    assert "decision 1" in run("status")
    assert "We chose MySQL." in run("kg", "query", "SELECT ?t { ?m a mem:Decision ; mem:content ?t }")
    meeting = "Hi all!\nWe decided to ship on Tuesdays. Any questions?"
    assert "ship on Tuesdays" in run("extract", stdin=meeting)
    assert "Tuesdays" not in run("recent")
    assert "saved" in run("extract", "--yes", stdin=meeting)
    assert "Exported 2" in run("export", "MEMORY.md")
    run("export", "MEMORY.md", code=1)
    assert len(json.loads(run("export"))["memories"]) == 3
    assert "2 were here already" in run("import", "MEMORY.md")
    assert "Trashed" in run("forget", first)
    session = run("session", "start").strip()
    run("session", "add", session, "Step one is done.", "--pinned")
    assert "Step one" in run("session", "get", session)
    assert "kept as mem:" in run("session", "clear", session)


def test_markdown_leaves_out_a_credential_that_was_typed_by_hand(open_vault):
    exported = open_vault({"A.md": by_hand("Log in with password=hunter2hand")}).export_memories(format="markdown")
    assert "hunter2" not in exported["content"]
    assert "[REDACTED]" in exported["warnings"][0]


def test_a_bare_heading_that_states_something_is_a_memory(open_vault, tmp_path):
    vault, text = open_vault(), "# Our team rules\n## All about git\n### Never force-push to main\n## Later\n"
    assert imported(vault, tmp_path / "MEMORY.md", text) == (1, 0)
    assert recalled(vault, "*") == ["Never force-push to main"]


def test_a_text_changed_in_an_export_is_not_passed_over_in_silence(source, tmp_path):
    (file := tmp_path / "MEMORY.md").write_text(
        source.export_memories(format="markdown")["content"].replace("is 2", "is 3")
    )
    (warning,) = source.import_memories(str(file))["warnings"]
    assert "is here with another text" in warning
