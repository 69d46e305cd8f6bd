"""Comparing a vault with the model: its files directly, and the rest through an MCP client."""

import asyncio
import re
import sqlite3
import time
from contextlib import closing

import numpy as np

from tests.crashes.model import COMMON
from tests.harness import PATIENCE, paths


def files_of(root):
    """The notes, in the trash too, and anything else that is not hidden."""
    found = (path for path in root.rglob("[!.]*") if path.is_file() and ".vault-memory" not in path.parts)
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found}


def require_same(what, found, expected):
    found, expected = (side if isinstance(side, dict) else dict.fromkeys(side, True) for side in (found, expected))
    wrong = {key: (found.get(key), expected.get(key)) for key in {*found, *expected}}
    wrong = {key: pair for key, pair in sorted(wrong.items()) if pair[0] != pair[1]}
    assert not wrong, f"{what}, as (found, expected): {wrong}"


async def settle(agent, indexes):
    deadline = time.monotonic() + 2 * PATIENCE
    while True:
        status = await agent.ask("memory_status")
        if all(status["index"][name]["state"] == "ready" for name in indexes):
            return status
        assert time.monotonic() < deadline, f"The indexes never became ready: {status}"
        await asyncio.sleep(0.05)


async def _listed(agent, **options):
    found, offset = [], 0
    while offset is not None:
        page = await agent.ask("memory_list", recursive=True, limit=200, offset=offset, **options)
        found, offset = found + [path[1:] for path in paths(page)], page.get("nextOffset")
    return found


async def _found(agent, query, mode="keyword"):
    return [path[1:] for path in paths(await agent.ask("memory_search", query=query, mode=mode))]


async def check(agent, vault, since, *, meaning):
    """Words, links and versions are looked up where they differ from the model `since`."""
    require_same("Listed notes", await _listed(agent), list(vault.notes))
    require_same("Listed trash", await _listed(agent, trash=True), list(vault.trash))
    assert (await agent.ask("memory_search", query=COMMON, mode="keyword"))["total"] == len(vault.notes)
    # Searches come first, since a read would bring a note's history up to date.
    changed = [path for path in {*vault.notes, *since.notes} if vault.notes.get(path) != since.notes.get(path)]
    for word in {
        model.notes[path][-1].split()[-1] for model in (vault, since) for path in model.notes.keys() & changed
    }:
        holders = [path for path, texts in vault.notes.items() if word in texts[-1].split()]
        require_same(f"Notes with {word}", await _found(agent, word), holders)
    for path in sorted(vault.notes.keys() & changed)[:3]:
        await _check_links(agent, vault, path)
        if meaning:
            assert await _found(agent, vault.notes[path][-1].splitlines()[-1], "semantic"), f"Nothing is like {path}"
    known = since.histories
    for path, texts in vault.histories.items():
        if texts != known.get(path) or (path in vault.notes) != (path in since.notes):
            await _check_versions(agent, path, texts, len(known.get(path, ())))
    for path in vault.erased - since.erased:
        answer = await agent.call("memory_history", {"path": f"/{path}"})
        assert answer.get("error", {}).get("code") == "NOT_FOUND", f"{path} was erased, but has a history: {answer}"
    verdict = await agent.ask("journal_verify")
    assert verdict["ok"], verdict


async def _check_links(agent, vault, path):
    sources = [other for other, texts in vault.notes.items() if f"[[{path}]]" in texts[-1] and other != path]
    backlinks = (await agent.ask("memory_links", path=f"/{path}"))["backlinks"]
    require_same(f"Links to {path}", {link["path"][1:] for link in backlinks} - {path}, sources)


async def _check_versions(agent, path, texts, checked):
    last = (await agent.ask("memory_history", path=f"/{path}"))["versions"][0]["version"]
    assert last == len(texts), f"{path} has {last} versions, not {len(texts)}"
    for number in range(max(checked, 1), last + 1):
        text = (await agent.ask("memory_read", path=f"/{path}", version=number))["content"]
        assert text == texts[number - 1], f"Version {number} of {path} is {text!r}, not {texts[number - 1]!r}"


def check_findings(findings, vault):
    """The doctor may only find the links that deletions and other programs broke."""
    broken = [
        (f"/{path}", "link")
        for path, texts in vault.notes.items()
        if set(re.findall(r"\[\[(.*?)]]", texts[-1])) - vault.notes.keys()
    ]
    require_same("The doctor's findings", [(finding["path"], finding["kind"]) for finding in findings], broken)


def check_chroma(home, notes):
    """Every vector in it, against those that searches score. No owner may be running."""
    import chromadb

    [store] = home.rglob("embeddings.sqlite")
    with closing(sqlite3.connect(store)) as database:
        rows = database.execute("SELECT note, passages, vectors FROM notes").fetchall()
    assert len(rows) == notes, f"{len(rows)} notes have vectors, not {notes}"
    wanted = {
        f"{note}:{at}": vector
        for note, passages, vectors in rows
        for at, vector in enumerate(np.frombuffer(vectors, np.float32).reshape(passages, -1))
    }
    [folder] = (store.parent / "chroma").iterdir()
    with closing(chromadb.PersistentClient(folder, chromadb.config.Settings(anonymized_telemetry=False))) as client:
        held = client.get_collection("passages", embedding_function=None).get(include=["embeddings"])
    require_same("Chroma's passages", held["ids"], list(wanted))
    for name, vector in zip(held["ids"], held["embeddings"], strict=True):
        assert np.allclose(vector, wanted[name], atol=1e-3), f"Chroma has another vector for passage {name}"
