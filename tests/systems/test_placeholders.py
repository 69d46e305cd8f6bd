"""Notes that iCloud or OneDrive has taken off this computer, with a double of the system's calls."""

import builtins
import errno
import io
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest

from tests.harness import PATIENCE, OpenVault, refused, write_files
from tests.sync.team import Team, ever_shared
from tests.sync.test_privacy import SECRET


class Standing:
    """Stands in for an object, with some other attributes."""

    def __init__(self, real, **attributes):
        vars(self).update(attributes, real=real)

    def __getattr__(self, name):
        return getattr(self.real, name)

    def __fspath__(self):
        return os.fspath(self.real)


class Cloud:
    """An evicted file keeps its size and dates. Opening it does nothing, and reading it downloads it or fails."""

    def __init__(self, root, mark, monkeypatch):
        self._root, self._mark, self._evicted, self.asked_for = root, mark, set(), []
        self.is_online, self.is_asked, self.may_answer = True, threading.Event(), threading.Event()
        self.may_answer.set()
        for module, name, wrap in ((os, "stat", self._stat), (os, "lstat", self._stat), (os, "scandir", self._scandir)):
            monkeypatch.setattr(module, name, wrap(getattr(module, name)))
        monkeypatch.setattr(builtins, "open", self._open(builtins.open))

    def evict(self, *names):
        self._evicted |= {str(self._root / name) for name in names}

    def _has(self, path):
        return not isinstance(path, int | bytes) and os.path.normpath(path) in self._evicted

    def _stat(self, real):
        def stat(path, **options):
            return Standing(real(path, **options), **self._mark) if self._has(path) else real(path, **options)

        return stat

    def _scandir(self, real):
        def scandir(path):
            if not any(os.path.dirname(one) == os.path.normpath(str(path)) for one in self._evicted.copy()):
                return real(path)
            return [Standing(one, stat=lambda one=one, **options: os.stat(one, **options)) for one in real(path)]

        return scandir

    def _open(self, real):
        cloud = self

        class Placeholder(io.FileIO):
            def read(self, *size):
                if cloud._has(self.name):
                    cloud.asked_for.append(os.path.basename(self.name)), cloud.is_asked.set()
                    assert cloud.may_answer.wait(PATIENCE)
                    if not cloud.is_online:
                        raise OSError(errno.EDEADLK, os.strerror(errno.EDEADLK))
                    cloud._evicted.discard(os.path.normpath(self.name))
                return super().read(*size)

        return lambda file, *rest, **options: Placeholder(file) if self._has(file) else real(file, *rest, **options)


ICLOUD, ONEDRIVE = {"st_flags": 0x40000020}, {"st_file_attributes": 0x400020}


def rescan(vault):
    vault.vault.indexer.catch_up_with_disk()


@pytest.mark.parametrize("mark", [ICLOUD, ONEDRIVE])
def test_a_vault_in_the_cloud_is_listed_and_reported_but_only_a_read_downloads(root, monkeypatch, mark):
    write_files(root, {"Kiln.md": "cobalt", "Scan.pdf": "%PDF", "Pot.png": "png", "Index.md": "[[Kiln#Top]]"})
    (cloud := Cloud(root, mark, monkeypatch)).evict("Kiln.md", "Scan.pdf", "Pot.png")
    with closing(OpenVault(root)) as vault:
        assert sorted(vault.settled().problems()) == ["/Kiln", "/Scan.pdf"]
        assert "not downloaded" in vault.problems()["/Kiln"]
        assert [one for one in vault.doctor()["findings"] if one["kind"] == "link"] == []
        assert "1 note in the cloud, such as /Kiln." in vault.move("/Index", "/Map")["warnings"][0]
        assert vault.find("cobalt") == cloud.asked_for == []

        assert vault.read("/Kiln")["content"] == "cobalt"
        rescan(vault)
        assert (vault.find("cobalt"), list(vault.problems()), cloud.asked_for) == (
            ["/Kiln"],
            ["/Scan.pdf"],
            ["Kiln.md"],
        )


def test_an_evicted_note_is_still_found_and_is_never_changed_unread(open_vault, monkeypatch):
    vault = open_vault({"Kiln.md": "cobalt [[Glaze]]", "Glaze.md": "wet"})
    (cloud := Cloud(vault.root, ICLOUD, monkeypatch)).evict("Kiln.md")
    cloud.is_online = False
    os.utime(vault.root / "Kiln.md", (1e9, 1e9))
    rescan(vault), vault.vault.indexer.hint(["Kiln.md"])
    assert (vault.find("cobalt"), list(vault.problems()), cloud.asked_for) == (["/Kiln"], ["/Kiln"], [])
    for change in (
        lambda: vault.read("/Kiln"),
        lambda: vault.write("/Kiln", "blind"),
        lambda: vault.delete("/Kiln"),
        lambda: vault.move("/Glaze", "/Slip"),
    ):
        with refused("UNAVAILABLE", "not downloaded"):
            change()
    cloud.is_online = True
    vault.move("/Glaze", "/Slip")
    assert vault.text("Kiln.md") == "cobalt [[Slip]]"
    assert len(vault.history("/Kiln")["versions"]) == 2


