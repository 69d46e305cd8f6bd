"""What surrounds a write: the warning about credentials, and an LLM's help with a conflict."""

import pytest

from tests.fake_llm import FakeLlm, error
from tests.harness import refused, write_files

KEY = "AKIA" + "Q7X2M4RTB5KD9WZP"
PLAN = "# Plan\r\n\r\nUse port 8080.\r\n"


def test_a_new_credential_is_saved_with_one_warning(open_vault):
    vault = open_vault({"Cloud.md": "a\nb\n"})
    (warning,) = vault.write("/Cloud", f"key: {KEY}\n", merge_strategy="append")["warnings"]
    assert "line 3" in warning and KEY not in warning
    assert vault.text("Cloud.md") == f"a\nb\nkey: {KEY}\n"
    assert "warnings" not in vault.write("/Cloud", "c\n", merge_strategy="append")


@pytest.fixture
def collide(open_vault, home):
    """Someone changes the port, and an agent that read the note before changes it too."""

    def write(llm, text=PLAN):
        write_files(home, {"data/settings.toml": f'[llm]\nurl = "{llm.url}"\nmodel = "fake"\n'})
        vault = open_vault({"Plan.md": text})
        write_files(vault.root, {"Plan.md": text.replace("8080", "8081")})
        return vault.write("/Plan", text.replace("8080", "8082"), merge_strategy="merge", base_version=1)

    return write


def test_an_llm_settles_a_conflict_and_the_writer_is_told(collide, root):
    with FakeLlm({"text": "Use port 8081.\nUse port 8082."}) as llm:
        assert "the LLM settled it" in collide(llm)["warnings"][0]
    assert (root / "Plan.md").read_bytes() == b"# Plan\r\n\r\nUse port 8081.\r\nUse port 8082.\r\n"


@pytest.mark.parametrize("reply", [{"text": "Use port 9000."}, "no JSON", error(401)])
def test_a_bad_answer_leaves_the_conflict(collide, root, reply):
    with FakeLlm(reply) as llm, refused("CONFLICT", "The LLM did not settle it"):
        collide(llm)
    assert (root / "Plan.md").read_bytes() == PLAN.replace("8080", "8081").encode()


def test_nothing_of_a_note_with_a_credential_is_sent(collide):
    with FakeLlm({"text": ""}) as llm, refused("CONFLICT", "credential"):
        collide(llm, f"{PLAN}\r\n{KEY}\r\n")
    assert llm.requests == []
