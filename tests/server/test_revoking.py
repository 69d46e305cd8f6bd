"""Whatever a token has opened ends with it, and is no other token's to use."""

import json
from contextlib import ExitStack, closing, contextmanager

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def data_in(stream):
    return next(line for line in stream if line.startswith(b"data:"))[5:].strip().decode()


@contextmanager
def sse(served, token):
    """The stream, and the address for its messages."""
    with closing(served.dial()) as connection:
        connection.request("GET", "/sse", headers={"Authorization": f"Bearer {token}"})
        stream = connection.getresponse()
        yield stream, data_in(stream)


def test_revoking_ends_a_stream_a_kept_connection_and_a_session(served):
    session = served.session(token := served.new_token("leaver"))
    with sse(served, token) as (stream, address), closing(served.dial()) as kept:

        def statuses():
            return [
                served.request("POST", address, PING, token=token).status,
                served.request("GET", "/api/tags", token=token, over=kept).status,
                served.request("GET", "/trash", token=None, headers=session).status,
            ]

        assert statuses() == [202, 200, 200]
        assert json.loads(data_in(stream))["result"] == {}
        served.client.token_revoke("leaver")
        successor = served.new_token("leaver")
        assert served.request("POST", address, PING, token=successor).status == 404
        assert statuses() == [401, 401, 303]
        assert b"data:" not in stream.read()


def test_a_token_cannot_use_anothers_stream(served):
    with sse(served, served.token) as (stream, address):
        assert served.request("POST", address, PING, token=served.new_token("meddler", role="read")).status == 404
        served.request("POST", address, PING | {"id": 2})
        assert json.loads(data_in(stream))["id"] == 2


def test_open_streams_keep_no_one_waiting(served):
    with ExitStack() as stack:
        for _ in range(5):
            stack.enter_context(sse(served, served.token))
        assert served.request("GET", "/api/tags").status == 200


@contextmanager
def half_sent(served, path, token):
    """Gives a function that sends the rest of a write, and returns its status."""
    body = b'{"content": "late"}'
    with closing(served.dial()) as connection:
        headers = {"Authorization": f"Bearer {token}", "Content-Length": str(len(body))}
        connection.request("PUT", f"/api/documents/{path}", body[:5], headers)
        yield lambda: connection.send(body[5:]) or connection.getresponse().status


def test_stalled_requests_block_no_one_and_do_not_outlast_their_token(served):
    token = served.new_token("staller")
    with ExitStack() as stack:
        finishers = [stack.enter_context(half_sent(served, "stalled", token)) for _ in range(40)]
        assert served.request("GET", "/api/tags").status == 200
        served.client.token_revoke("staller")
        assert {finish() for finish in finishers} == {401}
    assert not (served.root / "stalled.md").exists()
