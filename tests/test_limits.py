"""The worst input for each stated limit, in one process under caps on memory, file size and CPU time."""

import base64
import os
import sys
from pathlib import Path

from tests.harness import OpenVault, refused, write_files
from tests.processes import script
from tests.skips import HAS_LINKS, WINDOWS
from tests.web.visitor import Visitor
from vault_memory.model.limits import CONTENT_BYTES, FILE_BYTES, FRONTMATTER_BYTES, IMPORT_BYTES, QUERY_CHARACTERS
from vault_memory.notes.structure import scan
from vault_memory.notes.syntax.effort import MOST_LINES

MEMORY_BYTES = 2**30
FILE_SIZE = 2**28
CPU_SECONDS = 60

_ALIASES = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
HEADERS = {
    "bomb": (f"a0: &a0 ash\n{_ALIASES}", "TOO_LARGE", "aliases expand"),
    "itself": ("a: &a [*a]\n", "INVALID_ARGUMENT", "names no earlier value"),
    "flow": (f"a: {'[' * 100_000}\n", "INVALID_ARGUMENT", "levels deep"),
    "block": (f"a:\n{'- ' * 100_000}b\n", "INVALID_ARGUMENT", "levels deep"),
    "name": (f"b: c\n? {'a' * 100_000}\n: [{'b,' * 10}]\n", "INVALID_ARGUMENT", "a name is over"),
    "long": (f"a: {'b' * FRONTMATTER_BYTES}\n", "TOO_LARGE", "larger than"),
}
BODIES = {
    "quotes": ">" * 20_000,
    "lists": "- " * 100_000 + "a",
    "elements": "<div>" * 5000,
    "parentheses": "[a](" * 1000,
}


def hostile_headers(root):
    notes = {name: f"---\n{header}---\nkiln\n" for name, (header, _, _) in HEADERS.items()}
    vault = opened(root, notes)
    visitor = Visitor(vault.vault).signed_in()
    assert len(vault.find("kiln")) == len(notes)
    for name, (_, code, reason) in HEADERS.items():
        assert reason in vault.problems()[f"/{name}"]
        assert reason in visitor.page(f"/notes/{name}")
        with refused(code, reason):
            vault.write("/new", notes[name])
        with refused(code, reason):
            vault.edit(f"/{name}", tags=["clay"])
    return vault


def hostile_files(root):
    write_files(root, {"vast.md": "", "deep.canvas": "[" * 2**20, "latin.md": b"\xe9", "folder/kiln.md": "kiln"})
    os.truncate(root / "vast.md", FILE_SIZE)
    if not WINDOWS:
        os.mkfifo(root / "pipe.md")
    vault = opened(root, {})
    assert vault.find("kiln") == ["/folder/kiln"]
    assert {"/vast", "/deep.canvas", "/latin"} <= vault.problems().keys()
    with refused("TOO_LARGE"):
        vault.read("/vast")
    return vault


def circular_links(root):
    write_files(root, {"folder/kiln.md": "kiln"})
    for name, target in {"itself.md": "itself.md", "one": "other", "other": "one", "folder/up": ".."}.items():
        (root / name).symlink_to(target)
    vault = opened(root, {})
    assert vault.find("kiln") == ["/folder/kiln"]
    assert {"/itself", "/one", "/folder/up"} <= vault.problems().keys()
    for path in ("/itself", "/one/note"):
        with refused("NOT_FOUND"):
            vault.read(path)
        with refused("INVALID_PATH"):
            vault.write(path, "kiln")
    return vault


def deep_bodies(root):
    vault = opened(root, {name: f"kiln\n\n{body}" for name, body in BODIES.items()})
    visitor = Visitor(vault.vault).signed_in()
    for name in BODIES:
        assert "kiln" in visitor.page(f"/notes/{name}")
    return vault


def embeds(root):
    notes = {"itself": "kiln ![[itself]] ![[#Top]]\n# Top\n![[#Top]]", "one": "kiln ![[other]]", "other": "![[one]]"}
    notes |= {f"fan{n}": "kiln " + f"![[fan{(n + 1) % 6}]] " * 30 for n in range(6)}
    notes |= {"dense": "$ " * 10_000, "many": "kiln " + "![[dense]] " * 100}
    vault = opened(root, notes)
    visitor = Visitor(vault.vault).signed_in()
    for name in ("itself", "one", "fan0", "many"):
        assert 0 < visitor.page(f"/notes/{name}").count('class="embed-content"') <= 100
    return vault


