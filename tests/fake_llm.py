"""An OpenAI-compatible endpoint on loopback that answers from a script and records what it is asked.

with FakeLlm({"summary": "Short."}, error(503)) as llm:
    summarise(llm.settings(), ["A long text."], 50)
    assert llm.requests[0].material == {"texts": ["A long text."]}
"""

import json
import threading
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple

from vault_memory.config.settings import LlmSettings


@dataclass
class Reply:
    """A whole HTTP reply. `body` is bytes, or what becomes JSON."""

    body: Any = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    fault: str | None = None
    """Until the fake closes: "silence", "drip head" or "drip body". Or "hang up"."""


class Request(NamedTuple):
    path: str
    headers: Any
    body: Any

    @property
    def instruction(self):
        return self.body["messages"][0]["content"]

    @property
    def material(self):
        return json.loads(self.body["messages"][-1]["content"])


def completion(content, finish_reason="stop"):
    return Reply({"choices": [{"message": {"role": "assistant", "content": content}, "finish_reason": finish_reason}]})


def error(status, message="Scripted failure", headers=(), **details):
    return Reply({"error": {"message": message, **details}}, status, dict(headers))


class FakeLlm:
    """Each request takes the next entry of `script`, whose last one repeats.

    An entry is a `Reply`, the model's answer (a string as it is, anything else as JSON), or a function from the
    `Request` to either.
    """

    def __init__(self, *script):
        self.script, self.requests = list(script), []
        self.closing, self._lock = threading.Event(), threading.Lock()

    def __enter__(self):
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.fake, self._server.daemon_threads = self, False
        # Ports are reused, and the client remembers an address that failed.
        self.url = f"http://127.0.0.1:{self._server.server_port}/{uuid.uuid4().hex}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def settings(self, **values):
        return LlmSettings(**{"url": self.url, "model": "fake", **values})

    def reply_to(self, request):
        with self._lock:
            self.requests.append(request)
            entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        entry = entry(request) if callable(entry) else entry
        return entry if isinstance(entry, Reply) else completion(entry if isinstance(entry, str) else json.dumps(entry))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.fake.reply_to(Request(self.path, self.headers, body))
        with suppress(ConnectionError):
            if reply.fault:
                self._misbehave(reply.fault)
            else:
                self._send(reply)

    def _send(self, reply):
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def _misbehave(self, fault):
        if fault == "silence":
            self.server.fake.closing.wait()
        elif fault != "hang up":
            self.wfile.write(b"HTTP/1.0 200 OK\r\n" + {"drip head": b"Padding: ", "drip body": b"\r\n"}[fault])
            while not self.server.fake.closing.wait(0.01):
                self.wfile.write(b" ")

    def log_message(self, *_):
        pass
