import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.fake_llm import FakeLlm, error
from tests.harness import files_in, git, refused
from tests.memory.recalled import by_hand, properties, recalled
from tests.notes.test_secrets import SHAPED, WEAK, noise


def test_text_is_enough_and_makes_a_readable_note(open_vault):
    vault = open_vault()
    added = vault.add("Never drop the `users` table by hand; see db/schema.sql.")
    assert re.fullmatch(r"mem:constraint-[0-9A-HJKMNP-TV-Z]{26}", added["id"])
    assert added["path"] == f"/memory/constraint/never-drop-the-users-table-by-hand-see-db-schema-{added['id'][-8:]}"
    assert (added["action"], added["category"], added["subtype"]) == ("created", "preference", "boundaries")
    assert "table:users" in added["entities"]
    stated = properties(vault, added)
    assert (stated["type"], stated["severity"], stated["refs"]) == ("memory", "must", ["db/schema.sql"])
    assert (stated["scope"], stated["agent"]) == ("repo", "tester")
    assert vault.read(added["path"])["content"] == "Never drop the `users` table by hand; see db/schema.sql.\n"
    assert vault.status()["memories"] == {"constraint": 1}


def test_what_the_caller_gives_wins_in_metadata_too(open_vault):
    vault = open_vault({"Plan.md": ""})
    metadata = {"validTo": "2999-01-01", "topic": "api", "Owner": "ops", "supports": "/Plan", "agent": "other"}
    added = vault.add("Never do it.", kind="Plan", subtype="domain", importance=0, entities=[], metadata=metadata)
    stated = properties(vault, added)
    assert (added["kind"], added["category"], added["entities"], stated["importance"]) == ("plan", "semantic", [], 0)
    assert [stated[name] for name in ("valid_to", "topic", "Owner", "agent")] == ["2999-01-01", "api", "ops", "tester"]
    assert stated["supports"] == ["[[Plan]]"]
    assert "ignored" in added["warnings"][0]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({"kind": "../x"}, "no kind"),
        ({"subtype": "workflow", "category": "semantic"}, "no subtype"),
        ({"importance": 1.5}, "importance"),
        ({"confidence": float("nan")}, "confidence"),
        ({"metadata": {"scope": "everyone"}}, "scope"),
        ({"metadata": {"valid_to": "soon"}}, "validTo"),
        ({"valid_from": "2031-02-01", "valid_to": "2031-01-01"}, "never hold"),
        ({"relations": [{"kind": "likes", "target": "/a"}]}, "related_to"),
        ({"scope": "session"}, "sessionId"),
        ({"session_id": "../x"}, "sessionId"),
        ({"tags": ["c++"]}, "concepts"),
    ],
)
def test_a_faulty_memory_is_refused_by_name(open_vault, arguments, cause):
    vault = open_vault()
    with refused("INVALID_ARGUMENT", cause):
        vault.add(**{"text": "A fact."} | arguments)
    assert files_in(vault.root) == {}


def test_a_relation_to_nothing_is_refused(open_vault):
    with refused("NOT_FOUND", "target of supports"):
        open_vault().add("A fact.", relations=[{"kind": "supports", "target": "mem:fact-0"}])


@pytest.mark.parametrize(
    "text",
    [
        "---\na: 1\n---\nbody",
        "    code()\nafter",
        "🎉",
        "CON",
        "每次发布之前都要运行迁移。" * 30,
        "a\n\n# b #c [[d]]",
        "x" * 999,
    ],
)
def test_any_text_comes_back_as_it_was(open_vault, text):
    vault = open_vault()
    added = vault.add(text)
    assert recalled(vault, "*") == [text]
    assert vault.add(text.replace("\n", "\r\n"))["id"] == added["id"]
    assert vault.problems() == {}


def test_the_same_text_is_stored_once_even_by_many_at_a_time(open_vault):
    vault = open_vault()
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(vault.add, ["The build takes  nine minutes."] * 6))
    assert sorted(result["action"] for result in results) == ["created"] + ["duplicate"] * 5
    again = vault.add(" The build takes nine minutes.\n", tags=["ci"])
    assert (again["id"], len(files_in(vault.root))) == (results[0]["id"], 1)
    assert "keeps its own tags" in again["warnings"][0]


def test_the_same_words_are_new_for_another_audience_time_or_case(open_vault):
    vault = open_vault({"typed.md": by_hand("Pass -r to copy.")})
    assert vault.add("Pass -r to copy.")["id"] == "/typed"
    others = [
        {"scope": "user"},
        {"event_time": "2020-01-01"},
        {"event_time": "2020-01-02"},
        {"text": "Pass -R to copy."},
    ]
    for action in ("created", "duplicate"):
        assert [vault.add(**{"text": "Pass -r to copy."} | other)["action"] for other in others] == [action] * 4


PORT = "The staging server of the billing team in the north region listens for its health checks on port {}."


def test_a_near_text_is_reported_and_both_stay(open_vault):
    vault = open_vault()
    first, second = vault.add(PORT.format(8080)), vault.add(PORT.format(8081))
    assert (second["action"], [one["id"] for one in second["similar"]]) == ("created", [first["id"]])
    assert len(recalled(vault, "port")) == 2
    assert "similar" not in vault.add("Invoices go out on Mondays.")


def test_with_a_threshold_a_near_text_supersedes(open_vault):
    vault = open_vault({".vault-memory/config.toml": "[memory]\nsupersede_above = 0.85\n[folders]\nmemory = 'AI/m'"})
    assert vault.add(PORT.format(8080))["path"].startswith("/AI/m/fact/")
    assert vault.add(PORT.format(8081))["action"] == "superseded"
    assert recalled(vault, "port") == [PORT.format(8081)]


