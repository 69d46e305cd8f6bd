"""Which of another program's doings are a change, and which of them are one change."""

from tests.harness import files_in, write_files


def change_of(vault, path, action):
    (entry,) = vault.journal_list(path=path, action=action, direction="backward", limit=1)["entries"]
    return entry.get("changeId")


def test_finding_what_was_there_at_the_first_start_is_no_change(root, open_vault):
    vault = open_vault({f"old/{number}.md": f"note {number}" for number in range(60)})
    entries = vault.journal_list(limit=100)["entries"]
    assert [(entry["action"], "changeId" in entry) for entry in entries] == 60 * [("created", False)]
    vault.close()
    vault = open_vault({"later.md": "made while no owner ran"})
    assert vault.undo(change_of(vault, "/later", "created"))["files"] == [{"path": "/later", "action": "trashed"}]


def test_the_first_note_of_an_empty_vault_is_a_change(root, open_vault):
    vault = open_vault()
    write_files(root, {"a.md": "ash"})
    assert "changeId" in vault.history("/a")["versions"][0]


def test_only_moves_that_belong_together_are_one_change(root, open_vault):
    folder = {f"Bases/{'Layouts/' * (number % 2)}{number}.md": f"base {number}".encode() for number in range(120)}
    open_vault(
        folder | {"r.md": "red", "x.md": "ash", "y.md": "salt", "f/1.md": "1", "f/2.md": "2", "f/3.md": ""}
    ).close()
    (root / "g").mkdir()
    moves = {"Bases": "Databases", "r.md": "s.md", "f/1.md": "g/1.md", "f/2.md": "g/2.md"}
    for old, new in (moves | {"x.md": "t", "y.md": "x.md", "t": "y.md"}).items():
        (root / old).rename(root / new)
    vault = open_vault({"s.md": "red and blue", "Databases/0.md": "base 0, edited"})
    changes = {}
    for entry in vault.journal_list(action="moved", limit=200)["entries"]:
        changes.setdefault(entry["changeId"], []).append(entry["path"])
    assert sorted(map(len, changes.values())) == [1, 1, 1, 2, 120]
    vault.undo(change_of(vault, "/Databases", "moved")), vault.undo(change_of(vault, "/x", "moved"))
    others = {"s.md": b"red and blue", "x.md": b"ash", "y.md": b"salt", "g/1.md": b"1", "g/2.md": b"2", "f/3.md": b""}
    assert files_in(root) == folder | others | {"Bases/0.md": b"base 0, edited"}
    assert not (root / "Databases").exists()


def test_a_folder_that_is_renamed_the_same_way_again_is_another_change(root, open_vault):
    open_vault({"f/a.md": "ash"}).close()
    changes = set()
    for old, new in ("fg", "gf", "fg"):
        (root / old).rename(root / new)
        changes.add(change_of(vault := open_vault(), f"/{new}", "moved"))
        vault.close()
    assert len(changes) == 3
