import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fake_llm import FakeLlm
from tests.harness import eventually, paths, refused, save_whole
from tests.memory.recalled import recalled
from vault_memory.memory.sessions.items import Item
from vault_memory.memory.sessions.note import SessionNote, new_note
from vault_memory.memory.tokens import count_tokens


def contents(vault, session="s", **options):
    return [item["content"] for item in vault.session_get(session, **options)["items"]]


def test_a_session_resumes_and_stays_out_of_history_and_search(open_vault):
    vault = open_vault()
    started = vault.session_start(user_id="ann")
    session = started["sessionId"]
    assert vault.session_add(session, "The kiln is hot.")["tokens"] == count_tokens("The kiln is hot.")
    vault.close()
    vault = open_vault()
    assert (started["created"], vault.session_start(session_id=session)["created"]) == (True, False)
    assert contents(vault, session) == ["The kiln is hot."]
    assert vault.find("kiln") == []
    assert vault.find("kiln", include_archived=True) == [f"/private/sessions/{session}"]
    assert vault.vault.history.head(f"private/sessions/{session}.md") is None


def test_the_least_relevant_then_the_oldest_go_and_the_pinned_stay(open_vault):
    vault = open_vault()
    vault.session_start(session_id="s", max_tokens=3 * count_tokens("1"))
    ids = [
        vault.session_add("s", str(n), pinned=n == 1, relevance=r)["itemId"] for n, r in ((1, 0), (2, 0.5), (3, 0.2))
    ]
    assert [vault.session_add("s", text)["evicted"] for text in "45"] == [[ids[2]], [ids[1]]]
    assert "not kept" in vault.session_add("s", "6", relevance=0.1)["warnings"][0]
    with refused("TOO_LARGE", "maxTokens"):
        vault.session_add("s", "123456")
    assert contents(vault) == ["1", "4", "5"]
    part = vault.session_get("s", token_budget=2 * count_tokens("1"))
    assert ([item["content"] for item in part["items"]], part["truncated"]) == (["1", "5"], True)


def test_parallel_items_all_land(open_vault):
    vault = open_vault()
    vault.session_start(session_id="s")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: vault.session_add("s", f"item {n}"), range(18)))
    assert sorted(contents(vault)) == sorted(f"item {n}" for n in range(18))


def test_clearing_keeps_what_matters_as_private_memories(open_vault):
    vault = open_vault()
    vault.session_start(session_id="s")
    vault.session_add("s", "pinned point", pinned=True)
    vault.session_add("s", "important point", relevance=0.9)
    vault.session_add("s", "passing point")
    vault.session_add("s", "recalled point", pinned=True, content_type="retrieved_memory")
    vault.add("session point", scope="session", session_id="s")
    assert (recalled(vault, "point", session_id="s"), recalled(vault, "point", session_id="t")) == (
        ["session point"],
        [],
    )
    cleared = vault.session_clear("s")
    assert (cleared["cleared"], len(cleared["memories"]), contents(vault)) == (4, 2, [])
    assert sorted(recalled(vault, "point", scope="user", role="checkpoint")) == ["important point", "pinned point"]
    assert vault.recall("point")["total"] == 2
    vault.session_add("s", "another point", pinned=True)
    assert vault.session_clear("s", checkpoint=False)["memories"] == []


def test_clearing_can_save_a_summary(open_vault, monkeypatch):
    with FakeLlm({"summary": "The kiln was mended."}) as llm:
        monkeypatch.setenv("VAULT_MEMORY_LLM_URL", llm.url)
        monkeypatch.setenv("VAULT_MEMORY_LLM_MODEL", "fake")
        vault = open_vault()
        vault.session_start(session_id="s")
        vault.session_add("s", "Mended the kiln.")
        vault.session_clear("s", summarize=True)
    assert recalled(vault, "kiln", kind="summary") == ["The kiln was mended."]


def test_an_idle_session_goes_to_the_trash_with_its_memories(open_vault):
    vault = open_vault()
    for session in ("idle", "used"):
        vault.session_start(session_id=session)
        vault.add(f"{session} point", scope="session", session_id=session)
    os.utime(vault.root / "private/sessions/idle.md", (1e9, 1e9))
    eventually(lambda: recalled(vault, "point") == ["used point"])
    with refused("NOT_FOUND", "expired"):
        vault.session_get("idle")
    assert len(paths(vault.list(trash=True, recursive=True))) == 2


def test_what_a_person_types_into_a_session_is_kept(open_vault):
    vault = open_vault()
    vault.session_start(session_id="s")
    vault.session_add("s", "one\n```\ntwo")
    file = vault.root / "private/sessions/s.md"
    save_whole(file, "\ufeff" + (file.read_text() + "\nMind the vents").replace("\n", "\r\n"))
    vault.session_add("s", "three\nfour")
    assert contents(vault) == ["one\n```\ntwo", "Mind the vents", "three\nfour"]
    vault.session_clear("s")
    assert contents(vault) == ["Mind the vents"]


def test_a_note_of_that_name_is_no_session_and_a_token_has_its_own(open_vault):
    vault = open_vault({"private/sessions/s.md": "Therapy"})
    with refused("CONFLICT", "no session"):
        vault.session_start(session_id="s")
    vault.caller = replace(vault.caller, agent="bot", token="bot")
    vault.session_start(session_id="s")
    vault.session_add("s", "The kiln is hot.")
    assert (vault.root / "private/agents/bot/sessions/s.md").exists()
    assert (vault.text("private/sessions/s.md"), vault.find("kiln")) == ("Therapy", [])


@pytest.mark.parametrize("session", ["007", "1.10", "true", "2031-05-04", "a.md"])
def test_an_id_may_look_like_something_else(open_vault, session):
    vault = open_vault()
    vault.session_start(session_id=session)
    vault.session_add(session, "text")
    assert contents(vault, session) == ["text"]


PIECES = ["a", "\n", " ", "```", "````", "---", "## Message (pinned)\n\n```text\n", "\u2028", "\x0c"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), max_size=4))
def test_any_items_read_back_as_they_were(texts):
    note = new_note("s", 0)
    for number, text in enumerate(texts):
        note = SessionNote(note).changed(adding=Item(str(number), text))
    assert [item.content for item in SessionNote(note).items] == texts


def test_an_important_memory_of_the_session_outlasts_its_clearing(open_vault):
    vault = open_vault()
    session = vault.session_start()["sessionId"]
    for text, importance in (("The cause is the cache.", 0.9), ("Lunch is at one.", 0.5)):
        vault.add(text, scope="session", session_id=session, importance=importance, tags=["bug"])
    assert "went to the trash with it: 1" in vault.session_clear(session)["warnings"][0]
    (kept,) = vault.recall("*")["memories"]
    assert (kept["text"], kept["scope"], kept["tags"]) == ("The cause is the cache.", "user", ["bug"])
