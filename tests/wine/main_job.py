"""Uses a copy of a real vault as a newcomer would: by the command line, MCP, a served page and git.

`just test-windows --python -m tests.wine.main_job VAULT`. With `VAULT_MEMORY_MODEL=none` it searches by keywords only.
"""

import asyncio
import json
import os
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

from mcp import Client, StdioServerParameters

from tests.harness import eventually, files_in, paths, text_of
from tests.processes import COMMAND, PROJECT, cli, serving
from tests.sync.team import identify, remove_repository, run_git

NOTE, LINKING, MOVED = "/Töpferei/Kiln 窯", "/Töpferei/Log", "/Archive/Oven"
TEXT = "The quokkaware bowls are fired at 1,240 degrees, and cool overnight.\r\n"


def command(root, *arguments, stdin=""):
    done = cli(*arguments, "--json", "--vault", root, stdin=stdin, timeout=None)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def index(root):
    assert cli("init", root).returncode == 0
    while any(state["state"] == "building" for state in command(root, "status")["index"].values()):
        time.sleep(15)
    status = command(root, "status")
    assert status["documentCount"] >= len(list(root.rglob("*.md"))), status
    return f"{status['documentCount']} notes, problems: {status['problems']}, indexes: {status['index']}"


def write_and_search(root):
    run = partial(command, root)
    run("write", NOTE, stdin=TEXT)
    run("write", LINKING, stdin="See [[Kiln 窯]].\n")
    assert run("read", NOTE)["content"] == text_of(root / f"{NOTE[1:]}.md") == TEXT
    assert paths(run("search", "quokkaware", "--mode", "keyword")) == [NOTE]
    if os.environ.get("VAULT_MEMORY_MODEL") == "none":
        return "found by keywords"
    eventually(lambda: run("status")["index"]["vectors"]["pending"] == 0)
    assert paths(run("search", "how hot must ceramics get", "--mode", "semantic"))[0] == NOTE
    return "found by keywords and by meaning"


def move_delete_and_undo(root):
    run, before = partial(command, root), files_in(root)
    moved = run("move", NOTE, MOVED)
    assert text_of(root / f"{LINKING[1:]}.md") == "See [[Oven]].\n"
    run("undo", moved["changeId"])
    run("delete", NOTE)
    assert not (root / f"{NOTE[1:]}.md").exists()
    run("restore", NOTE)
    everything = b"".join(before.values())
    most_linked = max(before, key=lambda name: everything.count(f"[[{Path(name).stem}".encode()))
    moved = run("move", f"/{most_linked}", "/Archive/Most linked.md")
    assert moved["updatedLinks"]
    run("undo", moved["changeId"])
    assert files_in(root) == before
    return f"moving {most_linked} rewrote {len(moved['updatedLinks'])} notes, and every byte came back"


def edit_outside(root):
    (root / f"{LINKING[1:]}.md").write_bytes(b"The wombatglaze ran.\r\n")
    eventually(lambda: paths(command(root, "search", "wombatglaze", "--mode", "keyword")) == [LINKING])
    return "found"


def use_mcp(root):
    async def talk():
        arguments = [*COMMAND[1:], "mcp", "--vault", str(root)]
        async with Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))) as client:
            await client.call_tool("memory_write", {"path": "/Agent.md", "content": "Order numbatclay — 粘土.\n"})
            found = await client.call_tool("memory_search", {"query": "numbatclay"})
            assert paths(found.structured_content)[0] == "/Agent"
            return len((await client.list_tools()).tools)

    tools = asyncio.run(talk())
    assert text_of(root / "Agent.md").endswith("Order numbatclay — 粘土.\n")
    return f"{tools} tools"


def serve(root):
    with serving(root, Path(os.environ["VAULT_MEMORY_HOME"])) as served:
        page = served.request("GET", "/notes/Agent", token=None, headers=served.session(served.token))
    assert (page.status, "Order numbatclay — 粘土." in page.body.decode()) == (200, True)
    return f"a page of {len(page.body)} bytes"


def sync(root):
    remote, clone = root.with_name("remote.git"), root.with_name("clone")
    os.environ["VAULT_MEMORY_MODEL"] = "none"
    run_git(root.parent, "init", "--bare", "--initial-branch=main", remote)
    run_git(root, "init", "--initial-branch=main")
    identify(root, "Ana")
    command(root, "sync", "--setup", remote)
    run_git(root.parent, "clone", remote, clone)
    identify(clone, "Ben")
    command(root, "move", NOTE, MOVED)
    (clone / f"{NOTE[1:]}.md").write_bytes(TEXT.replace("1,240", "1,260").encode())
    for each in (root, clone, root):
        command(each, "sync")
    assert text_of(root / f"{MOVED[1:]}.md") == TEXT.replace("1,240", "1,260")
    assert files_in(root) == files_in(clone)
    return f"an edit followed a move, and both clones have the same {len(files_in(root))} files"


def main():
    folder = Path(tempfile.mkdtemp())
    root = shutil.copytree(sys.argv[1], folder / "My notes")
    os.environ.update(HOME=str(folder), USERPROFILE=str(folder), VAULT_MEMORY_HOME=str(folder / "home"))
    os.environ["HF_HOME"] = str(PROJECT / ".pytest_cache/d/models")
    with ExitStack() as stack:
        for vault in (root, folder / "clone"):
            stack.callback(cli, "stop", "--vault", vault)
        for step in (index, write_and_search, move_delete_and_undo, edit_outside, use_mcp, serve, sync):
            print(f"{step.__name__}: {step(root)!a}", flush=True)
    # Under Wine an owner's log stays open after it, perhaps in the desktop, which inherits its output.
    with suppress(PermissionError):
        remove_repository(folder)


if __name__ == "__main__":
    main()
