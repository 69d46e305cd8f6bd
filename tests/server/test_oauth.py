"""Connecting by OAuth through a tunnel and under a path: the official client, and what strangers may not do."""

import asyncio
import base64
import json
import shutil
from contextlib import asynccontextmanager, closing
from types import SimpleNamespace

import httpx2
import pytest
from mcp import Client
from mcp.client.oauth import AuthorizationRequiredError, InMemoryOAuthStore, OAuthApp
from mcp.client.streamable_http import streamable_http_client

from tests.harness import PATIENCE, write_files
from tests.server.connecting import CALLBACK, PUBLIC, App, Tunnel, query_of, way_back
from tests.server.test_revoking import PING, data_in
from vault_memory.server.oauth.clients import client_with
from vault_memory.server.oauth.endpoints import OAuthEndpoints
from vault_memory.vault.grants import Grants
from vault_memory.vault.tokens import Tokens

ROOT = "https://notes.example.test"


@pytest.fixture(scope="module")
def tunnel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tunnel")
    write_files(folder / "vault", {"studio/Kiln.md": "Fire the kiln.\n", "hr/Wages.md": "The kiln's wages.\n"})
    with Tunnel(folder) as tunnel:
        yield tunnel


def error_of(answer):
    return answer.status, answer.body.get("error")


def test_the_official_client_signs_in_writes_is_refreshed_and_is_revoked(tunnel):
    url, asked = f"{PUBLIC}/mcp/notes,connector", []

    async def ask_user(auth, challenge):
        if asked:
            raise AuthorizationRequiredError("The user is not there")
        asked.append(started := await auth.start_authorization(challenge))
        await auth.finish_authorization(way_back(tunnel.answer(started.url, role="write", folder="studio, memory")))

    auth = OAuthApp(
        "Kiln helper",
        store=InMemoryOAuthStore(),
        redirect_uri="https://app.example.test/{issuer_hash}/callback",
        authorization_handler=ask_user,
        http_client_factory=tunnel.http_client,
    ).auth(url, user_id="user")

    @asynccontextmanager
    async def connected():
        http = tunnel.http_client(auth=auth, timeout=PATIENCE)
        async with http, Client(streamable_http_client(url, http_client=http)) as client:
            yield client

    async def use():
        async with connected() as client:
            await client.call_tool("memory_write", {"path": "/studio/Glaze", "content": "Tenmoku"})
            secrets = [await auth.get_access_token(), (await auth.refresh()).access_token]
            tools = {tool.name: tool.annotations.read_only_hint for tool in (await client.list_tools()).tools}
            assert (tools["search"], tools["fetch"], tools["memory_write"]) == (True, True, False)
            found = await client.call_tool("search", {"query": "kiln"})
        assert json.loads(found.content[0].text) == found.structured_content
        [hit] = found.structured_content["results"]
        assert hit["url"] == f"{PUBLIC}/notes/studio/Kiln"
        assert b"Fire the kiln." in tunnel.request("GET", hit["url"], Cookie=tunnel.cookie).body

        secrets.append((await auth.refresh()).access_token)
        assert len({str(secret) for secret in secrets}) == 3
        async with connected() as client:
            assert (await client.call_tool("fetch", {"id": "/studio/Glaze"})).structured_content["text"] == "Tenmoku"
            assert (await client.call_tool("fetch", {"id": "/hr/Wages"})).is_error

        [token] = [token for token in tunnel.client.token_list()["tokens"] if token["name"] == name]
        assert (token["role"], token["folders"], token["app"]) == ("write", ["/studio", "/memory"], "app.example.test")
        assert b"connected from app.example.test" in tunnel.request("GET", "/kb/agents", Cookie=tunnel.cookie).body
        tunnel.client.token_revoke(name)
        async with tunnel.http_client(auth=auth) as http:
            with pytest.raises(AuthorizationRequiredError):
                await http.post(url, json=PING)

    name = "Kiln-helper@app.example.test"
    asyncio.run(use())
    entries = [one for one in tunnel.client.journal_list(limit=200)["entries"] if name in json.dumps(one)]
    told = [("web", "token.created"), (name, "created"), ("tester", "token.revoked")]
    assert [(one["agent"], one["action"]) for one in entries] == told


