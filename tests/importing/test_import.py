import base64
import json

import pytest

from tests.harness import files_in, git, refused, write_files
from tests.importing.exports import PNG, chatgpt, claude, docx, said, zipped
from vault_memory.model.limits import CONTENT_BYTES

KILN = "private/chats/ChatGPT/2024-05-04 Kiln cone 6.md"


@pytest.fixture
def given(tmp_path):
    """Writes files outside the vault, and gives the path of the first one's top folder, or of that file."""

    def writing(files):
        write_files(
            tmp_path / "in", {name: json.dumps(one) if isinstance(one, list) else one for name, one in files.items()}
        )
        return str(tmp_path / "in" / next(iter(files)).partition("/")[0])

    return writing


def counts(result):
    return result["imported"], result["updated"], result["attachments"], result["skipped"]


def left_out(result):
    return sorted(one["file"] for one in result["leftOut"])


def test_an_export_is_previewed_imported_once_and_undone(open_vault, given):
    picture = said("user", {"content_type": "image_asset_pointer", "asset_pointer": "sediment://file_0a"}, "Look")
    chats = [chatgpt(f"c{n}", "Kiln: cone 6?", picture, "Use password=hunter2kiln") for n in range(2)]
    parts = {
        "conversations-000.json": json.dumps(chats[:1]),
        "conversations-001.json": json.dumps([chats[1], chatgpt("empty", "")]),
        "conversation_asset_file_names.json": '{"file_0a.dat": "pot.png"}',
        "file_0a.dat": PNG,
        "chat.html": "<html>All of it again",
    }
    later = {"conversations.json": json.dumps([claude("c", "", "Which glaze?", "Tenmoku")])}
    folder = given({"all.zip": zipped({"Conversations__u.zip": zipped(parts), "conversations-000.zip": zipped(later)})})
    vault = open_vault()
    preview = vault.import_memories(folder, dry_run=True)
    assert files_in(vault.root) == {} and "changeId" not in preview
    result = vault.import_memories(folder)
    assert (counts(result), result["paths"]) == ((3, 0, 1, 0), preview["paths"])
    assert "/private/chats/Claude/2024-05-04 Which glaze" in result["paths"]
    assert [name.partition("/")[2] for name in left_out(result)] == [
        "chat.html",
        "conversation_asset_file_names.json",
        "conversations-001.json, item 2",
    ]
    assert "![[file_0a.png]]\n\nLook" in vault.text(KILN) and "hunter2" not in vault.text(KILN)
    again = vault.import_memories(folder)
    assert (counts(again), left_out(again)) == ((0, 0, 0, 3), left_out(result))
    vault.undo(change_id=result["changeId"])
    assert set(files_in(vault.root)) <= {"private/.gitignore"}


def test_a_later_export_adds_to_a_note_that_was_edited_and_moved(open_vault, given):
    def bring(*turns, **options):
        return vault.import_memories(given({"conversations.json": [chatgpt("c", "Kiln: cone 6?", *turns, **options)]}))

    vault = open_vault()
    bring("one", "two")
    (vault.root / "Mine.md").write_bytes(vault.text(KILN).replace("two", "edited").replace("\n", "\r\n").encode())
    (vault.root / KILN).unlink()
    grown = bring("one", "two", "three", "four")
    assert (counts(grown), grown["paths"]) == ((0, 1, 0, 0), ["/Mine"])
    assert counts(bring("one", "two")) == (0, 0, 0, 1)
    turns = ("one", "two", "three", "four", "five", "six")
    bring(*turns, parents={4: 1})
    assert counts(bring(*turns, parents={4: 1}, shown=3)) == (0, 0, 0, 1)
    lines = [line for line in vault.read("/Mine")["content"].split("\r\n") if line and not line.startswith("##")]
    assert [line[:9] for line in lines] == ["one", "edited", "three", "four", "> [!note]", "five", "six"]


def test_a_shared_copy_of_a_conversation_gets_no_later_message(open_vault, given):
    vault = open_vault()
    vault.import_memories(given({"a.json": [chatgpt("c", "Kiln: cone 6?", "one")]}))
    (vault.root / "Copy.md").write_bytes(copy := (vault.root / KILN).read_bytes())
    vault.import_memories(given({"a.json": [chatgpt("c", "Kiln: cone 6?", "one", "two")]}))
    assert (vault.text(KILN).split()[-1], vault.text("Copy.md")) == ("two", copy.decode())


