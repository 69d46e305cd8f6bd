import socket
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from tests.fake_llm import FakeLlm, Reply, error
from vault_memory.config.settings import EmbeddingSettings
from vault_memory.errors import Unavailable
from vault_memory.index.embedder import EndpointEmbedder
from vault_memory.llm import endpoint
from vault_memory.llm.endpoint import Endpoint

KEY = "open-sesame"
FINE = Reply({"fine": True})
NOW = 1_800_000_000


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(
        endpoint, "time", SimpleNamespace(monotonic=time.monotonic, time=lambda: NOW, sleep=waits.append)
    )
    return waits


def post(url, key=KEY, seconds=60):
    return Endpoint("llm", url, "/things", key).post({"a": "é"}, seconds=seconds, retries=2)


@pytest.mark.parametrize(("ending", "query"), [("", ""), ("/", ""), ("/things/", ""), ("?version=1", "?version=1")])
def test_it_posts_json_with_the_key(ending, query):
    with FakeLlm(FINE) as llm:
        assert post(llm.url + ending, f"{KEY}\n") == {"fine": True}
    ((path, headers, body),) = llm.requests
    assert path.endswith(f"/v1/things{query}")
    assert (headers["Authorization"], body) == (f"Bearer {KEY}", {"a": "é"})
    assert headers["User-Agent"].startswith("vault-memory/")


def test_a_local_endpoint_needs_no_key_and_no_proxy(monkeypatch):
    with FakeLlm(FINE) as llm, FakeLlm(FINE) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        post(llm.url, None)
    assert "Authorization" not in llm.requests[0].headers
    assert proxy.requests == []


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503])
def test_a_passing_fault_is_tried_again_with_back_off(status, waits):
    with FakeLlm(error(status), error(status), FINE) as llm:
        assert post(llm.url) == {"fine": True}
    assert waits == [0.5, 1]


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "7"}, 7),
        ({"retry-after-ms": "1500", "Retry-After": "2"}, 1.5),
        ({"Retry-After": formatdate(NOW + 9, usegmt=True)}, 9),
        ({"Retry-After": "soon"}, 0.5),
        ({"Retry-After": "nan"}, 0.5),
    ],
)
def test_the_wait_that_is_asked_for_is_kept(headers, wait, waits):
    with FakeLlm(error(429, headers=headers), FINE) as llm:
        post(llm.url)
    assert waits == [wait]


@pytest.mark.parametrize(
    ("reply", "cause", "tries"),
    [
        (error(503, "Loading model"), r"HTTP 503 \(Loading model\)", 3),
        (Reply(b"<html>Bad gateway", 502), "HTTP 502", 3),
        (error(429, headers={"Retry-After": 3600}), "HTTP 429.*later", 1),
        (error(429, code="insufficient_quota"), "HTTP 429", 1),
        (error(401, f"Incorrect key: {KEY}"), r"Incorrect key: \[REDACTED\].*llm\.key", 1),
        (Reply({"error": "no such model"}, 404), r"no such model.*llm\.model", 1),
        (Reply([1], 400), "HTTP 400", 1),
        (Reply(b"<html>"), "not answer in JSON", 1),
        (Reply(b"[" * 100_000), "not answer in JSON", 1),
        (Reply(b" " * (17 << 20)), "more than 16 MB", 1),
        (Reply(fault="hang up"), "disconnected", 1),
    ],
)
def test_a_failure_names_its_cause_and_never_the_key(reply, cause, tries):
    with FakeLlm(reply) as llm, pytest.raises(Unavailable, match=cause) as caught:
        post(f"{llm.url}?code=hidden")
    assert KEY not in caught.value.message
    assert "hidden" not in caught.value.message
    assert len(llm.requests) == tries


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(status):
    with (
        FakeLlm(FINE) as other,
        FakeLlm(Reply(status=status, headers={"Location": other.url})) as llm,
        pytest.raises(Unavailable, match="redirects"),
    ):
        post(llm.url)
    assert other.requests == []


@pytest.mark.parametrize("fault", ["silence", "drip head", "drip body"])
def test_a_reply_that_never_ends_is_given_up(fault):
    with FakeLlm(Reply(fault=fault)) as llm, pytest.raises(Unavailable, match="in time"):
        post(llm.url, seconds=0.2)


def test_an_endpoint_that_is_not_running():
    with socket.socket() as unused, pytest.raises(Unavailable, match="Check that it is running"):
        unused.bind(("127.0.0.1", 0))
        post(f"http://127.0.0.1:{unused.getsockname()[1]}", seconds=5)


def test_bad_settings_are_refused_without_being_shown():
    with FakeLlm(FINE) as llm:
        for url in (llm.url.removeprefix("http://"), llm.url.replace("//", f"//ann:{KEY}@"), "http://[", ""):
            with pytest.raises(Unavailable, match=r"^llm\.url is not") as caught:
                post(url)
            assert KEY not in caught.value.message
        with pytest.raises(Unavailable, match=r"^llm\.key holds a character"):
            post(llm.url, f"{KEY}\nmore")
    assert llm.requests == []


@pytest.mark.parametrize(
    "reply",
    [error(503), Reply([]), Reply({"data": []}), Reply({"data": [3]}), Reply({"data": [{"embedding": [None, 1]}]})],
)
def test_an_embedded_query_fails_at_the_first_bad_reply(reply):
    with FakeLlm(Reply({"data": [{"embedding": [3, 4]}]}), reply) as llm:
        embedder = EndpointEmbedder(EmbeddingSettings(url=llm.url))
        with pytest.raises(Unavailable, match="The embedding endpoint"):
            embedder.query("van")
    assert len(llm.requests) == 2
