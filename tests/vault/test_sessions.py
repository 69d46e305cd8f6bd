"""Only a working-memory session in its own place goes without history."""

import pytest

from tests.harness import refused

SESSION = "---\nworking_memory: 1\nsession: s1\n---\nKiln\n"


def test_a_session_has_no_versions_but_refuses_a_stale_write(open_vault):
    vault = open_vault({"private/sessions/s1.md": SESSION})
    read = vault.read("/private/sessions/s1")
    vault.write(read["path"], "Glaze\n", base_version=read["version"])
    with refused("CONFLICT"):
        vault.write(read["path"], "Clay\n", base_version=read["version"])
    assert vault.read(read["path"])["content"] == "Glaze\n"
    assert vault.vault.history.head("private/sessions/s1.md") is None


@pytest.mark.parametrize(
    ("file", "text"),
    [("sessions/s1.md", SESSION), ("private/sessions/s1 copy.md", SESSION), ("private/sessions/s1.md", "Kiln\n")],
)
def test_a_note_that_only_resembles_one_keeps_its_history(open_vault, file, text):
    vault = open_vault({file: text})
    vault.write(file, "Glaze\n")
    assert vault.read(f"/{file}", version=1)["content"] == "Kiln\n"


def test_a_session_that_is_moved_out_is_a_note_by_the_mover(open_vault):
    vault = open_vault({"private/sessions/s1.md": SESSION, "Other.md": ""})
    vault.move("/private/sessions/s1", "/Kept")
    vault.write("/Other", "Glaze\n")
    (version,) = vault.history("/Kept")["versions"]
    assert version["source"] == vault.history("/Other")["versions"][0]["source"] != "external"
