"""A real `chroma run`, and a gate in front of it that can do what a network or a proxy does."""

import http.client
import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.harness import PATIENCE, eventually


class Chroma:
    def __init__(self, folder):
        self._folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"

    def start(self):
        """It runs what the `chroma` script does, without the seconds that this spends importing Chroma's client."""
        program = [sys.executable, "-c", "import sys, chromadb_rust_bindings as core; core.cli(sys.argv)"]
        self._process = subprocess.Popen(
            [*program, "run", "--path", "data", "--host", "127.0.0.1", "--port", str(self._port)],
            cwd=self._folder,
            env={**os.environ, "ANONYMIZED_TELEMETRY": "False"},
            stdout=subprocess.DEVNULL,
        )
        eventually(self._answers)

    @property
    def pid(self):
        return self._process.pid

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        assert self._process.poll() is None, "It did not start"
        with suppress(OSError):
            return self.exchange("GET", "/api/v2/heartbeat")

    def exchange(self, method, path, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, {"Content-Type": "application/json"})
            response = connection.getresponse()
            return response.status, response.read()

    def ask(self, method, route, body=None):
        status, reply = self.exchange(method, f"/api/v2/tenants/default_tenant/{route}", body and json.dumps(body))
        assert status == 200, reply
        return json.loads(reply)


class Database:
    """One test's part of the server."""

    def __init__(self, chroma, name):
        self._chroma, self.name = chroma, name
        chroma.ask("POST", "databases", {"name": name})

    def _ask(self, method, route="", body=None):
        return self._chroma.ask(method, f"databases/{self.name}/collections{route}", body)

    def collections(self):
        return {one["name"]: one["id"] for one in self._ask("GET")}

    def _ask_only(self, route, body):
        (only,) = self.collections().values()
        return self._ask("POST", f"/{only}/{route}", body)

    def ids(self):
        return set(self._ask_only("get", {"include": []})["ids"])

    def records(self):
        found = self._ask_only("get", {"include": ["embeddings"]})
        return dict(zip(found["ids"], found["embeddings"], strict=True))

    def restore(self, records):
        self._ask_only("delete", {"ids": list(self.ids())})
        self._ask_only("upsert", {"ids": list(records), "embeddings": list(records.values())})

    def empty(self):
        for name in self.collections():
            self._ask("DELETE", f"/{name}")


class _Gate(BaseHTTPRequestHandler):
    def relay(self):
        gate, body = self.server, self.rfile.read(int(self.headers["Content-Length"] or 0))
        gate.seen.append((self.path, body.decode()))
        gate.open.wait()
        key = self.headers["X-Chroma-Token"]
        if gate.answer:
            status, reply = gate.answer
        elif key != gate.key or self.headers["Authorization"] != (key and f"Bearer {key}"):
            status, reply = 401, json.dumps({"message": f"{key} is no key"}).encode()
        else:
            status, reply = gate.chroma.exchange(self.command, self.path, body)
        with suppress(OSError):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(reply)

    do_GET = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass


@contextmanager
def gate_to(chroma):
    """It wants its `key`, hangs while it is not `open`, and gives its `answer` in place of Chroma's if it has one."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Gate) as gate:
        gate.chroma, gate.seen, gate.key, gate.answer, gate.open = chroma, [], None, None, threading.Event()
        gate.url = f"http://127.0.0.1:{gate.server_port}"
        gate.open.set()
        threading.Thread(target=gate.serve_forever, args=[0.01]).start()
        try:
            yield gate
        finally:
            gate.open.set()
            gate.shutdown()
