"""Webhooks, to a receiver of the test's own."""

import ipaddress
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from standardwebhooks import Webhook

from tests.harness import PATIENCE, eventually, refused, write_files
from tests.processes import cli
from vault_memory import connect
from vault_memory.model.paths import NotePath


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook?from=vault"
        self.requests, self.answers, self.open = [], [], threading.Event()
        self.open.set()

    def events(self, secret, count):
        eventually(lambda: len(self.requests) >= count)
        return [Webhook(secret).verify(body, headers) for _, headers, body in self.requests]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, status = self.rfile.read(int(self.headers["Content-Length"])), (self.server.answers or [204]).pop(0)
        self.server.requests.append((self.path, dict(self.headers), body))
        self.server.open.wait(PATIENCE)
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver(home):
    write_files(home, {"data/settings.toml": "[webhooks]\nretry_seconds = [0.01, 0.02, 0.03, 0.04]\n"})
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.open.set()
        server.shutdown()


def state(vault):
    return vault.webhook_list()["webhooks"][0]


def test_a_receiver_verifies_an_event_after_failing_twice(open_vault, receiver):
    vault, receiver.answers = open_vault({"old.md": "No news."}), [500, 302]
    secret = vault.webhook_register(receiver.url)["secret"]
    vault.write("/plan", "Fire.")
    first, *others = receiver.events(secret, 3)
    assert first == {"event": "document.created", "path": "/plan", "version": 1, "timestamp": first["timestamp"]}
    assert others == [first, first]
    assert len({(path, headers["webhook-id"]) for path, headers, _ in receiver.requests}) == 1
    assert receiver.requests[0][0] == "/hook?from=vault"
    eventually(lambda: state(vault)["delivered"] == 1)
    assert "lastError" not in state(vault)
    assert secret not in str([vault.webhook_list(), vault.journal_list()])


def test_each_kind_of_change_is_one_event_and_none_waits_for_the_receiver(open_vault, receiver):
    vault = open_vault()
    receiver.open.clear()
    secret = vault.as_token("boss", role="admin").webhook_register(receiver.url)["secret"]
    vault.write("/a", "one")
    vault.write("/a", "two")
    vault.restore("/a", version=1)
    vault.move("/a", "/b")
    vault.delete("/b")
    vault.restore("/b")
    vault.session_start()
    vault.attach("/c.png", "AAAA")
    vault.write("/private/diary", "Not for this token.")
    vault.move("/b", "/private/b")
    write_files(vault.root, {"outside.md": "By an editor."})
    receiver.open.set()
    assert [(one["event"][9:], one["path"], one.get("previousPath")) for one in receiver.events(secret, 8)] == [
        ("created", "/a", None),
        ("updated", "/a", None),
        ("updated", "/a", None),
        ("moved", "/b", "/a"),
        ("deleted", "/b", None),
        ("created", "/b", None),
        ("deleted", "/b", None),
        ("created", "/outside", None),
    ]


def test_what_happens_to_a_trashed_note_is_not_told_of_the_note_that_took_its_path(open_vault, receiver):
    vault = open_vault()
    for text in ("one", "two", "three"):
        vault.write("/a", text)
        vault.delete("/a")
    vault.write("/a", "four")
    secret = vault.webhook_register(receiver.url)["secret"]
    vault.restore("/a", to="/b")
    vault.delete("/a", permanent=True, trashed_as=vault.list(trash=True)["documents"][0]["trashedAs"])
    vault.move("/a", "/c")
    vault.restore("/a")
    vault.write("/last", "five")
    told = [(one["event"][9:], one["path"]) for one in receiver.events(secret, 4)]
    assert told == [("created", "/b"), ("moved", "/c"), ("created", "/a"), ("created", "/last")]


