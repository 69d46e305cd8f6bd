"""Reaching a server through something that fails."""

import io
import json
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.harness import refused
from vault_memory.client.connection import Connection
from vault_memory.client.stdio import StdioServer


@contextmanager
def gateway(status):
    """Takes each request, and answers with this status or, with none, hangs up. Gives a connection and the requests."""
    taken = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            taken.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if status:
                self.send_error(status)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with closing(Connection.to_url(f"http://127.0.0.1:{server.server_port}", "mem_x", "tester")) as connection:
                yield connection, taken
        finally:
            server.shutdown()


def relayed(connection, method, **params):
    line, output = json.dumps({"id": 1, "method": method, "params": params}).encode(), io.BytesIO()
    StdioServer(connection, ["notes"], read_only=False, output=output).serve(io.BytesIO(line))
    return json.loads(output.getvalue())["result"]


@pytest.mark.parametrize("status", [None, 502])
def test_a_relayed_write_is_sent_once(status):
    with gateway(status) as (connection, taken):
        result = relayed(connection, "tools/call", name="memory_write", arguments={"path": "/a", "content": "x"})
        assert "outcome unknown" in result["structuredContent"]["error"]["message"]
        assert len(taken) == 1


def test_a_read_is_repeated_and_the_tools_are_listed_regardless():
    with gateway(None) as (connection, taken):
        assert relayed(connection, "tools/call", name="memory_status")["isError"]
        assert len(taken) == 3
        assert relayed(connection, "tools/list")["tools"]


@pytest.mark.parametrize(("status", "code"), [(200, "UNAVAILABLE"), (301, "UNAVAILABLE"), (413, "TOO_LARGE")])
def test_a_foreign_answer_is_an_error(status, code):
    with gateway(status) as (connection, _), refused(code, connection.url):
        connection.call("memory_status", {})