def test_notes_about_claude_stay_notes_and_a_private_folder_private(open_vault, given):
    result = open_vault().import_memories(given({"Private/Claude.md": "A model", "Private/agents.md": "[[Claude]]"}))
    assert result["paths"] == ["/private/imported/Claude", "/private/imported/agents"]


def test_a_conversation_larger_than_a_note_goes_on_in_another(open_vault, given, root):
    vault = open_vault({".vault-memory/config.toml": 'exclude = ["chats/"]'})
    turns = [f"turn{n} " + "é" * 300_000 for n in range(4)]
    first = vault.import_memories(given({"a.json": [claude("c", "Long", *turns)]}), into="chats")
    assert first["paths"] == ["/chats/2024-05-04 Long", "/chats/2024-05-04 Long (part 2)"]
    assert counts(vault.import_memories(given({"a.json": [claude("c", "Long", *turns, "turn4")]}))) == (0, 1, 0, 0)
    one, two = (vault.text(f"{path[1:]}.md") for path in first["paths"])
    assert [(one + two).count(turn) for turn in (*turns, "turn4")] == 5 * [1]
    assert one.endswith("[[2024-05-04 Long (part 2)]].\n") and len(one.encode()) <= CONTENT_BYTES


def test_rules_become_memories_of_their_own_project(open_vault, given, tmp_path):
    files = {
        "shop/CLAUDE.md": "# Shop\n## Tests\n- Run pytest first.\n",
        "shop/web/AGENTS.md": "Use pnpm.",
        "shop/CLAUDE.local.md": "Call me Ola.",
        "shop/.cursor/rules/ts.mdc": "---\nglobs: *.ts\nalwaysApply: false\n---\nAvoid any.",
        "shop/.cursor/rules/all.mdc": "---\nalwaysApply: true\n---\nNever push to main.",
        "shop/package.json": "{}",
        "shop/README.md": "# Shop",
    }
    git(shop := given(files), "init")
    vault = open_vault()
    assert len(vault.import_memories(shop, dry_run=True)["memories"]) == 5
    result = vault.import_memories(shop)
    assert (counts(result), left_out(result)) == ((5, 0, 0, 0), [".git/", "README.md", "package.json"])
    found = {one["text"]: one for one in vault.recall("*", project="shop", limit=9)["memories"]}
    assert {one["project"] for one in found.values()} == {"shop"}
    assert found["Run pytest first."]["title"] == "Tests"
    assert found["Call me Ola."]["path"].startswith("/private/")
    assert {"Use pnpm.\n\nApplies to `web/**`.", "Avoid any.\n\nApplies to `*.ts`."} <= found.keys()
    assert vault.read(found["Never push to main."]["path"])["metadata"]["always"] is True
    vault.update(found["Run pytest first."]["id"], text="Run tox first.")
    assert counts(vault.import_memories(shop)) == (0, 0, 0, 5)
    assert counts(vault.import_memories(f"{shop}/CLAUDE.md", project="mill")) == (1, 0, 0, 0)


def test_a_folder_keeps_its_links_and_overwrites_nothing(open_vault, tmp_path):
    plain = "\ufeff# As it was\r\n[[a]]"
    files = {"a.md": "[[Plan]] [w](why%3F.md) ![[k.png]] [[sums.csv]]", "Plan.md": plain, "why?.md": "Because"}
    files["Private/Diary.md"] = "Dear diary"
    files |= {"k.png": PNG, "sums.csv": "1", "run.sh": "", ".obsidian/app.json": "{}", "old.md": b"caf\xe9"}
    (source := tmp_path / "notes.zip").write_bytes(zipped({f"Notes/{name}": one for name, one in files.items()}))
    vault = open_vault({"Plan.md": "Mine", "imported/notes/K.png": b"mine"})
    result = vault.import_memories(str(source))
    assert (counts(result), left_out(result)) == ((4, 0, 2, 0), [".obsidian/", "old.md", "run.sh"])
    assert vault.text("imported/notes/a.md") == "[[imported/notes/Plan]] [w](why.md) ![[k 2.png]] [[sums.csv]]"
    assert (vault.text("imported/notes/Plan.md"), vault.text("imported/notes/K.png")) == (plain, "mine")
    assert "/private/imported/Notes/Diary" in result["paths"]
    vault.move("/imported/notes/why", "/Reasons")
    vault.write("/Reasons", "Edited")
    source.write_bytes(zipped({f"Notes/{name}": one for name, one in (files | {"Plan.md": "Changed"}).items()}))
    before, again = files_in(vault.root), vault.import_memories(str(source))
    assert (counts(again), files_in(vault.root)) == ((0, 0, 0, 3), before)
    assert "Plan.md" in left_out(again)


