from datetime import UTC, datetime, timedelta

import pytest
from cryptography.hazmat.primitives import serialization

from tests.harness import refused
from tests.skips import has_mode
from vault_memory.server.certificates import load_certificate, self_signed

NOW = datetime.now(UTC)


def test_it_is_kept_until_the_names_change_or_it_runs_out(tmp_path):
    def is_new(hosts, days=0):
        return self_signed(tmp_path, hosts, NOW + timedelta(days))[1]

    with refused("INVALID_ARGUMENT", "expired"):
        is_new(["a.test"], -900)
    assert has_mode(tmp_path / "key.pem", 0o600)
    assert is_new(["a.test"])
    assert not is_new(["A.test", "a.test"], 700)
    assert is_new(["a.test", "::1"])
    (tmp_path / "key.pem").write_text("damaged")
    assert is_new(["a.test", "::1"])
    assert is_new(["a.test", "::1"], 790)


@pytest.mark.parametrize(
    ("certificate", "key", "expected"),
    [
        ("absent", "a/key.pem", "Cannot read the certificate"),
        ("a/key.pem", "a/key.pem", "no certificate"),
        ("a/certificate.pem", "absent", "Cannot read the key"),
        ("a/certificate.pem", "a/certificate.pem", "no usable private key"),
        ("a/certificate.pem", "old/key.pem", "mismatch"),
        ("a/certificate.pem", "locked.pem", "passphrase"),
        ("old/certificate.pem", "old/key.pem", "expired"),
    ],
)
def test_a_bad_file_is_named(tmp_path, certificate, key, expected):
    for name in ("a", "old"):
        (tmp_path / name).mkdir()
    self_signed(tmp_path / "a", ["a.test"], NOW)
    with refused("INVALID_ARGUMENT", "expired"):
        self_signed(tmp_path / "old", ["a.test"], NOW - timedelta(900))
    private = serialization.load_pem_private_key((tmp_path / "a/key.pem").read_bytes(), None)
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.BestAvailableEncryption(b"x"))
    (tmp_path / "locked.pem").write_bytes(private.private_bytes(*form))
    with refused("INVALID_ARGUMENT", expected):
        load_certificate(tmp_path / certificate, tmp_path / key)
