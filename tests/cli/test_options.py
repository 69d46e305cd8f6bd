"""Options that are refused before anything is started, stopped or sent."""

import pytest

from tests.harness import refused
from vault_memory.cli import cli

URL = "http://127.0.0.1:1"


@pytest.mark.parametrize(
    ("arguments", "environment", "expected"),
    [
        (f"status --url {URL} --vault .", {}, "Give one of them"),
        ("status --token mem_x", {}, "--url"),
        ("status --url 127.0.0.1:1", {}, "address alone"),
        (f"status --url {URL}/signin?code=x", {}, "address alone"),
        (f"serve --url {URL}", {}, "only on a vault's folder"),
        (f"mcp-install --url {URL} --vault .", {}, "Give one of them"),
        (f"episode import --url {URL}", {}, "only on a vault's folder"),
        ("episode import", {"VAULT_MEMORY_URL": URL}, "is set"),
        ("stop", {"VAULT_MEMORY_URL": URL}, "is set"),
        ("serve --allow-host https://notes.test", {}, "--allow-host: "),
        ("serve --allow-host notes.test:443", {}, "--allow-host: "),
        ("serve --trust-proxy *", {}, "--trust-proxy: "),
        ("serve --key key.pem", {}, "--cert"),
        ("serve --cert absent.pem", {}, "absent.pem"),
        ("serve", {"VAULT_MEMORY_PIN": "1234"}, "at least 8"),
    ],
)
def test_the_fault_is_named(home, monkeypatch, arguments, environment, expected):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    with refused("INVALID_ARGUMENT", expected):
        cli.main(arguments.split(), standalone_mode=False, windows_expand_args=False)
    assert not home.exists()