def test_an_editor_s_rename_and_its_way_of_saving_delete_nothing(open_vault, receiver):
    vault = open_vault({"a.md": "one", "b.md": "two", "c.md": "three"})
    secret, journal = vault.webhook_register(receiver.url)["secret"], vault.vault.history.journal
    for name, back, text in (("a.md", "z.md", "one"), ("b.md", "b.md", "more"), ("c.md", None, "")):
        head = journal.head
        with vault.vault.folder.disk_lock:
            # As when the watcher is quicker than the editor.
            (vault.root / name).unlink()
            vault.vault.observer.look_at(NotePath(name))
            assert journal.head != head
            if back:
                write_files(vault.root, {back: text})
                vault.read(f"/{back}")
    told = [(one["event"][9:], one["path"]) for one in receiver.events(secret, 3)]
    assert told == [("moved", "/z"), ("updated", "/b"), ("deleted", "/c")]


def test_an_event_is_given_up_after_five_tries_and_gone_ends_the_webhook(open_vault, receiver):
    vault, receiver.answers = open_vault({"a.md": "x", "b.md": "y"}), [500] * 5 + [410]
    name = vault.webhook_register(receiver.url, events=["document.deleted"])["id"]
    vault.write("/a", "z")
    vault.delete("/a")
    eventually(lambda: state(vault)["failed"] == 1)
    assert (len(receiver.requests), state(vault)["lastError"]) == (5, "The receiver answered 500.")
    vault.delete("/b")
    eventually(lambda: state(vault)["status"] == "disabled")
    vault.webhook_delete(name)
    assert vault.webhook_list()["webhooks"] == []
    with refused("NOT_FOUND"):
        vault.webhook_delete(name)


def test_what_was_not_delivered_is_sent_after_a_restart(open_vault, receiver, root):
    vault = open_vault()
    receiver.open.clear()
    secret = vault.webhook_register(receiver.url)["secret"]
    vault.write("/a", "one")
    vault.write("/b", "two")
    receiver.events(secret, 1)
    vault.close()
    receiver.open.set()
    write_files(root, {"c.md": "While nothing ran."})
    with connect(root) as client:
        client.status()
        assert [one["path"] for one in receiver.events(secret, 4)] == ["/a", "/a", "/b", "/c"]
    assert "active" in cli("webhook", "list", "--vault", root).stdout


@pytest.fixture
def unplugged(monkeypatch):
    """Names resolve by this table alone, and nothing can connect."""
    names, tried, resolve = {}, [], socket.getaddrinfo

    def lookup(host, port, **options):
        return resolve(names.get(host, host), port, **options, flags=socket.AI_NUMERICHOST)

    def connecting(address, *_):
        tried.append(address)
        raise ConnectionRefusedError

    monkeypatch.setattr(socket, "getaddrinfo", lookup)
    monkeypatch.setattr(socket, "create_connection", connecting)
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connecting(address))
    return names, tried


def test_link_local_addresses_are_refused_at_registration_and_at_delivery(open_vault, receiver, unplugged):
    vault, (names, tried), address = open_vault(), unplugged, ipaddress.ip_address("169.254.7.7")
    names["hook.example.invalid"] = str(address)
    hosts = [address, int(address), hex(int(address)), "[fe80::1]", f"[::ffff:{address}]", f"[64:ff9b::{address}]"]
    for host in (*hosts, "hook.example.invalid"):
        with refused("INVALID_ARGUMENT", "link-local"):
            vault.webhook_register(f"http://{host}/hook")
    for url in (
        "file:///etc/hosts",
        "http://",
        "http://a:b@host/",
        "http://host:99999",
        "http://a..b",
        "http://h/\r\nX: y",
    ):
        with refused("INVALID_ARGUMENT", "must be like"):
            vault.webhook_register(url)

    names["hook.example.invalid"] = "127.0.0.1"
    vault.webhook_register("https://hook.example.invalid/hook")
    names["hook.example.invalid"] = str(address)
    vault.write("/a", "x")
    eventually(lambda: state(vault)["failed"] == 1)
    assert "link-local" in state(vault)["lastError"]
    assert tried == []
