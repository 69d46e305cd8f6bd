"""OAuth's rules that need no server: redirects, names, lifetimes and the public address."""

import base64
import json
import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from pydantic import AnyUrl

from tests.harness import refused
from vault_memory.cli.exposing import checked_plan
from vault_memory.server.oauth.clients import client_with, new_client_id
from vault_memory.server.oauth.consents import Codes, suggested_name
from vault_memory.vault.grants import ACCESS_SECONDS, Dead, Grants
from vault_memory.vault.tokens import Tokens


@pytest.mark.parametrize(
    ("registered", "asked", "matches"),
    [
        ("https://a.test/cb", "https://a.test/cb", True),
        ("https://a.test/cb", "https://a.test:8443/cb", False),
        ("https://a.test/cb", "https://a.test/cb/", False),
        ("https://a.test/cb", "https://a.test/cb?x", False),
        ("https://a.test/cb", "https://a.test/CB", False),
        ("https://a.test/cb", "http://a.test/cb", False),
        ("http://127.0.0.1/cb", "http://127.0.0.1:5000/cb", True),
        ("http://localhost:1/cb", "http://localhost:2/cb", True),
        ("http://[::1]:1", "http://[::1]:2/", True),
        ("http://localhost/cb", "http://127.0.0.1/cb", False),
        ("http://localhost/cb", "http://localhost:2/other", False),
        ("http://localhost/cb", "http://localhost:2/cb#x", False),
        ("http://localhost/cb", "http://localhost:2@a.test/cb", False),
        ("cursor://app/cb", "cursor://app/cb", True),
    ],
)
def test_a_redirect_matches_exactly_but_for_a_loopback_port(registered, asked, matches):
    assert bool(client_with(new_client_id("", [registered], None)).redirect_for(AnyUrl(asked))) == matches


@pytest.mark.parametrize(
    "redirects",
    [
        *([one] for one in ("http://a.test/", "http://localhost.a.test/", "javascript:1", "data:,x", "file:///x")),
        *([one] for one in ("ms-msdt:x", "https://claude.ai@a.test/", "https://a.test/#", f"https://a/{'x' * 1500}")),
        [],
        ["https://a.test/"] * 11,
    ],
)
def test_an_unsafe_redirect_is_not_registered_nor_taken_from_a_made_up_id(redirects):
    with pytest.raises(ValueError, match="redirect"):
        new_client_id("", redirects, None)
    assert client_with(base64.urlsafe_b64encode(json.dumps(["", redirects, False, ""]).encode()).decode()) is None


@pytest.mark.parametrize(
    ("name", "redirect", "suggested"),
    [
        ("Claude Code", "http://127.0.0.1:1/", "Claude-Code@localhost"),
        ("claude", "https://claude.ai/", "claude@claude.ai 2"),
        ("Claude@claude.ai", "https://a.test/", "Claude-claude-ai@a.test"),
        ("web", "cursor://claude.ai/", "web@localhost"),
        ("日本語", "https://cl\u0430ude.ai/", "app@xn--clude-5ve.ai"),
        ("x" * 60, f"https://claude.ai.{'y' * 40}.test/", f"{'x' * 20}@--{'y' * 27}.test"),
    ],
)
def test_the_suggested_name_holds_the_host_and_is_no_ones(name, redirect, suggested):
    assert suggested_name(name, AnyUrl(redirect), ["Claude@claude.ai"]) == suggested


@pytest.fixture
def store(tmp_path):
    """A grant, and a clock that the test sets."""
    tokens, store = Tokens(tmp_path), SimpleNamespace(now=time.time())
    tokens.create("app", "app", "read", None, "a.test")
    store.tokens, store.grants = tokens, Grants(tokens, lambda: store.now)
    store.first = store.grants.open("app", "id", "client", "")
    with closing(tokens.database):
        yield store


def test_a_refresh_token_lasts_until_its_answer_is_known_to_have_arrived(store):
    for _lost in range(20):
        store.grants.refresh(store.first.refresh)
        store.now += 86_400
    assert store.tokens.database.value("SELECT count(*) FROM grant_secrets") == 9
    assert store.tokens.caller(store.grants.refresh(store.first.refresh).access).token == "app"
    store.now += 59
    assert store.grants.refresh(store.first.refresh)
    store.now += 2
    with pytest.raises(Dead, match="used again"):
        store.grants.refresh(store.first.refresh)


@pytest.mark.parametrize("kept", [0, 1])
def test_of_two_answers_to_one_refresh_either_goes_on_but_not_both(store, kept):
    answers = [store.grants.refresh(store.first.refresh) for _ in range(2)]
    assert store.grants.refresh(answers[kept].refresh)
    with pytest.raises(Dead):
        store.grants.refresh(answers[1 - kept].refresh)


def test_secrets_expire(store):
    codes = Codes(lambda: store.now)
    store.now -= ACCESS_SECONDS + 1
    code, old = codes.issue("consent"), store.grants.refresh(store.first.refresh)
    assert store.tokens.caller(old.access) is None
    assert codes.consent(code) == "consent"
    store.now += 121
    assert codes.consent(code) is None
    store.now += 90 * 86_400
    with pytest.raises(Dead, match="90 days"):
        store.grants.refresh(old.refresh)


def exposure(url, base_path=""):
    return checked_plan((), (), base_path, url, tls=False, cert=None, key=None, pin=False).exposure


def test_the_public_address_is_taken_as_people_type_it():
    assert exposure(" HTTPS://Notes.Example.test:443/ ").public_url == "https://notes.example.test"
    assert exposure("https://a.test:8443", "kb/").public_url == "https://a.test:8443/kb"
    for url in ("", "a.test", "http://a.test", "https://u@a.test", "https://a.test/?x", "https://a.test/mcp"):
        with refused("INVALID_ARGUMENT", "--public-url"):
            exposure(url)
    with refused("INVALID_ARGUMENT", "--base-path"):
        exposure("https://a.test/kb", "/other")
