"""A vault on a disk that takes several spellings for one name. `test_spellings.py` runs these."""

import sys
import unicodedata
from contextlib import ExitStack
from functools import partial

import pytest

from tests.harness import OpenVault, eventually, files_in, pdf_with, refused, write_files
from tests.skips import needs_case_renames
from tests.sync.team import Team, identify, run_git
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places
from vault_memory.config.vaults import find_vault
from vault_memory.errors import VaultError

NFC = "Caf\u00e9"
NFD = unicodedata.normalize("NFD", NFC)
HAS_DOUBLES = sys.platform == "linux"


def on(*disks):
    """Where there are no doubles, the test runs once, on the real disk."""
    return pytest.mark.parametrize("disk", disks if HAS_DOUBLES else ["real"], indirect=True)


@pytest.fixture
def disk(request, tmp_path):
    (folder := tmp_path / f"{request.param}-disk").mkdir()
    (folder / "probe").mkdir()
    assert (folder / "PROBE").exists() or not HAS_DOUBLES
    if not (folder / "PROBE").exists():
        pytest.skip("This disk tells upper from lower case")
    return folder


@pytest.fixture
def vault_with(disk):
    with ExitStack() as stack:

        def opening(files):
            write_files(disk / "vault", files)
            stack.callback((vault := OpenVault(disk / "vault")).close)
            return vault.settled()

        yield opening


class Teammate:
    """One on Linux, who commits by hand. Her files are in git's index alone, so that any disk will do."""

    def __init__(self, team):
        self._git, self._scratch = partial(run_git, team.remote), team.folder / "text"
        identify(team.remote, "Lin")
        self._git("config", "core.ignorecase", "false"), self._git("config", "core.precomposeunicode", "false")

    def files(self):
        rows = self._git("ls-tree", "-r", "-z", "main", check=False).stdout.split("\0")[:-1]
        return {row.split("\t")[1]: self._git("cat-file", "blob", row.split()[2]).stdout for row in rows}

    def commits(self, changes):
        """None deletes a file."""
        head = self._git("rev-parse", "-q", "--verify", "main", check=False).stdout.strip()
        self._git("read-tree", head or "--empty")
        for path, text in changes.items():
            # On Windows a pipe of text would change the line endings.
            self._scratch.write_bytes((text or "").encode())
            blob = self._git("hash-object", "-w", self._scratch).stdout.strip() if text else "0" * 40
            self._git("update-index", "-z", "--index-info", input=f"{'100644' if text else '0'} {blob}\t{path}\0")
        tree, parents = self._git("write-tree").stdout.strip(), ["-p", head] if head else []
        self._git("update-ref", "refs/heads/main", self._git("commit-tree", tree, *parents, "-m", "x").stdout.strip())


@pytest.fixture
def team_with(disk, monkeypatch):
    """Gives the teammate on Linux, who has shared these files, and one who has then cloned them to this disk."""
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    with ExitStack() as stack:

        def joining(files):
            (lin := Teammate(team := Team(disk, stack))).commits(files)
            return lin, team.join("Mac")

        yield joining


def texts(vault):
    return {unicodedata.normalize("NFC", path): data.decode() for path, data in files_in(vault.root).items()}


def actions(vault, path):
    """What history has of the note that is at this path, the latest first."""
    history = vault.vault.history
    return [change.action for change in history.changes_of(history.present(f"{path[1:]}.md"))]


def is_at_rest(member):
    result = member.sync()
    return not (result["committed"] or result["pulled"] or result["held"] or result["conflicts"])


@on("apfs")
def test_one_folder_has_one_owner_however_it_is_spelled(disk, home):
    (root := disk / NFC / "Notes").mkdir(parents=True)
    spellings = [path for path in (disk / NFC.upper() / "notes", disk / NFD / "NOTES") if path.exists()]
    assert {str(find_vault(path)) for path in spellings} == {str(find_vault(root))}
    assert {Seat(path, Places.under(home)).folder for path in spellings} == {Seat(root, Places.under(home)).folder}


@on("apfs")
def test_another_case_names_no_file_and_overwrites_none(vault_with):
    files = {"Kiln.md": "hot", "Jobs/Glaze.md": "wet", "Jobs/Scan.pdf": pdf_with("cobalt"), "Pot.png": "png"}
    vault = vault_with(files)
    before = files_in(vault.root)
    with refused("INVALID_PATH", "Use /Kiln"):
        vault.write("/kiln", "cold")
    with refused("INVALID_PATH", "Use /Jobs/New"):
        vault.write("/jobs/New", "new")
    with refused("INVALID_PATH", "only by case"):
        vault.move("/Jobs/Glaze", "/kiln")
    for path in ("/kiln", "/jobs/Glaze", "/Jobs/scan.pdf", "/pot.png"):
        for operation in (vault.read, vault.source, vault.delete):
            with refused("NOT_FOUND"):
                operation(path)
    assert vault.read("kiln")["path"] == "/Kiln"
    assert files_in(vault.root) == before