@pytest.mark.parametrize("typed", ["/mcp", "/mcp/connector", "/sse", "/mcp?tools=notes&readOnly=true"])
def test_discovery_leads_from_the_address_that_was_typed(tunnel, typed):
    forged = {"Host": "localhost:1", "X-Forwarded-Host": "evil.example.test"}
    challenge = tunnel.request("POST", PUBLIC + typed, **forged).headers["WWW-Authenticate"]
    assert challenge == f'Bearer resource_metadata="{PUBLIC}/.well-known/oauth-protected-resource{typed}"'
    for address in (challenge.split('"')[1], f"{ROOT}/.well-known/oauth-protected-resource/kb{typed}"):
        found = tunnel.request("GET", address, **forged).body
        assert (found["resource"], found["authorization_servers"]) == (PUBLIC + typed, [PUBLIC])
    for address in (f"{ROOT}/.well-known/oauth-authorization-server/kb", f"{PUBLIC}/.well-known/openid-configuration"):
        found = tunnel.request("GET", address, **forged).body
        assert (found["issuer"], found["token_endpoint"]) == (PUBLIC, f"{PUBLIC}/oauth/token")


def test_without_a_public_address_only_the_servers_own_is_told(open_vault):
    async def discovered(host):
        async with httpx2.AsyncClient(transport=httpx2.ASGITransport(endpoints)) as http:
            return (await http.get(f"http://{host}/.well-known/oauth-authorization-server")).json()

    exposure, address = SimpleNamespace(public_url=None), SimpleNamespace(url="http://127.0.0.1:8765")
    endpoints = OAuthEndpoints(SimpleNamespace(vault=open_vault().vault, exposure=exposure, address=address))
    for host in ("127.0.0.1:8765", "localhost:8765"):
        assert asyncio.run(discovered(host))["issuer"] == f"http://{host}"
    assert "--public-url" in asyncio.run(discovered("localhost:1"))["error_description"]


def test_another_process_knows_a_client_and_its_grant_from_the_stored_files(tunnel, tmp_path):
    app = App(tunnel)
    refresh, client_id = app.connect(name="lasting")["refresh_token"], app.credentials["client_id"]
    assert client_with(client_id).is_secret(app.credentials["client_secret"])
    for file in (tunnel.folder / "home").rglob("tokens.sqlite*"):
        shutil.copy(file, tmp_path)
    with closing((tokens := Tokens(tmp_path)).database):
        assert Grants(tokens).find(refresh, client_id).token == "lasting"
        assert tokens.caller(Grants(tokens).refresh(refresh).access).token == "lasting"


@pytest.mark.parametrize("host", ["notes.example.test", "localhost", "127.0.0.1"])
def test_arriving_from_loopback_gives_a_stranger_nothing(tunnel, host):
    address, before = App(tunnel).address(), tunnel.names()
    for page in (address, f"{PUBLIC}/", f"{PUBLIC}/agents"):
        assert tunnel.request("GET", page, Host=host).headers["Location"].startswith("/kb/signin")
    assert tunnel.post(address, {"answer": "allow", "role": "read", "name": "me"}, Host=host).status == 401
    for path in ("/mcp", "/api/ops/token_list"):
        assert tunnel.request("POST", PUBLIC + path, {}, Host=host).status == 401
    assert tunnel.names() == before


def test_a_tunnel_that_rewrites_the_host_still_signs_the_user_in(tunnel):
    link = {"token": tunnel.served.announcement.split()[-1]}
    assert "Secure" in tunnel.post(f"{PUBLIC}/signin", link, Host="localhost", Origin=ROOT).headers["Set-Cookie"]
    assert tunnel.post(f"{PUBLIC}/signin", link, Host="evil.example.test", Origin=ROOT).status == 403