def test_scopes_have_their_places(open_vault):
    vault = open_vault()
    places = {"repo": "/memory/", "user": "/private/memory/", "agent": "/private/agents/tester/memory/"}
    for scope, place in places.items():
        assert vault.add(f"A fact for {scope}.", scope=scope)["path"].startswith(place)
    assert vault.add("A hidden fact.", sensitivity="secret")["path"].startswith("/private/memory/")
    assert len(recalled(vault, "fact", limit=9)) == 4
    vault.caller = replace(vault.caller, agent="a/../b")
    assert "A fact for agent." not in recalled(vault, "fact", limit=9)
    assert recalled(vault, "fact", scope="agent") == ["A fact for agent."]
    assert vault.add("Mine.", scope="agent")["path"].startswith("/private/agents/a .. b/memory/")
    vault.caller = replace(vault.caller, agent="bot", token="bot", local=False)
    assert vault.add("Its own.", scope="user")["path"].startswith("/private/agents/bot/memory/")
    assert recalled(vault, "fact", scope="agent") == []


def test_the_branch_is_the_callers_and_raises_its_memories(open_vault, tmp_path):
    git(tmp_path, "init", "--initial-branch=main", "code")
    git(tmp_path / "code", "commit", "--allow-empty", "-m", "Start")
    git(tmp_path / "code", "worktree", "add", "-b", "fix/Login", tmp_path / "tree")
    (tmp_path / "tree/src").mkdir()
    vault = open_vault()
    for folder, text in (("code", "The cache is cold."), ("tree/src", "The cache is warm.")):
        vault.caller = replace(vault.caller, directory=str(tmp_path / folder))
        added = vault.add(text)
    assert properties(vault, added)["branch"] == "fix/Login"
    assert recalled(vault, "cache") == ["The cache is warm.", "The cache is cold."]
    vault.caller = replace(vault.caller, directory=str(tmp_path / "code"))
    assert recalled(vault, "cache") == ["The cache is cold.", "The cache is warm."]


def test_no_planted_credential_reaches_any_folder(open_vault, home, tmp_path, embedder):
    bearer = noise(40, seed=9)
    planted = {secret: secret for _, secret in SHAPED} | {
        f"api_key={noise(24, seed=7)}": noise(24, seed=7),
        f"password={WEAK}": WEAK,
        f"postgres://ann:{noise(14, seed=8)}@db.example/shop": noise(14, seed=8),
        f"Authorization: Bearer {bearer}": bearer,
    }
    vault = open_vault()
    session = vault.session_start()["sessionId"]
    for number, text in enumerate(planted):
        lists = {name: [text] for name in ("concepts", "entities", "refs", "alternatives")}
        added = vault.add(
            f"{text}\n\nNumber {number}", rationale=text, topic=text, metadata={"n": [{text: text}]}, **lists
        )
        assert "[REDACTED]" in added["warnings"][0]
        vault.update(added["id"], text=f"Now {number} is\n\n{text}")
        vault.session_start(session_id=session, user_id=text[:200])
        assert "[REDACTED]" in vault.session_add(session, text, pinned=True)["warnings"][0]
        (tmp_path / "in.md").write_text(f"# Import {number}\n\n{text}\n")
        vault.import_memories(str(tmp_path / "in.md"))
        vault.recall(text.replace('"', ""))
    vault.session_clear(session)
    plain = "Ask about the password policy: the API key rotates monthly, and a bearer token lasts an hour."
    assert "warnings" not in vault.add(plain)
    assert recalled(vault, '"password policy"') == [plain]
    vault.settled().close()
    files = [file for folder in (vault.root, home) for file in folder.rglob("*") if file.is_file()]
    stored = b"".join(file.read_bytes() + bytes(file) for file in files).lower()
    pieces = {piece for secret in planted.values() for piece in re.findall(r"[A-Za-z0-9]{12,}", secret)} | {WEAK}
    assert [piece for piece in pieces if piece[:12].lower().encode() in stored] == []
    assert b"password policy" in stored


def test_an_llm_classes_it_or_the_result_says_that_it_did_not(open_vault, monkeypatch):
    answer = {"kind": "lesson", "subtype": "pattern", "entities": ["service:mailer"], "importance": 0.9}
    with FakeLlm(answer, error(400)) as llm:
        monkeypatch.setenv("VAULT_MEMORY_LLM_URL", llm.url)
        monkeypatch.setenv("VAULT_MEMORY_LLM_MODEL", "fake")
        vault = open_vault()
        added = vault.add(f"The mailer is slow with password={WEAK}")
        assert (added["kind"], added["category"], added["subtype"]) == ("lesson", "procedural", "pattern")
        assert ("service:mailer" in added["entities"], properties(vault, added)["importance"]) == (True, 0.9)
        fallen = vault.add("Never deploy on Fridays.")
        assert (fallen["kind"], "without the LLM" in fallen["warnings"][0]) == ("constraint", True)
        vault.add("The merger is in May.", sensitivity="secret")
    assert not [request for request in llm.requests if re.search(f"{WEAK}|merger", str(request.body))]


def test_a_property_may_be_given_by_its_name_in_the_note(open_vault):
    vault = open_vault({"Plan.md": ""})
    added = vault.call("memory_add", text="A freeze.", valid_to="2999-01-01", branch="main", supports=["/Plan"])
    stated = properties(vault, added)
    assert (stated["valid_to"], stated["branch"], stated["supports"]) == ("2999-01-01", "main", ["[[Plan]]"])