@on("apfs")
@needs_case_renames
def test_a_change_of_case_is_a_move_that_can_be_undone(vault_with):
    files = {"Kiln.md": "hot", "Jobs/Glaze.md": "wet", "Index.md": "[a](Kiln.md) [b](Jobs/Glaze.md)"}
    vault = vault_with(files)
    changes = [vault.move("/Kiln", "/kiln"), vault.move("/Jobs", "/jobs")]
    assert sorted(texts(vault)) == ["Index.md", "jobs/Glaze.md", "kiln.md"]
    assert actions(vault, "/kiln") == actions(vault, "/jobs/Glaze") == ["moved", "created"]
    for change in reversed(changes):
        vault.undo(change["changeId"])
    assert texts(vault) == files

    (vault.root / "Kiln.md").rename(vault.root / "KILN.md"), (vault.root / "Jobs").rename(vault.root / "JOBS")
    eventually(lambda: sorted(vault.everything()) == ["/Index", "/JOBS/Glaze", "/KILN"])
    assert actions(vault, "/KILN") == actions(vault, "/JOBS/Glaze") == ["moved"] * 3 + ["created"]


@on("apfs")
def test_the_trash_keeps_notes_apart_that_only_case_tells_apart(vault_with):
    vault = vault_with({"Jobs/Kiln.md": "first"})
    deleted = vault.delete("/Jobs/Kiln")
    (vault.root / "Jobs").exists() and (vault.root / "Jobs").rmdir()
    vault.write("/jobs/kiln", "second")
    with refused("INVALID_PATH", "only by case"):
        vault.restore("/Jobs/Kiln")
    with refused("CONFLICT", "taken by another file"):
        vault.undo(deleted["changeId"])
    vault.delete("/jobs/kiln")
    vault.restore("/Jobs/Kiln", to="/First"), vault.restore("/jobs/kiln")
    assert {path: text.strip() for path, text in texts(vault).items()} == {
        "First.md": "first",
        "jobs/kiln.md": "second",
    }


@on("apfs", "hfs", "ntfs")
def test_accents_name_one_note_in_either_form(vault_with):
    vault = vault_with({f"{NFD}.md": "old\n", "Index.md": f"[[{NFC}]]\n"})
    vault.edit(f"/{NFC}", old_text="old", new_text="new")
    vault.undo(vault.move(f"/{NFC}", "/Bar")["changeId"])
    assert vault.text("Index.md") in (f"[[{NFC}]]\n", f"[[{NFD}]]\n")
    vault.delete(f"/{NFC}"), vault.restore(f"/{NFC}")
    made = vault.write(f"/{NFC} two/{NFC}", "second\n")
    vault.edit(f"/{NFD} two/{NFD}", old_text="second", new_text="other")
    assert len(vault.history(made["path"])["versions"]) == 2
    assert sorted(texts(vault).items()) == [
        (f"{NFC} two/{NFC}.md", "other\n"),
        (f"{NFC}.md", "new\n"),
        ("Index.md", vault.text("Index.md")),
    ]
    assert [finding for finding in vault.doctor()["findings"] if finding["kind"] == "link"] == []
    vault.undo(vault.write(f"/{NFC} three", "third")["changeId"])
    assert len(texts(vault)) == 3


@on("apfs")
def test_no_spelling_leads_to_what_is_out_of_sight(vault_with):
    hidden = {f"{folder}/{name}": "cobalt" for folder in ("private", "Other", "Drafts") for name in ("a.md", "a.png")}
    settings = {".vault-memory/config.toml": 'exclude = ["drafts/"]\n'}
    vault = vault_with({**hidden, **settings, "Team/a.md": "shared", "private/agents/Bob/a.pdf": pdf_with("cobalt")})
    assert "/Drafts/a" not in vault.find("cobalt")
    bob = vault.as_token("bob", folder=["/Team"])
    before = files_in(vault.root)
    for path in ("/PRIVATE/a", "/Private/a.png", "/OTHER/a", "/team/a", "/private/agents/bob/a.pdf"):
        for operation in (bob.read, bob.source, bob.delete, lambda path: bob.write(f"{path} new", "mine")):
            with pytest.raises(VaultError, match=r"reach|no note|only by case"):
                operation(path)
    assert bob.find("cobalt") == []
    assert files_in(vault.root) == before