@pytest.mark.parametrize(
    "changes",
    [
        {"client_id": "https://app.example.test/client.json"},
        {"client_id": None},
        {"redirect_uri": "https://evil.example.test/callback"},
        {"redirect_uri": [CALLBACK, "https://evil.example.test/"]},
        {"redirect_uri": "no address"},
        {"response_type": "token"},
        {"code_challenge": None},
        {"code_challenge_method": "plain"},
        {"code_challenge_method": None},
        {"resource": "https://evil.example.test/mcp"},
        {"resource": f"{PUBLIC}-other/mcp"},
        {"scope": "x" * 501},
    ],
)
def test_a_faulty_request_is_neither_granted_nor_redirected(tunnel, changes):
    app = App(tunnel)
    page = tunnel.request("GET", app.address(), Cookie=tunnel.cookie).body.decode()
    csrf = page.partition('name="csrf" value="')[2].partition('"')[0]
    for answer in (
        tunnel.request("GET", app.address(**changes), Cookie=tunnel.cookie),
        tunnel.answer(app.address(**changes), csrf=csrf, name="faulty"),
    ):
        assert (answer.status, answer.headers["Location"], b"http-equiv" in answer.body) == (400, None, False)


@pytest.mark.parametrize(
    ("choices", "status"),
    [
        ({"csrf": ""}, 403),
        ({"origin": "https://evil.example.test"}, 403),
        ({"role": "admin"}, 400),
        ({"name": "Web"}, 400),
        ({"name": "<b>"}, 400),
        ({"folder": "private"}, 400),
        ({"folder": "studoi"}, 400),
    ],
)
def test_a_forged_or_faulty_consent_gives_no_code(tunnel, choices, status):
    answer = tunnel.answer(App(tunnel).address(), **choices)
    assert (answer.status, "code=" in str(answer.body)) == (status, False)


def test_only_a_user_who_may_make_tokens_consents(tunnel):
    app, writer = App(tunnel), tunnel.signed_in(tunnel.served.token)
    page = tunnel.request("GET", f"{PUBLIC}/trash", Cookie=writer).body.decode()
    csrf = page.partition('data-csrf="')[2].partition('"')[0]
    assert b"or an admin can" in tunnel.answer(app.address(), cookie=writer, csrf=csrf, name="mine").body
    code = app.code(cookie=tunnel.signed_in(tunnel.served.new_token("boss", role="admin")))
    tunnel.client.token_revoke("boss")
    assert error_of(app.redeem(code)) == (400, "invalid_grant")


def test_the_page_shows_a_name_as_text_and_a_denial_grants_nothing(tunnel):
    address, before = App(tunnel, client_name="<i>web\u202e</i>").address(), tunnel.names()
    page = tunnel.request("GET", address, Cookie=tunnel.cookie)
    assert b"<bdi>&lt;i&gt;web&lt;/i&gt;</bdi>" in page.body
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    denial = {"error": "access_denied", "state": "a b&c", "iss": PUBLIC}
    assert query_of(way_back(tunnel.answer(address, answer="deny"))) == denial
    assert tunnel.names() == before


def test_a_code_is_for_one_client_and_one_use(tunnel):
    app = App(tunnel)
    code = app.code(name="once")
    assert "once" not in tunnel.names()
    for changes, refusal in [
        ({"code_verifier": "w" * 43}, (400, "invalid_grant")),
        ({"redirect_uri": f"{CALLBACK}2"}, (400, "invalid_request")),
        ({"resource": "https://evil.example.test/mcp"}, (400, "invalid_target")),
        ({"client_secret": "wrong"}, (401, "invalid_client")),
        ({"client_secret": None}, (401, "invalid_client")),
        (App(tunnel).credentials, (400, "invalid_grant")),
    ]:
        assert error_of(app.redeem(code, **changes)) == refusal, changes
    secrets = app.redeem(code).body
    assert app.use(secrets).status == 200
    assert error_of(app.redeem(code)) == (400, "invalid_grant")
    assert 'error="invalid_token"' in app.use(secrets).headers["WWW-Authenticate"]


