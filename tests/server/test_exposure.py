"""A server that is open to others: TLS, host names, a proxy, the PIN, and clients that come by its URL."""

import asyncio
import hashlib
import json
import os
import ssl
from concurrent.futures import ThreadPoolExecutor
from html import unescape

import pytest
from mcp import Client, MCPError, StdioServerParameters

import vault_memory
from tests.harness import refused, write_files
from tests.processes import COMMAND, cli, serving
from tests.server.test_mcp import call

PUBLIC = {"X-Forwarded-Host": "notes.example.test", "X-Forwarded-Proto": "https"}


@pytest.fixture(scope="module")
def exposed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("exposed")
    settings = '[server]\nallowed_hosts = ["wiki.example.test"]'
    write_files(folder, {"vault/Kiln.md": "ash", "home/data/settings.toml": settings})
    options = ["--tls", "--pin", "--allow-host", "Notes.example.test", "--trust-proxy", "127.0.0.0/8"]
    with serving(folder / "vault", folder / "home", options=options) as server:
        server.facts = dict(server.process.stdout.readline().strip().split(": ", 1) for _ in range(3))
        server.remote = {
            "VAULT_MEMORY_URL": server.url,
            "VAULT_MEMORY_TOKEN": server.token,
            "VAULT_MEMORY_CACERT": str(server.certificate),
        }
        yield server


def test_the_printed_certificate_is_the_one_served(exposed):
    assert exposed.facts["Certificate"].startswith(f"{exposed.certificate} ")
    host, port = exposed.url.removeprefix("https://").split(":")
    served = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate((host, int(port)), ca_certs=exposed.certificate))
    assert exposed.facts["SHA-256"] == hashlib.sha256(served).digest().hex(":").upper()
    assert "Secure" in exposed.sign_in(token=exposed.token).headers["Set-Cookie"]


def test_only_allowed_names_are_answered(exposed):
    def status(**headers):
        spelled = {name.replace("_", "-"): value for name, value in headers.items()}
        return exposed.request("GET", "/api/tags", headers=spelled).status

    assert status(Host="notes.example.test:443", Origin="https://notes.example.test") == 200
    assert status(Host="wiki.example.test") == 200
    assert status(Host="other.example.test") == 403
    assert status(Host="notes.example.test", Origin="http://notes.example.test") == 403
    assert status(Host="notes.example.test", Origin="https://wiki.example.test") == 403
    assert status(X_Forwarded_Host="other.example.test") == 403
    assert status(Host="other.example.test", X_Forwarded_Host="localhost") == 403


def test_only_a_trusted_proxy_says_where_a_request_came_from(exposed, served):
    headers = PUBLIC | {"Origin": "https://notes.example.test"}
    page = unescape(exposed.request("GET", "/connect?http=on", headers=headers).body.decode())
    assert '"https://notes.example.test/mcp"' in page
    page = unescape(exposed.request("GET", "/connect", headers=headers).body.decode())
    assert '["mcp", "--url", "https://notes.example.test", "--cacert"' in page
    assert "Secure" not in exposed.sign_in({"X-Forwarded-Proto": "http"}, token=exposed.token).headers["Set-Cookie"]
    assert served.request("GET", "/connect", headers=headers).status == 403
    assert f"{served.url}/mcp" in served.request("GET", "/connect?http=on", headers=PUBLIC).body.decode()
    assert "Secure" not in served.sign_in(PUBLIC, token=served.token).headers["Set-Cookie"]


def test_wrong_pins_are_limited_by_address_and_overall_but_a_token_still_signs_in(exposed):
    def attempt(number, **form):
        return exposed.sign_in({"X-Forwarded-For": f"203.0.113.9, 192.0.2.{number}"}, **form)

    pin = exposed.facts["PIN"]
    session = {"Cookie": attempt(1, pin=pin).headers["Set-Cookie"].partition(";")[0]}
    assert "X-RateLimit-Limit" not in (home := exposed.request("GET", "/", token=None, headers=session)).headers
    assert home.status == 200
    assert [attempt(1, pin="é").status for _ in range(11)] == [401] * 10 + [429]
    assert (attempt(1, pin=pin).status, attempt(2, pin=pin).status) == (429, 303)
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda number: attempt(number, pin="").status, range(10, 60)))
    assert sorted(statuses) == [401] * 40 + [429] * 10
    assert int(attempt(2, pin=pin).headers["Retry-After"]) > 3600
    assert attempt(1, token=exposed.token).status == 303


def test_python_trusts_the_certificate_only_when_told_to(exposed, monkeypatch):
    with vault_memory.connect(exposed.url, exposed.token) as client, refused("UNAVAILABLE", "--cacert"):
        client.status()
    with vault_memory.connect(exposed.url, exposed.token, cacert=exposed.certificate) as client:
        assert client.read("/Kiln")["content"] == "ash"
    with refused("INVALID_ARGUMENT", "PEM"):
        vault_memory.connect(exposed.url, exposed.token, cacert=exposed.root / "Kiln.md")
    for name, value in exposed.remote.items():
        monkeypatch.setenv(name, value)
    with vault_memory.connect() as client:
        assert client.status()["pid"] == exposed.process.pid


def test_commands_reach_it_by_flags_or_by_the_environment(exposed, home):
    flags = ["--url", exposed.url, "--token", exposed.token, "--cacert", exposed.certificate]
    assert cli("write", "/remote/cli", *flags, stdin="frit").stdout == "Created /remote/cli (version 1)\n"
    assert "/remote/cli" in cli("search", "frit", env=exposed.remote).stdout
    assert "needs admin" in cli("token", "create", "more", *flags[:2], env=exposed.remote).stderr
    assert not home.exists()
    local = exposed.cli("status", "--json", "--vault", exposed.root, env={"VAULT_MEMORY_URL": "nonsense"})
    assert json.loads(local.stdout)["pid"] == exposed.process.pid


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_mcp_is_relayed_to_it(exposed, mode):
    def relay(*options, **env):
        arguments = [*COMMAND[1:], "mcp", *options]
        environment = {**os.environ, **exposed.remote, **env}
        return Client(StdioServerParameters(command=COMMAND[0], args=arguments, env=environment), mode=mode)

    async def names(client):
        return {tool.name for tool in (await client.list_tools()).tools}

    async def session():
        path = f"/remote/{mode} 図"
        async with relay("--tools", "notes") as client:
            assert {"memory_write", "memory_add"} & await names(client) == {"memory_write"}
            assert (await call(client, "write", path=path, content="図 slip"))["action"] == "created"
            assert (await call(client, "read", path=path))["source"].startswith("agent-")
            assert (await call(client, "add", text="x"))["error"]["code"] == "FORBIDDEN"
            [uri] = [one.uri for one in (await client.list_resources()).resources if mode in one.uri]
            assert (await client.read_resource(uri)).contents[0].text == "図 slip"
            with pytest.raises(MCPError, match="absent"):
                await client.read_resource("vault://note/absent")
        by_token = {"VAULT_MEMORY_TOKEN": exposed.new_token(mode, role="read")}
        async with relay("--read-only") if mode == "auto" else relay(**by_token) as client:
            assert {"memory_write", "memory_read"} & await names(client) == {"memory_read"}
            assert (await call(client, "write", path=path, content="x"))["error"]["code"] == "FORBIDDEN"

    asyncio.run(session())
