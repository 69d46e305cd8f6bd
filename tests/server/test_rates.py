"""A token's reads, writes and searches a minute, on every surface."""

import asyncio
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest
from mcp import MCPError

from tests.harness import eventually, refused, write_files
from tests.processes import serving
from tests.server.test_mcp import call, connected
from vault_memory import connect

READS, WRITES, SEARCHES = 8, 2, 3
SETTINGS = f"[rates]\nreads = {READS}\nwrites = {WRITES}\nsearches = {SEARCHES}\n"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rates")
    write_files(folder, {"vault/Kiln.md": "ash [[Glaze]]", "vault/a.png": "png", "home/data/settings.toml": SETTINGS})
    with serving(folder / "vault", folder / "home") as server:
        yield server


@pytest.fixture
def limited(server, request):
    """With a token that has spent nothing."""
    server.token = server.new_token(re.sub(r"\W", "", request.node.name)[-60:])
    return server


def left(answer):
    return int(answer.headers["X-RateLimit-Limit"]), int(answer.headers["X-RateLimit-Remaining"])


def test_each_kind_is_counted_apart_and_a_refusal_says_when_to_retry(limited):
    began, append = time.time(), {"content": "x", "mergeStrategy": "append"}
    answers = [limited.request("PUT", "/api/documents/counted", append) for _ in range(WRITES + 1)]
    assert [(answer.status, *left(answer)) for answer in answers] == [(200, 2, 1), (200, 2, 0), (429, 2, 0)]
    _, headers, body = answers[-1]
    assert began + 60 <= int(headers["X-RateLimit-Reset"]) <= time.time() + 61
    assert 0 < int(headers["Retry-After"]) == body["error"]["details"]["retryAfter"] <= 60
    assert limited.client.read("/counted")["content"].split() == ["x"] * WRITES
    with connect(limited.url, limited.token) as client, refused("RATE_LIMITED", "rates.writes"):
        client.delete("/counted")
    assert left(limited.request("GET", "/api/search?q=ash")) == (SEARCHES, SEARCHES - 1)
    assert left(limited.request("POST", "/api/ops/memory_recall", {"query": "ash"})) == (SEARCHES, SEARCHES - 2)
    for spent, path in enumerate(["/api/documents/Kiln", "/api/documents/absent", "/api/nothing"], 1):
        assert left(limited.request("GET", path)) == (READS, READS - spent)
    assert limited.request("PUT", "/api/documents/counted", append, token=limited.new_token("other")).status == 200


def test_calls_that_arrive_together_get_no_more(limited):
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(lambda _: limited.request("GET", "/api/tags"), range(32)))
    assert sorted(left(answer)[1] for answer in answers if answer.status == 200) == list(range(READS))


@pytest.mark.parametrize("way", ["http", "sse-legacy"])
def test_mcp_shares_the_allowance_and_refuses_in_a_tool_result(limited, way):
    limited.request("GET", "/api/search?q=ash")

    async def session():
        async with connected(limited, way) as client:
            found = [await call(client, "search", query="ash") for _ in range(SEARCHES)]
            assert [result.get("error", {}).get("code") for result in found] == [None, None, "RATE_LIMITED"]
            for _ in range(READS):
                await client.read_resource("vault://note/Kiln")
            with pytest.raises(MCPError, match="Retry in"):
                await client.list_resources()
            assert (await client.list_tools()).tools

    asyncio.run(session())


def test_a_page_counts_once_and_what_the_browser_asks_by_itself_is_free(limited):
    session = limited.session(limited.token)
    script = session | {"X-Requested-With": "fetch"}

    def get(path, headers=session):
        return limited.request("GET", path, token=None, headers=headers)

    def post(path, /, **form):
        headers = session | {"Content-Type": "application/x-www-form-urlencoded"}
        return limited.request("POST", path, urlencode({"csrf": csrf, **form}), token=None, headers=headers)

    note = get("/notes/Kiln")
    assert left(note) == (READS, READS - 1)
    csrf = re.search(r'data-csrf="(\w+)"', note.body.decode())[1]
    assert left(get("/search?q=ash")) == (SEARCHES, SEARCHES - 1)
    assert left(get("/suggest/hits?q=as", script)) == (READS, READS - 2)
    assert left(post("/preview", path="a", text="b")) == (READS, READS - 3)
    assert left(post("/new", path="typed", text="b", base=0)) == (WRITES, WRITES - 1)
    assert left(limited.request("GET", "/live")) == (READS, READS - 4)
    assert [get("/").status for _ in range(READS - 3)] == [200] * (READS - 4) + [429]
    assert b"Retry in" in get("/").body
    assert (get("/live", script).status, get("/files/a.png").status) == (200, 200)


def test_the_vaults_own_user_is_not_counted(limited):
    link = limited.announcement.split()[-1].removeprefix(limited.url)
    session = {"Cookie": limited.request("GET", link, token=None).headers["Set-Cookie"].partition(";")[0]}
    for _ in range(SEARCHES + 1):
        limited.client.search("ash")
        answer = limited.request("GET", "/search?q=ash", token=None, headers=session)
        assert (answer.status, answer.headers["X-RateLimit-Limit"]) == (200, None)


def test_zero_lifts_a_limit_while_the_server_runs(limited):
    write_files(limited.home, {"data/settings.toml": SETTINGS.replace(f"searches = {SEARCHES}", "searches = 0")})
    eventually(lambda: "X-RateLimit-Limit" not in limited.request("GET", "/api/search?q=ash").headers)
    assert {limited.request("GET", "/api/search?q=ash").status for _ in range(SEARCHES + 1)} == {200}
