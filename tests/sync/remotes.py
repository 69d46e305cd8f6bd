"""A bare repository served over SSH and over HTTPS on loopback, through a line that can be cut."""

import base64
import getpass
import math
import os
import shlex
import shutil
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from vault_memory.server.certificates import self_signed

PASSWORD = "right-horse-battery"


@contextmanager
def _running(server):
    with server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class Line(socketserver.ThreadingTCPServer):
    """It relays each connection to what `dial` gives, and drops the one that is open after `budget` more bytes."""

    def __init__(self, dial):
        super().__init__(("127.0.0.1", 0), None)
        self._dial, self.port = dial, self.server_address[1]
        self.budget, self.carried, self.drops = math.inf, 0, 0

    def finish_request(self, near, _):
        with self._dial() as far:
            (back := threading.Thread(target=self._relay, args=(far, near))).start()
            self._relay(near, far)
            back.join()

    def _relay(self, source, target):
        with suppress(OSError):
            while data := source.recv(4096):
                self.carried, self.budget = self.carried + len(data), self.budget - len(data)
                if self.budget < 0:
                    self.budget, self.drops = math.inf, self.drops + 1
                    break
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


def _require(program):
    if not (found := shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")
    return found


class SshRemote:
    def __init__(self, repository, stack):
        (folder := repository.with_name("ssh")).mkdir()
        self._folder, self._sshd = folder, _require("sshd")
        for key in ("host", "right", "wrong"):
            subprocess.run([_require("ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        self.line = stack.enter_context(_running(Line(self._dial)))
        self.url = f"ssh://{getpass.getuser()}@127.0.0.1:{self.line.port}{repository}"
        for name, key in (("known", "host"), ("changed", "wrong")):
            (folder / name).write_text(f"[127.0.0.1]:{self.line.port} {(folder / f'{key}.pub').read_text()}")
        (folder / "config").write_text(
            f"HostKey {folder}/host\nAuthorizedKeysFile {folder}/right.pub\nSetEnv HOME={folder}\nStrictModes no\n"
            "AuthenticationMethods publickey\nPermitUserRC no\nAcceptEnv GIT_PROTOCOL\n"
            "KexAlgorithms curve25519-sha256\n"
        )

    @contextmanager
    def _dial(self):
        ours, theirs = socket.socketpair()
        command = [self._sshd, "-i", "-f", self._folder / "config", "-E", self._folder / "log"]
        with subprocess.Popen(command, stdin=theirs, stdout=theirs), ours:
            theirs.close()
            yield ours

    def settings(self, fault=None):
        """Git's, for a client that has all it needs but for this."""
        key, hosts = "wrong" if fault == "wrong key" else "right", {"unknown host": "none", "another host": "changed"}
        options = [
            f"UserKnownHostsFile={self._folder / hosts.get(fault, 'known')}",
            "IdentitiesOnly=yes",
            "IdentityAgent=none",
        ]
        words = ["ssh", "-F", os.devnull, "-i", str(self._folder / key), *(f"-o{option}" for option in options)]
        return {"core.sshCommand": shlex.join(words)}


class _Backend(BaseHTTPRequestHandler):
    """It runs git-http-backend as a CGI program, for those who know the password."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers["Authorization"] != f"Basic {base64.b64encode(f'ola:{PASSWORD}'.encode()).decode()}":
            self._answer(401, {"WWW-Authenticate": 'Basic realm="notes"'}, b"")
            return
        path, _, query = self.path.partition("?")
        given = {
            "CONTENT_TYPE": "Content-Type",
            "HTTP_CONTENT_ENCODING": "Content-Encoding",
            "GIT_PROTOCOL": "Git-Protocol",
        }
        variables = {name: self.headers.get(header, "") for name, header in given.items()}
        variables |= {"GIT_PROJECT_ROOT": str(self.server.folder), "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "ola"}
        variables |= {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
        done = subprocess.run(
            ["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True, check=False
        )
        head, _, answer = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self._answer(int(headers.pop("Status", "200")[:3]), headers, answer)

    do_POST = do_GET

    def _answer(self, status, headers, body):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class HttpsRemote:
    def __init__(self, repository, stack):
        self._certificate, _ = self_signed(repository.parent, ["127.0.0.1"], datetime.now(UTC))
        (elsewhere := repository.with_name("elsewhere")).mkdir()
        self._other, _ = self_signed(elsewhere, ["127.0.0.1"], datetime.now(UTC))
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Backend)
        server.folder, server.handle_error = repository.parent, lambda *_: None
        server.socket = self._certificate.tls.wrap_socket(
            server.socket, server_side=True, do_handshake_on_connect=False
        )
        stack.enter_context(_running(server))
        self.line = stack.enter_context(_running(Line(lambda: socket.create_connection(server.server_address))))
        self.url = f"https://127.0.0.1:{self.line.port}/{repository.name}"

    def settings(self, fault=None):
        """Git's, for a client that has all it needs but for this."""
        password = "wrong-horse-battery" if fault == "wrong password" else PASSWORD
        helper = f"!f() {{ echo username=ola; echo password={password}; }}; f"
        trusted = str((self._other if fault == "another host" else self._certificate).path)
        return {
            "credential.helper": "" if fault == "no password" else helper,
            "http.sslCAInfo": trusted,
            "http.proxy": "",
        }
