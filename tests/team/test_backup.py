"""Backing up a vault in use, and restoring it."""

import io
import json
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from tests.harness import eventually, files_in, paths, refused, write_files
from tests.processes import cli
from tests.skips import has_mode, needs_links
from vault_memory.cli.team import restore_backup

FILES = {
    "team/plan.md": b"\xef\xbb\xbfFire.\r\n",
    "team/latin.md": b"caf\xe9",
    "team/chart.png": bytes(range(256)),
    "private/diary.md": "Mine.",
    ".vault-memory/config.toml": "exclude = ['skip/']",
    "skip/note.md": "Excluded, yet the user's.",
    ".obsidian/app.json": "{}",
}
KEYS = {".env": "hush", ".git/config": "hush", ".obsidian/plugins/ai/data.json": "hush"}


def restore(archive, root, *options):
    done = CliRunner().invoke(
        restore_backup, [str(archive), "--vault", str(root), "--json", *options], catch_exceptions=False
    )
    return json.loads(done.stdout)


def tree(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def archive(open_vault, tmp_path):
    vault = open_vault({"a.md": "one", "b.md": "same"})
    vault.write("/a", "two")
    vault.backup(str(file := tmp_path / "vault.tar.gz"))
    vault.close()
    return file


def test_a_backup_taken_during_writes_restores_on_an_empty_machine_with_every_version(
    open_vault, tmp_path, home, monkeypatch
):
    write_files(
        home, {"data/settings.toml": "[llm]\nurl = 'http://me:hush@127.0.0.1:1/v1'\nkey = 'hush'\nmerge = false"}
    )
    vault = open_vault(FILES | KEYS | {f"bulk/{n}.md": f"Note {n}" for n in range(150)} | {"old.md": "Binned."})
    vault.delete("/old")
    token, acknowledged, stop = vault.token_create("bot")["token"], {}, threading.Event()

    def write(writer):
        for line in range(10_000):
            path = f"/{'az'[writer % 2]}/{writer}-{line // 5}"
            acknowledged[path] = vault.write(path, f"line {line % 5}\n", merge_strategy="append")["version"]
            if stop.is_set():
                return

    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, writer) for writer in range(4)]
        eventually(lambda: len(acknowledged) > 8)
        before = dict(acknowledged)
        try:
            vault.backup(str(archive := tmp_path / "vault.tar.gz"))
        finally:
            stop.set()
    assert [writer.result() for writer in writers] and acknowledged != before
    with tarfile.open(archive) as tar:
        held = b"".join(tar.extractfile(member).read() for member in tar if member.isfile())
    assert b"hush" not in held
    assert has_mode(archive, 0o600)

    monkeypatch.setenv("VAULT_MEMORY_HOME", str(tmp_path / "other machine"))
    done = cli("restore-backup", archive, "--vault", root := tmp_path / "new" / "vault")
    assert "and the history" in done.stdout, done.stderr
    assert all((root / name).read_bytes() == (vault.root / name).read_bytes() for name in FILES)
    assert (root / "team/plan.md").stat().st_mtime == pytest.approx((vault.root / "team/plan.md").stat().st_mtime)
    restored = open_vault(at=root)
    written = [f"/{name[:-3]}" for name in files_in(root) if name[:2] in ("a/", "z/")]
    assert set(before) <= set(written)
    for path in written:
        versions = restored.history(path)["versions"]
        assert {one["source"] for one in versions} == {"tester"}
        assert before.get(path, 1) <= len(versions) == restored.read(path)["version"]
        for number in range(1, len(versions) + 1):
            assert restored.read(path, version=number)["content"] == "".join(f"line {n}\n" for n in range(number))
    assert paths(restored.list(trash=True)) == ["/old"]
    assert (restored.find("Fire"), restored.journal_verify()["ok"]) == (["/team/plan"], True)
    assert restored.vault.tokens.caller(token) is None


def test_existing_files_and_history_stay_unless_overwritten_and_are_kept_even_then(open_vault, archive, root):
    vault = open_vault()
    vault.write("/a", "three")
    vault.close()
    (root / "b.md").unlink()
    done = restore(archive, root)
    assert (done["restored"], done["kept"], done["history"]) == (1, 1, False)
    assert files_in(root) == {"a.md": b"three", "b.md": b"same"}

    assert restore(archive, root, "--overwrite")["history"]
    assert [path.read_text() for path in (root / ".trash").rglob("a.md")] == ["three"]
    assert len(list(vault.vault.checkout.data.glob("before-restore-*history.sqlite"))) == 1
    assert ((note := open_vault().read("/a"))["content"], note["version"]) == ("two", 2)


def with_member(archive, name, kind=tarfile.REGTYPE, data=b"harm"):
    """In place of any of that name."""
    with tarfile.open(archive) as source, tarfile.open(changed := archive.with_name("changed.tar.gz"), "w:gz") as tar:
        for member in source:
            if member.name != name:
                tar.addfile(member, source.extractfile(member))
        extra = tarfile.TarInfo(name)
        extra.type, extra.linkname, extra.size = kind, str(archive.parent), len(data) * (kind == tarfile.REGTYPE)
        tar.addfile(extra, io.BytesIO(data))
    return changed


def test_a_harmful_or_damaged_archive_writes_nothing(archive, tmp_path):
    (cut := tmp_path / "cut.tar.gz").write_bytes(archive.read_bytes()[:-400])
    (text := tmp_path / "text.tar.gz").write_text("No archive.")
    cases = [
        (("../escape.md",), "out of the vault"),
        (("vault/../../escape.md",), "out of the vault"),
        ((f"{tmp_path}/escape.md",), "out of the vault"),
        (("vault/link", tarfile.SYMTYPE), "a link"),
        (("vault/link", tarfile.LNKTYPE), "a link"),
        (("vault/pipe", tarfile.FIFOTYPE), "special"),
        (("vault/.git/hooks/post-merge",), "no backup does"),
        (("data/tokens.sqlite",), "no backup does"),
        (("vault/a.md/below.md",), "as a file and as a folder"),
        (("vault/a.md",), "not as it was saved"),
        (("vault/added.md",), "not as it was saved"),
        (("vault-memory-backup.json", tarfile.REGTYPE, b'{"format": 2}'), "newer"),
    ]
    for given, cause in [*cases, (cut, "damaged"), (text, "no backup")]:
        file = with_member(archive, *given) if isinstance(given, tuple) else given
        before = tree(tmp_path)
        with refused("INVALID_ARGUMENT", cause):
            restore(file, tmp_path / "new", "--overwrite")
        assert tree(tmp_path) == before


@needs_links
def test_nothing_is_written_through_a_link(open_vault, tmp_path):
    open_vault({"team/a.md": "x"}).backup(str(archive := tmp_path / "vault.tar.gz"))
    write_files(tmp_path, {"outside/.keep": "", "new/.keep": ""})
    (tmp_path / "new/team").symlink_to(tmp_path / "outside")
    with refused("CONFLICT", "symbolic link"):
        restore(archive, tmp_path / "new")
    assert files_in(tmp_path / "outside") == {}


def test_only_a_backup_is_replaced_by_another(open_vault, tmp_path):
    vault = open_vault({"team/a.md": "x"})
    for _ in range(2):
        vault.backup(str(tmp_path / "vault.tar.gz"))
    write_files(tmp_path, {"precious.md": "Keep."})
    with refused("CONFLICT", "no backup"):
        vault.backup(str(tmp_path / "precious.md"))
    with refused("INVALID_ARGUMENT", "inside the vault"):
        vault.backup(str(vault.root / "vault.tar.gz"))
