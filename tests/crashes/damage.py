"""Damages each file of the data and cache folders in turn, and checks that the vault heals or says what it lost."""

import argparse
import gc
import os
import random
import shutil
import signal
import socket
import sys
import tempfile
import traceback
from collections import Counter
from contextlib import closing
from pathlib import Path

from tests.harness import PATIENCE, OpenVault, eventually, files_in, pdf_with, write_files
from vault_memory.errors import VaultError
from vault_memory.index.vectors import CONFIGURATION
from vault_memory.team.webhooks.registry import resume_webhooks
from vault_memory.vault.store.database_files import set_aside_in

NOTES = {f"{number}.md": f"ash [[a]] word{number}" for number in range(30)} | {
    "sky.md": "The telescope showed the rings of Saturn.",
    "manual.pdf": pdf_with("damper"),
}
DAMAGES = {
    "halved": lambda file: os.truncate(file, file.stat().st_size // 2),
    "emptied": lambda file: os.truncate(file, 0),
    "garbage": lambda file: file.write_bytes(random.Random(0).randbytes(file.stat().st_size or 64)),
    "missing": lambda file: shutil.rmtree(file) if file.is_dir() else file.unlink(),
}
_CRASHED = "FAILED: ended by signal"


def opened(root):
    vault = OpenVault(root)
    resume_webhooks(vault.vault)
    return vault


def build(root, *, killed):
    write_files(root, NOTES)
    vault = opened(root).settled()
    vault.write("/a", "one")
    vault.write("/a", "salt")
    vault.token_create("potter")
    receiver = socket.create_server(("127.0.0.1", 0))
    # Nothing is ever deleted here, so it is never called.
    vault.webhook_register(url := f"http://127.0.0.1:{receiver.getsockname()[1]}/", events=["document.deleted"])
    vault.close()
    if killed:
        vault = opened(root).settled()
        vault.write("/c", "clay")
        vault.token_create("glazer")
        vault.webhook_register(url, events=["document.deleted"])
        vault.settled()


def require_healed(vault, word, *, model):
    def is_healed():
        try:
            states = {name: index["state"] for name, index in vault.status()["index"].items()}
            return (
                states == {"keyword": "ready", "vectors": "ready" if model else "unavailable"}
                and [vault.find(query, mode="keyword") for query in (word, "damper")] == [["/b"], ["/manual.pdf"]]
                and vault.search("ash", mode="keyword")["total"] == len(vault.links("/a")["backlinks"]) == 30
                and (not model or vault.find("astronomy and planets", mode="semantic")[:1] == ["/sky"])
            )
        except VaultError:
            return False

    vault.write("/b", word)
    eventually(is_healed)
    assert not (found := [one for one in vault.doctor()["findings"] if one["kind"] != "store"]), found


def try_out(root, file, damage, state, model):
    notes = files_in(root)
    if state == "running":
        with closing(opened(root).settled()) as vault:
            if not file.exists():
                return "not there while running"
            damage(file)
            require_healed(vault, "slip", model=model)
    else:
        damage(file)
    with closing(opened(root)) as vault:
        require_healed(vault, "frit", model=model)
        assert files_in(root) == notes | {"b.md": b"frit"}
        more = state == "killed"
        kept = {
            "history": vault.read("/a")["version"] == 2 and (not more or vault.read("/c")["source"] == "tester"),
            "tokens": len(vault.token_list()["tokens"]) == 1 + more,
            "webhooks": len(vault.webhook_list()["webhooks"]) == 1 + more,
        }
        lost = " and ".join(name for name, is_kept in kept.items() if not is_kept)
        if set_aside_in(vault.vault.checkout.data):
            return "set aside and reported" if vault.problems() else "set aside, NOT REPORTED"
        return f"changes to {lost} lost, NOT REPORTED" if lost else "healed"


def apart(work, *arguments, **options):
    """In a process of its own, which a damaged Chroma may crash. Gives what it returns, or how it ended."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        signal.alarm(3 * PATIENCE)
        try:
            outcome = work(*arguments, **options) or ""
        except BaseException as error:
            traceback.print_exc()
            outcome = f"FAILED: {error!r}"
        os.write(writing, outcome.encode())
        os._exit(0)
    os.close(writing)
    with open(reading) as pipe:
        outcome = pipe.read()
    return f"{_CRASHED} {status}" if (status := os.waitpid(child, 0)[1]) else outcome


def sweep(folder, state, model, pattern):
    live, saved = folder / "live", folder / "saved"
    root, home = live / "vault", live / "home"
    os.environ["VAULT_MEMORY_HOME"] = str(home)
    assert not apart(build, root, killed=state == "killed")
    live.rename(saved)
    found = [path for path in (saved / "home").rglob(pattern) if path.is_file()]
    cases = [(live / path.relative_to(saved), name) for path in sorted(found) for name in DAMAGES]
    if state == "running" and pattern == "*":
        cases.append((home / "cache", "missing"))
    for file, name in cases:
        if not model or "vectors" in file.parts or file == home / "cache":
            shutil.copytree(saved, live)
            outcome = apart(try_out, root, file, DAMAGES[name], state, model)
            if outcome.startswith(_CRASHED):
                # A client would start another owner.
                again = "stopped" if state == "running" else state
                outcome = f"{apart(try_out, root, file, lambda _: None, again, model)}, after one crash"
            yield file, name, outcome
            shutil.rmtree(live)


def main():
    parser = argparse.ArgumentParser("python -m tests.crashes.damage", description=__doc__)
    parser.add_argument("states", nargs="+", choices=["stopped", "killed", "running"], help="of the owner")
    parser.add_argument("--model", action="store_true", help="use the real model, and damage the vectors' files")
    parser.add_argument("--files", default="*", help="a pattern for their names")
    given, outcomes = parser.parse_args(), Counter()
    os.environ.pop("VAULT_MEMORY_MODEL", None)
    if given.model:
        import chromadb_rust_bindings  # noqa: F401

        # Or Chroma would keep so few vectors in its log alone, and never read its other files.
        CONFIGURATION["hnsw"]["sync_threshold"] = 10
    else:
        os.environ["VAULT_MEMORY_MODEL"] = "none"
    gc.freeze()
    for state in given.states:
        with tempfile.TemporaryDirectory() as folder:
            for file, damage, outcome in sweep(Path(folder).resolve(), state, given.model, given.files):
                print(f"{state:8}{file.name[-26:]:28}{damage:8} {outcome}", flush=True)
                outcomes[outcome] += 1
    print(*(f"{number:4} {outcome}" for outcome, number in outcomes.most_common()), sep="\n")
    sys.exit(any(outcome.startswith("FAILED") for outcome in outcomes))


if __name__ == "__main__":
    main()