def huge_lines(root):
    vault = opened(root, {"line": "# " + "x" * CONTENT_BYTES + " kiln", "blank": "\n" * MOST_LINES + "kiln " * 120_000})
    assert scan("[" * FILE_BYTES + "](a)").problem
    assert len(scan(f"[a]: {'b' * 4000}\n\n{'[a] ' * 100_000}").links) < 2000
    assert sorted(vault.find("kiln")) == ["/blank", "/line"]
    assert "too many lines" in vault.problems()["/blank"]
    with refused("TOO_LARGE", "too many lines"):
        vault.write("/blank", "ash", merge_strategy="merge")
    vault.write("/marks", "# a" + "\u0301\u0316" * 200_000)
    assert vault.write("/marks", "ash", merge_strategy="merge")["action"] == "updated"
    assert vault.find("ash") == ["/marks"]
    return vault


def huge_arguments(root):
    vault = opened(root, {"a": "kiln"})
    huge, many, deep = "a " * CONTENT_BYTES, dict.fromkeys(map(str, range(60_000)), 1), {}
    for _ in range(500):
        deep = {"a": deep}
    (dump := root.with_suffix(".json")).touch()
    os.truncate(dump, IMPORT_BYTES + 1)
    calls = [
        ("memory_write", {"path": "/b", "content": huge}, "TOO_LARGE"),
        ("memory_write", {"path": "/b", "content": "", "title": huge}, "TOO_LARGE"),
        ("memory_write", {"path": "/b", "content": "", "metadata": many}, "TOO_LARGE"),
        ("memory_write", {"path": "/b", "content": "", "metadata": deep}, "INVALID_ARGUMENT"),
        ("memory_write", {"path": "/b", "content": "", "metadata": '{"a":' * 100_000}, "INVALID_ARGUMENT"),
        ("memory_write", {"path": "é" * 128, "content": ""}, "INVALID_PATH"),
        ("memory_write", {"path": "a/" * 100_000, "content": ""}, "INVALID_PATH"),
        ("memory_edit", {"path": "/a", "oldText": "kiln", "newText": huge}, "TOO_LARGE"),
        ("memory_save", {"path": "/a", "text": huge, "baseVersion": 1}, "TOO_LARGE"),
        ("memory_attach", {"path": "/b.png", "data": base64.b64encode(bytes(FILE_BYTES + 1)).decode()}, "TOO_LARGE"),
        ("memory_add", {"text": huge}, "TOO_LARGE"),
        ("memory_add", {"text": "kiln", "metadata": many}, "TOO_LARGE"),
        ("memory_import", {"file": str(dump)}, "TOO_LARGE"),
        ("skill_upload", {"content": huge}, "TOO_LARGE"),
        ("memory_list", {"properties": {"a": [1] * QUERY_CHARACTERS}}, "INVALID_ARGUMENT"),
        ("memory_search", {"query": "(" * (QUERY_CHARACTERS - 1) + "a" + ")"}, "INVALID_QUERY"),
        *((name, {"query": huge}, "INVALID_QUERY") for name in ("memory_search", "memory_recall", "skill_search")),
        ("memory_add", {"text": "kiln", "kind": huge}, "INVALID_ARGUMENT"),
        ("token_revoke", {"name": huge}, "NOT_FOUND"),
        ("kg_query", {"query": huge}, "TOO_LARGE"),
    ]
    for operation, arguments, code in calls:
        with refused(code) as caught:
            vault.call(operation, **arguments)
        assert len(caught.value.message) < 20_000
    assert vault.everything() == ["/a"]
    return vault


CASES = [hostile_headers, hostile_files, *[circular_links] * HAS_LINKS, deep_bodies, embeds, huge_lines, huge_arguments]


def opened(root, notes):
    write_files(root, {f"{name}.md": text for name, text in notes.items()})
    return OpenVault(root).settled()


def run_capped(folder):
    """Each case gives its vault back, to be closed. Its name is printed first, in case a cap ends the process."""
    # Only Linux enforces all three. Elsewhere the cases still show that each input is refused or borne.
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
        resource.setrlimit(resource.RLIMIT_FSIZE, (FILE_SIZE, FILE_SIZE))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    for case in CASES:
        print(case.__name__, flush=True)
        case(Path(folder, case.__name__)).close()


def test_the_worst_input_is_refused_or_borne_within_the_caps(tmp_path, monkeypatch):
    # NumPy would reserve memory for a thread on each core.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    done = script("import sys, tests.test_limits as limits; limits.run_capped(sys.argv[1])", tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "MemoryError" not in done.stderr