def test_a_grant_reads_only_by_default_is_for_mcp_alone_and_is_stored_as_hashes(tunnel):
    app = App(tunnel)
    secrets = app.connect()
    assert app.use(secrets, "memory_write", path="/x", content="x").body["result"]["isError"]
    for secret in (secrets["access_token"], secrets["refresh_token"]):
        assert tunnel.request("GET", f"{PUBLIC}/api/tags", token=secret).status == 401
        assert tunnel.request("GET", f"{PUBLIC}/trash", token=secret).status == 303
        assert tunnel.post(f"{PUBLIC}/signin", {"token": secret}).status == 401
    assert app.use({"access_token": secrets["refresh_token"]}).status == 401
    assert error_of(app.refresh({"refresh_token": secrets["access_token"]})) == (400, "invalid_grant")
    stored = b"".join(file.read_bytes() for file in (tunnel.folder / "home").rglob("tokens.sqlite*"))
    plain = (secrets["access_token"], secrets["refresh_token"], app.credentials["client_secret"])
    assert b"app.example.test" in stored
    assert not [secret for secret in plain if secret[-32:].encode() in stored]


def test_a_refresh_may_be_retried_but_a_replaced_token_ends_the_grant(tunnel):
    app = App(tunnel, token_endpoint_auth_method="none")
    first = app.connect(name="rotating")
    assert error_of(App(tunnel).refresh(first)) == (400, "invalid_grant")
    _lost, second = app.refresh(first), app.refresh(first).body
    third = app.refresh(second).body
    assert app.use(third).status == 200
    assert error_of(app.refresh(first)) == error_of(app.refresh(third)) == (400, "invalid_grant")
    assert app.use(third).status == 401
    assert "used again" in tunnel.client.journal_list(direction="backward", limit=1)["entries"][0]["subject"]


@pytest.mark.parametrize("kind", ["access_token", "refresh_token"])
def test_an_app_revokes_its_own_grant_and_no_other(tunnel, kind):
    app = App(tunnel, token_endpoint_auth_method="client_secret_basic")
    secrets = app.connect(name="leaving")
    assert App(tunnel).call("revoke", token=secrets[kind]).status == 200
    assert "leaving" in tunnel.names()
    basic = f"Basic {base64.b64encode(':'.join(app.credentials.values()).encode()).decode()}"
    assert tunnel.post(f"{PUBLIC}/oauth/revoke", {"token": secrets[kind]}, Authorization=basic).status == 200
    assert "leaving" not in tunnel.names()
    assert app.use(secrets).status == 401


def test_a_stream_takes_messages_with_a_refreshed_token(tunnel):
    app = App(tunnel)
    secrets = app.connect()
    with closing(tunnel.served.dial()) as connection:
        connection.request("GET", "/kb/sse", headers={"Authorization": f"Bearer {secrets['access_token']}"})
        address = data_in(connection.getresponse())
        assert tunnel.request("POST", address, PING, token=app.refresh(secrets).body["access_token"]).status == 202


def test_bad_input_is_refused_and_a_flood_of_registrations_harms_no_grant(tunnel):
    app = App(tunnel)
    secrets, token = app.connect(), f"{PUBLIC}/oauth/token"
    for answer, status in [
        (tunnel.register(client_name="x" * 17_000), 413),
        (tunnel.register(redirect_uris=["javascript:alert(1)"]), 400),
        (tunnel.register(redirect_uris=None), 400),
        (tunnel.request("POST", f"{PUBLIC}/oauth/register", b"\xff{"), 400),
        (tunnel.request("POST", token, {"grant_type": "refresh_token"}), 400),
        (tunnel.post(token, dict.fromkeys(range(2000), "")), 400),
        (tunnel.post(token, {"client_id": "é"}, Authorization="Basic é"), 401),
        (app.call("token", grant_type="client_credentials"), 400),
        (tunnel.request("GET", token), 405),
        (tunnel.request("GET", f"{PUBLIC}/.well-known/other"), 404),
    ]:
        assert (answer.status, "error" in answer.body) == (status, True), answer.body
    assert any(tunnel.register().status == 429 for _ in range(250))
    assert app.use(app.refresh(secrets).body).status == 200
    assert app.use(app.connect()).status == 200
