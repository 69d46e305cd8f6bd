"""What an embedding or chat endpoint is sent, and what comes of its refusals."""

import json

import pytest

from tests.fake_llm import FakeLlm, Reply, error
from tests.harness import eventually, paths, write_files
from vault_memory.config.places import Places
from vault_memory.config.settings import EmbeddingSettings
from vault_memory.errors import Conflict, Forbidden
from vault_memory.llm.disclosure import may_send

NOTES = {"car.md": "The garage replaced the brake pads.", "bread.md": "Bake the loaf with steam."}
TOPICS = [("garage", "automobile"), ("loaf", "sourdough")]
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3


def embed(request):
    rows = [[float(any(word in text for word in topic)) for topic in TOPICS] + [0.1] for text in request.body["input"]]
    return Reply({"data": [{"index": at, "embedding": row} for at, row in enumerate(rows)]})


@pytest.fixture
def use(monkeypatch):
    def use(**sections):
        lines = [f"{name}.{key} = {json.dumps(one)}" for name, own in sections.items() for key, one in own.items()]
        write_files(Places.of_user().data, {"settings.toml": "\n".join(lines)})

    monkeypatch.delenv("VAULT_MEMORY_MODEL", raising=False)
    return use


def sent(endpoint):
    return json.dumps([request.body for request in endpoint.requests])


@pytest.mark.parametrize(
    ("settings", "allowed"),
    [
        ({}, ["shared", "private", "secret"]),
        ({"url": "http://localhost:11434/v1"}, ["shared", "private"]),
        ({"url": "http://localhost:11434/v1", "send_private": False}, ["shared"]),
        ({"url": "https://models.example/v1"}, ["shared"]),
        ({"url": "https://models.example/v1", "send_private": True}, ["shared", "private"]),
        ({"url": "http://["}, ["shared"]),
    ],
)
def test_what_each_endpoint_may_be_sent(settings, allowed):
    assert [one for one in ("shared", "private", "secret") if may_send(EmbeddingSettings(**settings), one)] == allowed


def test_secret_and_private_text_stays_here_and_is_found_by_keywords(open_vault, use):
    kept = {
        "marked.md": "---\nsensitivity: secret\n---\nThe zebra is in the garage.",
        "typed.md": "\ufeff---\r\nSensitivity: [Secret]\r\n---\r\nThe zebra is in the garage.",
        "broken.md": "---\nsensitivity: secret\nopen: [\n---\nThe zebra is in the garage.",
        "private/diary.md": "The zebra is in the garage.",
    }
    with FakeLlm(embed) as embedding, FakeLlm({"summary": "Short."}) as llm:
        remote = {"model": "tiny", "send_private": False}
        use(embedding={"url": embedding.url, **remote}, llm={"url": llm.url, "rerank": True, **remote})
        vault = open_vault(NOTES | kept | {"deploy.md": f"Deploy with {TOKEN} today."})
        for text in ("The garage opens at nine.", "The garage has two doors."):
            vault.add(text, kind="fact")
        vault.add("The zebra sleeps in the garage.", sensitivity="secret")
        vault.add("A zebra eats hay by the garage.", scope="user")
        vault.session_start(session_id="s")
        vault.session_add("s", "The zebra got out.")
        with pytest.raises(Forbidden, match=r"llm\.send_private"):
            vault.session_clear("s", summarize=True)
        assert "The zebra got out." in vault.text("private/sessions/s.md")
        assert len(vault.settled().recall("garage", limit=9)["memories"]) == 4
        assert vault.recent(summarize=True)["summary"] == "Short."
        for path, head in (("/plan", "---\nsensitivity: secret\n---\n"), ("/private/plan", "")):
            base = vault.write(path, f"{head}Feed the zebra at noon.")["version"]
            vault.write(path, f"{head}Feed the zebra at one.")
            with pytest.raises(Conflict, match="none of it was sent"):
                vault.write(path, f"{head}Feed the zebra at two.", base_version=base, merge_strategy="merge")
        assert {"/marked", "/private/diary"} <= set(paths(vault.settled().search("garage", mode="hybrid")))
        assert vault.status()["index"]["vectors"]["state"] == "ready"
        assert "two doors" in sent(llm)
        assert "Deploy with [REDACTED]" in sent(embedding)
        assert "zebra" not in sent(embedding) + sent(llm)

        use(embedding={"url": embedding.url, "model": "tiny"})
        eventually(lambda: "/private/diary" in paths(vault.search("automobile", mode="semantic")))
        assert "zebra sleeps" not in sent(embedding)
        vault.write("/car", "---\nsensitivity: secret\n---\nThe garage is shut.")
        assert "/car" not in paths(vault.settled().search("automobile", mode="semantic"))


def test_a_refused_passage_costs_only_itself_and_its_note_is_named(open_vault, use):
    def fussy(request):
        texts = str(request.body["input"])
        return error(500 if "again" in texts else 400, "Input too long") if "POISON" in texts else embed(request)

    long = "# One\n\n" + "The garage is wide. " * 40 + "\n\n# Two\n\n" + "POISON again. " * 60
    with FakeLlm(fussy) as endpoint:
        use(embedding={"url": endpoint.url, "model": "tiny"})
        vault = open_vault(NOTES | {"bad.md": "POISON", "long.md": long})
        assert sorted(vault.find("automobile")) == ["/car", "/long"]
        for problems in (vault.status()["problems"], vault.doctor()["findings"]):
            assert [one["path"] for one in problems if "Input too long" in one["message"]] == ["/bad", "/long"]
        vault.write("/bad", "A second loaf.")
        assert sorted(vault.settled().find("sourdough")) == ["/bad", "/bread"]
        vault.close()
        assert [one["path"] for one in open_vault().status()["problems"]] == ["/long"]


def test_an_endpoint_that_refuses_everything_is_blamed_itself(open_vault, use):
    with FakeLlm(embed) as endpoint:
        use(embedding={"url": endpoint.url, "model": "tiny"})
        vault = open_vault(NOTES)
        endpoint.script = [error(400, "No such model")]
        vault.write("/van", "The van is at the garage.")
        eventually(lambda: vault.status()["index"]["vectors"]["state"] == "unavailable")
        assert "/van" not in [one["path"] for one in vault.status()["problems"]]


@pytest.mark.parametrize("wait", [0.05, 3600])
def test_a_busy_endpoint_is_asked_again_when_it_says_and_search_goes_on(open_vault, use, wait):
    turned_away = []

    def limited(request):
        if "van" in str(request.body["input"]) and not turned_away:
            turned_away.append(request)
            return error(429, headers={"Retry-After": wait})
        return embed(request)

    with FakeLlm(limited) as endpoint:
        use(embedding={"url": endpoint.url, "model": "tiny"})
        vault = open_vault(NOTES)
        vault.write("/van", "The van is at the garage.")
        found = ["/car", "/van"] if wait < 1 else ["/car"]
        eventually(lambda: sorted(paths(vault.search("automobile", mode="semantic"))) == found and turned_away)
        assert sent(endpoint).count("The van") == len(found)
        assert vault.status()["index"]["vectors"]["state"] != "unavailable"
