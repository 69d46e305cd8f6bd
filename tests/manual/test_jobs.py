"""Each job page, followed from its first command to its last."""

import re
import shutil
import socket
from types import SimpleNamespace
from urllib.parse import urlsplit

import httpx
import pytest

from tests.harness import PATIENCE, eventually, files_in, git, write_files
from tests.manual.reader import Reader
from tests.memory.transcripts import Claude
from tests.processes import PROJECT
from tests.server.connecting import CHALLENGE, VERIFIER, query_of, way_back
from tests.skips import not_on_windows
from vault_memory.client.owner import stop_owner
from vault_memory.client.seat import Seat
from vault_memory.config.places import Places

pytestmark = not_on_windows("the manual's commands are for a POSIX shell")


@pytest.fixture
def follow(tmp_path, home):
    """Opens a page for a reader with a new home folder, and holds that none of its commands was left out."""
    (user := tmp_path / "user").mkdir()
    write_files(user, {".gitconfig": "[user]\nname = Reader\nemail = reader@example.com\n"})
    opened = SimpleNamespace()

    def opening(page, files=()):
        write_files(user, dict(files))
        opened.reader = Reader(page, user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            opened.reader.own["8765"] = free.getsockname()[1]
        return opened.reader

    yield opening
    opened.reader.close()
    for marker in user.rglob(".vault-memory"):
        stop_owner(Seat(marker.parent, Places.under(home)))
    assert opened.reader.steps == []


def sign_in_link(announcement):
    return re.search(r"http\S+/signin\S+", announcement)[0]


def page_behind(link, path):
    with httpx.Client(follow_redirects=True, trust_env=False, timeout=PATIENCE) as browser:
        return browser.get(browser.get(link).url.join(path)).raise_for_status().text


def wait_for_the_model(reader):
    eventually(lambda: "Vectors: ready" in reader.shell("vault-memory status").stdout)


def test_every_job_page_is_followed():
    source = (PROJECT / "tests/manual/test_jobs.py").read_text("utf-8")
    assert [page.name for page in (PROJECT / "docs/jobs").iterdir() if f'"jobs/{page.name}"' not in source] == []


def test_getting_started(follow, embedder):
    reader = follow("getting-started.md", {".claude.json": "{}", ".claude/settings.json": "{}"})
    reader.own |= {"mcp-install": "mcp-install --yes", "serve": "serve --port 0"}
    reader.skip("uv tool install")
    reader.run("init")
    reader.run("write")
    wait_for_the_model(reader)
    reader.run("pottery")
    assert "external" in reader.run("restore")
    reader.run("mcp-install")
    assert "Studio" in str(reader.agent(("memory_index", {})))
    assert "1220" in page_behind(sign_in_link(reader.serve()), "/notes/Studio/Kiln")


def test_giving_a_coding_agent_memory(follow):
    reader = follow("jobs/coding-agent.md", {"code/shop/README.md": "Shop", "code/other/README.md": "Other"})
    for name in ("shop", "other"):
        git(reader.home / "code" / name, "init")
    reader.run("hooks install")
    reader.run("add")
    decision = {"text": "We keep orders in Postgres.", "kind": "decision", "rationale": "Reports need transactions"}
    reader.agent(("memory_add", decision))
    reader.run("context")
    assert "Never push to main" in reader.hook("UserPromptSubmit", prompt="Add a column to the orders table")
    elsewhere = reader.shell('cd ../other && vault-memory context "Add a column to the orders table"')
    assert (elsewhere.returncode, "/memory/" in elsewhere.stdout) == (0, False)
    reader.own["MEMORY-ID"] = re.search(r"mem:\S+", reader.run("recall"))[0]
    reader.run("update")
    transcript = Claude(reader.env["PWD"], "one").ask("Add a column to the orders").mend().save(reader.home / "1.jsonl")
    reader.hook("Stop", transcript_path=str(transcript))
    eventually(lambda: list(reader.home.glob("memory-vault/private/episodes/*/*.md")))
    assert "Add a column" in reader.run("episode list")
    reader.run("uninstall")
    assert [path for path in reader.home.glob(".claude*/**/*.*") if "vault_memory" in path.read_text("utf-8")] == []


def test_letting_an_agent_into_an_obsidian_vault(follow):
    notes = {
        "Kiln.md": "---\nstatus: working\n---\nIt fires at cone 6.\n",
        "Home.md": "See [the kiln](Kiln.md).\n\nEnd\n",
    }
    files = {f"Obsidian/Studio/{name}": text for name, text in (notes | {".obsidian/app.json": "{}"}).items()}
    reader = follow("jobs/obsidian-agent.md", files)
    reader.own["serve"] = "serve --port 0"
    vault = reader.home / "Obsidian/Studio"
    before = files_in(vault)
    reader.run("mcp-install")
    reader.agent(
        ("memory_move", {"path": "/Kiln", "to": "/Archive/"}),
        ("memory_edit", {"path": "/Archive/Kiln", "metadata": {"status": "retired"}}),
    )
    with (vault / "Home.md").open("a") as note:
        note.write("Typed since.\n")
    reader.run("changes")
    reader.run("--dry-run")
    reader.run("undo")
    assert files_in(vault) == before | {"Home.md": before["Home.md"] + b"Typed since.\n"}
    assert "claude-code" in page_behind(sign_in_link(reader.serve()), "/activity")


def test_asking_the_vault_questions(follow, embedder):
    reader = follow("jobs/ask.md")
    reader.run("init")
    reader.run("desert")
    wait_for_the_model(reader)
    for word in ("matchmaker", "tag:book", "context", "read", "query", "tasks"):
        reader.run(word)


def test_sharing_a_vault_with_a_team(follow):
    reader = follow("jobs/team.md", {"notes/.obsidian/app.json": "{}", "notes/Wages.md": "We meet the wages."})
    git(reader.home, "init", "--bare", "remote.git")
    reader.own |= {"git@example.com:team/notes.git": reader.home / "remote.git"}
    reader.own |= {"0.0.0.0": "127.0.0.1", "notes.example.com": "localhost"}
    for word in ("--setup", "team-notes", "read", "--auto"):
        reader.run(word)
    assert (reader.home / "team-notes/Wages.md").exists()
    reader.own["THE-TOKEN"] = reader.run("token create").strip()
    shutil.copy(re.search(r"Certificate: (\S+)", reader.serve())[1], reader.home / "certificate.pem")
    reader.new_terminal()
    assert "Wages" not in reader.run("search")
    reader.run("mcp-install")
    assert reader.agent(("memory_read", {"path": "/Team/Meetings"}))["content"].strip() == "We meet on Mondays."
    holder = reader.env
    reader.new_terminal()
    reader.run("revoke")
    reader.env = holder
    assert "UNAUTHORIZED" in reader.shell("vault-memory search meet").stderr


def test_connecting_a_web_app(follow):
    reader = follow("jobs/web-app.md", {"notes/.obsidian/app.json": "{}", "notes/Kiln.md": "The kiln is hot."})
    link = sign_in_link(reader.serve())
    callback, public = "https://claude.ai/api/mcp/auth_callback", "https://notes.example.com"
    # As a tunnel passes requests on. The callback is only named.
    headers = {"Host": "notes.example.com", "Accept": "application/json, text/event-stream"}
    local = f"http://{urlsplit(link).netloc}"
    with httpx.Client(base_url=local, headers=headers, trust_env=False, timeout=PATIENCE) as tunnel:
        registration = {"client_name": "Claude", "redirect_uris": [callback], "token_endpoint_auth_method": "none"}
        app = {"client_id": tunnel.post("/oauth/register", json=registration).json()["client_id"]}
        app |= {"redirect_uri": callback, "resource": f"{public}/mcp"}
        asked = app | {"response_type": "code", "code_challenge": CHALLENGE, "code_challenge_method": "S256"}
        user = {"Cookie": tunnel.post("/signin", data={"token": link}).headers["Set-Cookie"].partition(";")[0]}
        page = tunnel.get("/oauth/authorize", params=asked, headers=user).text
        form = dict(re.findall(r'name="(csrf|name)" value="([^"]*)"', page)) | {"role": "read", "answer": "allow"}
        allowed = tunnel.post("/oauth/authorize", params=asked, data=form, headers=user | {"Origin": public})
        code = query_of(way_back(SimpleNamespace(body=allowed.content)))["code"]
        exchange = app | {"grant_type": "authorization_code", "code": code, "code_verifier": VERIFIER}
        bearer = {"Authorization": f"Bearer {tunnel.post('/oauth/token', data=exchange).json()['access_token']}"}
        search = {"name": "memory_search", "arguments": {"query": "kiln"}}
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": search}
        assert "is hot" in tunnel.post("/mcp", json=call, headers=bearer).text
        reader.run("revoke")
        assert tunnel.post("/mcp", json=call, headers=bearer).status_code == 401
    reader.run("curl")