def test_a_download_keeps_no_other_note_waiting(open_vault, monkeypatch):
    vault = open_vault({"Kiln.md": "cobalt", "Glaze.md": "wet"})
    (cloud := Cloud(vault.root, ICLOUD, monkeypatch)).evict("Kiln.md")
    cloud.may_answer.clear()
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(vault.read, "/Kiln")
        assert cloud.is_asked.wait(PATIENCE)
        vault.write("/Glaze", "dry")
        assert not reading.done()
        cloud.may_answer.set()
        assert reading.result()["content"] == "cobalt"


def test_sync_neither_deletes_an_evicted_note_nor_shares_one_unchecked(tmp_path, monkeypatch):
    with ExitStack() as stack:
        ann = Team(tmp_path, stack).join("Ann")
        ann.save({"Kiln.md": "cobalt"}), ann.sync(), ann.save({"Glaze.md": "wet"})
        (cloud := Cloud(ann.root, ICLOUD, monkeypatch)).evict("Kiln.md", "Glaze.md")
        cloud.is_online = False
        result = ann.sync()
        assert not result["committed"]
        assert [(one["path"], "not downloaded" in one["message"]) for one in result["held"]] == [("/Glaze", True)]
        cloud.is_online = True
        ann.read("/Glaze")
        assert ann.sync()["committed"]


def test_a_push_waits_for_an_evicted_note_that_may_have_become_secret(tmp_path, monkeypatch):
    with ExitStack() as stack:
        ann = (team := Team(tmp_path, stack)).join("Ann")
        ann.save({"Pay.md": "personal"}).commit(), ann.save({"Pay.md": f"{SECRET}personal"}).close()
        (cloud := Cloud(ann.root, ICLOUD, monkeypatch)).evict("Pay.md")
        cloud.is_online, ann = False, team.open(ann.root)
        with refused("UNAVAILABLE", "not downloaded"):
            ann.sync()
        cloud.is_online = True
        with refused("FORBIDDEN", "made private since"):
            ann.sync()
        assert "personal" not in ever_shared(team)


def test_a_push_waits_for_an_evicted_private_file_that_may_be_a_committed_one(tmp_path, monkeypatch):
    with ExitStack() as stack:
        ann = (team := Team(tmp_path, stack)).join("Ann")
        ann.close(), ann.save({"pay.png": "personal"}).commit()
        (ann.root / "pay.png").unlink(), ann.save({"private/mine.png": "personal"})
        (cloud := Cloud(ann.root, ICLOUD, monkeypatch)).evict("private/mine.png")
        cloud.is_online = False
        with refused("UNAVAILABLE", "not downloaded"):
            team.open(ann.root).sync()
        assert "personal" not in ever_shared(team)


def test_a_token_cannot_erase_a_protected_note_that_is_evicted_in_the_trash(open_vault, monkeypatch):
    vault = open_vault({"spy.md": "---\ntype: agent\n---\n"})
    bot = vault.as_token("bot")
    vault.delete("/spy")
    (cloud := Cloud(vault.root, ICLOUD, monkeypatch)).evict(".trash/spy.md")
    for cloud.is_online, error in ((False, ("UNAVAILABLE", "not downloaded")), (True, ("FORBIDDEN", "Only an admin"))):
        with refused(*error):
            bot.delete("/spy", permanent=True)
    assert (vault.root / ".trash/spy.md").exists()


def test_an_evicted_attachment_comes_back_from_the_trash_without_a_download(open_vault, monkeypatch):
    vault = open_vault({"Pot.png": "png"})
    vault.delete("/Pot.png")
    (cloud := Cloud(vault.root, ICLOUD, monkeypatch)).evict(".trash/Pot.png", "Pot.png")
    vault.restore("/Pot.png")
    assert ((vault.root / "Pot.png").exists(), cloud.asked_for) == (True, [])


def test_the_private_folder_can_be_renamed_though_its_rule_for_git_is_evicted(open_vault, monkeypatch):
    (vault := open_vault()).write("/private/Kiln", "cobalt")
    (cloud := Cloud(vault.root, ICLOUD, monkeypatch)).evict("private/.gitignore")
    cloud.is_online = False
    with refused("UNAVAILABLE", "Nothing was changed"):
        vault.move("/private/", "/open")
    cloud.is_online = True
    vault.move("/private/", "/open")
    assert os.listdir(vault.root / "open") == ["Kiln.md"]