def test_links_of_basic_memory_and_logseq_lead_to_their_notes(open_vault, given):
    def note(title, permalink, body):
        return f"---\ntitle: {title}\ntype: note\npermalink: {permalink}\n---\n{body}"

    vault, links = (
        open_vault(),
        "- [method] Hot\n- needs [[Bean Origins]] [[food/beans]] memory://food/beans `memory://food/beans`",
    )
    vault.import_memories(
        given({"bm/a.md": f"---\ntitle: A\n---\n{links}", "bm/b/c.md": note("Bean Origins", "food/beans", "")})
    )
    assert vault.text("imported/bm/a.md").endswith(
        "- [method] Hot\n- needs [[b/c|Bean Origins]] [[b/c|food/beans]] [[b/c|food/beans]] `memory://food/beans`"
    )
    graph = {
        "g/logseq/config.edn": '{:journal/page-title-format "dd.MM.yyyy"}',
        "g/journals/2024_05_04.md": "- TODO Read [[Plan]]\n  DEADLINE: <2024-05-06 Mon>",
        "g/pages/work___Plan.md": "- [[04.05.2024]] [[Plan]] ![k](../assets/k.png)",
        "g/pages/Plan.md": "- x",
        "g/assets/k.png": PNG,
    }
    assert counts(vault.import_memories(given(graph))) == (3, 0, 1, 0)
    assert vault.text("imported/g/pages/work/Plan.md") == (
        "---\ntitle: work/Plan\n---\n- [[2024-05-04|04.05.2024]] [[pages/Plan|Plan]] ![k](../../assets/k.png)\n"
    )
    assert [task["due"] for task in vault.tasks()["tasks"]] == ["2024-05-06"]
    assert vault.doctor()["findings"] == []


def test_documents_become_notes_with_their_pictures(open_vault, given):
    inside = f"<img src='data:image/png;base64,{base64.b64encode(PNG).decode()}'>"
    page = (
        f"<html><title>Kilns</title><a href=report.docx>r</a><img src='p_files/k.png'><img src='../secret.png'>{inside}"
    )
    files = {"d/p.html": page, "d/p_files/k.png": b"k", "d/p_files/ad.png": b"ad", "secret.png": b"no"}
    folder = given(files | {"d/report.docx": docx("Cone 6"), "d/torn.docx": b"PK"})
    result = (vault := open_vault()).import_memories(folder)
    assert (counts(result), left_out(result)) == ((2, 0, 2, 0), ["p_files/ad.png", "torn.docx"])
    assert vault.text("imported/d/p.md").startswith("---\ntitle: Kilns\n---\n[r](./report.md)![](./p_files/k.png)")
    assert {PNG, b"k"} <= set(kept := files_in(vault.root).values()) and b"no" not in kept
    assert counts(vault.import_memories(given({"saved.txt": page}))) == (0, 0, 0, 1)
    assert vault.recall("*")["memories"] == []


def test_what_is_unknown_or_unsafe_is_refused_by_name(open_vault, given):
    vault = open_vault()
    for name, content, code, words in [
        ("a.xlsx", b"PK", "INVALID_ARGUMENT", "a .xlsx file"),
        ("a.pdf", b"%PDF", "INVALID_ARGUMENT", "Copy it into the vault"),
        ("a.json", "[1, 2]", "INVALID_ARGUMENT", "no export"),
        ("a.zip", zipped({"a.md": "a"})[:-9], "INVALID_ARGUMENT", "incomplete"),
        ("b.zip", zipped({"a.md": "a", "x/../../b.md": "b"}), "INVALID_ARGUMENT", "leads out"),
        ("c.zip", zipped({"a.md": bytes(51 * 2**20)}), "TOO_LARGE", "zip bomb"),
        ("code/a.py", "", "INVALID_ARGUMENT", "nothing that import knows"),
    ]:
        with refused(code, words):
            vault.import_memories(given({name: content}))
    with refused("INVALID_ARGUMENT", "in the vault already"):
        vault.import_memories(str(vault.root))
    with refused("FORBIDDEN"):
        vault.as_token("agent", role="admin").import_memories(given({"a.md": "Mine"}))
    assert files_in(vault.root) == {}
