"""Tokens, Host and Origin, for Flask and MCP alike."""

from urllib.parse import urlsplit

import pytest

from tests.harness import refused

ROUTES = [("GET", "/api/tags"), ("GET", "/api/openapi.json"), ("POST", "/mcp"), ("GET", "/sse"), ("POST", "/messages/")]


@pytest.mark.parametrize(("method", "path"), ROUTES)
def test_every_route_needs_a_token(served, method, path):
    for token in (None, "mem_wrong", "é"):
        answer = served.request(method, path, token=token)
        assert (answer.status, answer.headers["WWW-Authenticate"].split()[0]) == (401, "Bearer")


@pytest.mark.parametrize(("method", "path"), [*ROUTES, ("GET", "/api/health"), ("GET", "/")])
def test_a_foreign_host_or_origin_is_refused(served, method, path):
    port = urlsplit(served.url).port
    foreign = [{"Host": f"example.invalid:{port}"}, {"Origin": f"http://example.invalid:{port}"}]
    for headers in (*foreign, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}):
        assert served.request(method, path, headers=headers).body["error"]["code"] == "FORBIDDEN"


def test_our_own_pages_pass(served):
    name = f"localhost:{urlsplit(served.url).port}"
    assert served.request("GET", "/api/tags", headers={"Host": name, "Origin": f"http://{name}"}).status == 200


def test_a_token_is_kept_as_a_hash_and_revoked_at_once(served):
    token = served.client.token_create("revocable")["token"]
    assert token.startswith("mem_")
    assert not any(token.encode() in path.read_bytes() for path in served.home.rglob("tokens.sqlite*"))
    assert token not in str(served.client.token_list())
    with refused("CONFLICT"):
        served.client.token_create("revocable")
    assert served.request("GET", "/api/tags", token=token).status == 200
    served.client.token_revoke("revocable")
    assert served.request("GET", "/api/tags", token=token).status == 401


def test_a_token_can_do_no_more_than_its_role(served):
    reader = served.client.token_create("reader", role="read")["token"]
    admin = served.client.token_create("remote admin", role="admin")["token"]
    assert served.request("PUT", "/api/documents/denied", {"content": "x"}, token=reader).status == 403
    writer = served.client.token_create("remote writer")["token"]
    statuses = [served.request("POST", "/api/ops/token_list", token=token).status for token in (reader, writer, admin)]
    assert statuses == [403, 403, 200]