@on("apfs")
@needs_case_renames
def test_a_token_reaches_a_folder_whose_case_has_just_changed(vault_with):
    vault = vault_with({"Team/a.md": "shared"})
    vault.move("/Team", "/TEAM")
    assert vault.as_token("eve", folder=["/TEAM"]).read("/TEAM/a")["content"] == "shared"


@on("apfs")
@needs_case_renames
def test_changes_of_case_travel_both_ways(team_with):
    lin, mac = team_with({"Kiln.md": "hot\n", "Jobs/Glaze.md": "wet\n", "Jobs/Pot.png": "png", "Wheel.md": "round\n"})
    mac.move("/Kiln", "/kiln")
    (mac.root / "Jobs").rename(mac.root / "jobs"), mac.save({"Private/Diary.md": "mine"})
    mac.sync()
    shared = {"kiln.md": "hot\n", "jobs/Glaze.md": "wet\n", "jobs/Pot.png": "png", "Wheel.md": "round\n"}
    assert lin.files() == shared

    moved = {"wheel.md": "round\n", "JOBS/Glaze.md": "wet\n", "JOBS/Pot.png": "png"}
    lin.commits(dict.fromkeys(("Wheel.md", "jobs/Glaze.md", "jobs/Pot.png")) | moved)
    assert mac.sync()["conflicts"] == []
    assert texts(mac) == {"kiln.md": "hot\n", **moved, "Private/Diary.md": "mine"}
    assert actions(mac, "/JOBS/Glaze") == ["moved", "moved", "created"]
    assert actions(mac, "/wheel") == ["moved", "created"]
    assert is_at_rest(mac)


@on("apfs", "hfs", "ntfs")
def test_twins_from_linux_are_all_kept(team_with):
    cloned = {"Kiln.md": "one\n", "kiln.md": "two\n", f"{NFC}.md": "three\n", f"{NFD}.md": "four\n", "Jobs/a.md": "5\n"}
    lin, mac = team_with(cloned)
    assert mac.sync()["conflicts"]
    pulled = {"Jobs/A.md": "six\n", "jobs/b.md": "seven\n", "New/c.md": "eight\n", "new/C.md": "nine\n", "NEW": "ten"}
    lin.commits(pulled)
    assert mac.sync()["conflicts"]
    everything = sorted((cloned | pulled).values())
    assert sorted(data.decode() for data in mac.files().values()) == everything
    mac.sync()
    assert sorted(lin.files().values()) == everything
    ours = {(unicodedata.normalize("NFC", path), data.decode()) for path, data in mac.files().items()}
    assert {(unicodedata.normalize("NFC", path), text) for path, text in lin.files().items()} == ours
    assert is_at_rest(mac)


@on("apfs", "hfs")
def test_the_form_of_accents_is_no_change_to_share(team_with):
    lin, mac = team_with({f"{NFC}/{NFC}.md": "a\n\nb\n\nc\n", f"{NFD} two.md": "two\n"})
    if (mac.root / NFD).exists():
        (mac.root / NFC / f"{NFC}.md").rename(mac.root / NFC / f"{NFD}.md")
    mac.edit(f"/{NFC}/{NFC}", old_text="a", new_text="here")
    lin.commits({f"{NFC}/{NFC}.md": "a\n\nb\n\nthere\n", f"{NFD} two.md": "both\n", f"{NFC} three.md": "three\n"})
    assert mac.sync()["conflicts"] == []
    shared = {f"{NFC}/{NFC}.md": "here\n\nb\n\nthere\n", f"{NFD} two.md": "both\n", f"{NFC} three.md": "three\n"}
    assert lin.files() == shared
    assert texts(mac) == {unicodedata.normalize("NFC", path): text for path, text in shared.items()}
    assert is_at_rest(mac)


@on("ntfs")
def test_edits_to_twins_on_both_sides_are_all_kept(team_with):
    lin, mac = team_with({"Kiln.md": "one\n", "Pot.png": "red", "Glaze.md": "wet\n"})
    mac.save({"Kiln.md": "one\n\nhere\n", "wheel.md": "ours\n"})
    lin.commits({"kiln.md": "two\n", "pot.png": "blue", "Wheel.md": "theirs\n", "glaze.md": "dry\n", "Glaze.md": None})
    mac.sync()
    lin.commits({"kiln.md": "two\n\nthere\n", "GLAZE.md": "matt\n"})
    mac.save({"glaze.md": "dry\n\nthin\n"})
    mac.sync(), mac.sync()
    kept = {"one\n\nhere\n", "two\n\nthere\n", "red", "blue", "theirs\nours\n", "dry\n\nthin\n", "matt\n"}
    assert kept <= set(texts(mac).values())
    assert lin.files() == texts(mac)
    assert is_at_rest(mac)
