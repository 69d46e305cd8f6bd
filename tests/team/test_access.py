"""What a token sees, where notes cross the edge of it."""

import io
import random
import sqlite3
import unicodedata

import pytest

from tests.harness import eventually, paths, refused
from tests.web.visitor import Visitor, links_in
from vault_memory.model.access import Access


def test_the_rule_is_the_same_in_python_and_in_sql():
    names = ["team", "teams", "Team", "private", "PRIVATE", "agents", "bot", "bot2", "o'b%_", "é", "e\u0301", "a.md"]
    chance, database = random.Random(5), sqlite3.connect(":memory:")
    for _ in range(3000):
        folders = chance.choice([None, (), ("team",), ("o'b%_", "é"), ("team/é",)])
        sight = Access(folders, "private/agents/bot")
        path = "/".join(chance.choice([[], ["private", "agents"]]) + chance.choices(names, k=chance.randint(1, 3)))
        (seen,) = database.execute(f"SELECT {sight.condition('?1')}", [path]).fetchone()
        assert bool(seen) == sight.sees(path), (sight, path)


def test_a_folder_is_a_whole_segment_in_either_unicode_form(open_vault):
    decomposed = unicodedata.normalize("NFD", "café")
    vault = open_vault({f"{decomposed}/a.md": "x", "cafés/b.md": "x", "team/c.md": "x", "team/sub/d.md": "x"})
    bot = vault.as_token("bot", folder=["café", "/team/sub/"])
    assert bot.everything() == [f"/{decomposed}/a", "/team/sub/d"]
    assert bot.list(folder="/team")["folders"] == ["/team/sub"]
    assert (bot.read("/café/a")["content"], bot.read("d")["path"]) == ("x", "/team/sub/d")
    with refused("FORBIDDEN", "It may use /café, /team/sub, and /private/agents/bot"):
        bot.write("/team/c", "y")


@pytest.mark.parametrize(
    ("options", "code", "cause"),
    [
        ({"name": "a", "folder": ["/"]}, "INVALID_ARGUMENT", "below the root"),
        ({"name": "a", "folder": []}, "INVALID_ARGUMENT", "below the root"),
        ({"name": "a", "folder": ["../x"]}, "INVALID_PATH", ".."),
        ({"name": "a", "folder": ["Private/memory"]}, "INVALID_ARGUMENT", "own folder"),
        ({"name": "a", "folder": ["team"], "role": "admin"}, "INVALID_ARGUMENT", "admin"),
        ({"name": "bot."}, "INVALID_ARGUMENT", "folder's name"),
        ({"name": "external"}, "INVALID_ARGUMENT", "other programs"),
        ({"name": "Bot"}, "CONFLICT", "only by case"),
        ({"name": "bot"}, "CONFLICT", "exists"),
    ],
)
def test_a_token_that_would_see_more_than_it_says_is_refused(served, options, code, cause):
    if "bot" not in [token["name"] for token in served.client.token_list()["tokens"]]:
        served.client.token_create("bot")
    with refused(code, cause):
        served.client.token_create(**options)


def test_two_tokens_of_one_agent_share_its_private_folder_and_no_admin_token_sees_it(open_vault):
    vault = open_vault()
    first, second, boss = (
        vault.as_token("bot"),
        vault.as_token("spare", agent="bot"),
        vault.as_token("boss", role="admin"),
    )
    path = first.add("I like stoneware.", scope="user")["path"]
    assert path.startswith("/private/agents/bot/")
    assert second.find("stoneware") == vault.find("stoneware") == [path]
    assert boss.find("stoneware") == []
    for target in ("/private", "/private/agents", "/private/agents/bot"):
        with refused("FORBIDDEN"):
            boss.move(f"{target}/", "/loot")


def test_what_a_note_said_before_it_came_into_sight_stays_hidden(open_vault):
    vault = open_vault({"hr/offer.md": "Pay 90k"})
    bot = vault.as_token("bot", folder=["team"])
    vault.write("/hr/offer", "Pay is agreed")
    vault.move("/hr/offer", "/team/offer")
    history = bot.history("/team/offer", diff_to=2)
    assert [(one["version"], one["action"]) for one in history["versions"]] == [(2, "created")]
    assert "90k" not in str(history)
    assert "/hr" not in str([history, bot.journal_list(), bot.changes()])
    assert bot.read("/team/offer", version=2)["content"] == "Pay is agreed"
    with refused("NOT_FOUND"):
        bot.read("/team/offer", version=1)
    with refused("FORBIDDEN", "versions that this token cannot see"):
        bot.delete("/team/offer", permanent=True)
    assert vault.read("/team/offer", version=1)["content"] == "Pay 90k"

    vault.move("/team/offer", "/hr/done")
    assert [(entry["action"], entry["path"]) for entry in bot.journal_list()["entries"]][-1] == (
        "deleted",
        "/team/offer",
    )
    for attempt in (bot.history, bot.source, bot.restore):
        with refused("NOT_FOUND") as caught:
            attempt("/team/offer")
        assert "hr" not in str(caught.value.to_wire())


def test_a_move_mends_hidden_links_without_naming_them_or_spelling_out_a_hidden_path(open_vault):
    files = {"hr/wages.md": "See [[plan]]", "team/plan.md": "[[wages]]", "team/other.md": "[[wages]] [[plan]]"}
    vault = open_vault(files)
    bot = vault.as_token("bot", folder=["team"])
    assert bot.move("/team/plan", "/team/wages")["updatedLinks"] == ["/team/other"]
    assert vault.links("/hr/wages")["outgoing"] == [{"path": "/team/wages", "line": 1}]
    assert "hr" not in vault.text("team/other.md") + vault.text("team/wages.md")


def test_what_an_editor_threw_away_is_seen_by_where_it_came_from(open_vault):
    vault = open_vault({"private/diary.md": "secret", "private/photo.png": "x", "plan.md": "open", ".trash/.keep": ""})
    for name in ("private/diary.md", "private/photo.png", "plan.md"):
        (vault.root / name).rename(vault.root / ".trash" / name.rpartition("/")[2])
    eventually(lambda: not vault.everything())
    assert len(vault.list(trash=True)["documents"]) == 3
    bot = vault.as_token("bot")
    assert paths(bot.list(trash=True)) == ["/plan"]
    for name in ("/diary", "/photo.png"):
        with refused("NOT_FOUND"):
            bot.restore(name)


def test_meaning_finds_nothing_that_is_hidden(open_vault, embedder):
    files = {"hr/pay.md": "Salaries rise in March.", "team/pay.md": "Wages are paid monthly.", "team/cat.md": "A cat."}
    bot = open_vault(files).as_token("bot", folder=["team"])
    assert bot.find("how much do people earn in salaries", mode="semantic") == ["/team/pay"]
    assert bot.links("/team/pay")["related"] == []


def test_no_page_shows_what_is_hidden(open_vault):
    hidden = "---\ntags: [zircon]\n---\nzircon [[plan]]"
    files = {"hr/wages.md": hidden, "private/diary.md": hidden, "hr/chart.png": "zircon"}
    vault = open_vault(files | {"team/plan.md": "![[wages]] ![[diary]] ![[chart.png]] [[wages]] #kiln"})
    visitor = Visitor(vault.vault).signed_in(vault.token_create("bot", folder=["team"])["token"])
    waiting, seen = ["/", "/tree", "/search?q=zircom+plan", "/suggest/notes", "/problems", "/changes"], set()
    while waiting:
        if (address := waiting.pop()) not in seen and not address.startswith(("/static", "/signin", "/connect?")):
            seen.add(address)
            html = visitor.client.get(address, follow_redirects=True).text
            assert not any(word in html for word in ("zircon", "hr/", "private/diary")), address
            waiting += links_in(html) if len(seen) < 150 else []
    assert {"/notes/team/plan", "/neighbours/team/plan", "/activity", "/agents", "/skills"} <= seen
    assert "/team/a.png" in visitor.post("/attach", file=(io.BytesIO(b"new"), "a.png"), source="/team/plan")
    for address in ("/notes/hr/wages", "/files/hr/chart.png", "/edit/private/diary", "/history/hr/wages"):
        assert visitor.client.get(address).status_code in (403, 404)


def test_a_token_cannot_retire_or_vote_on_what_it_does_not_see(open_vault):
    vault = open_vault()
    bot, other = vault.as_token("bot", folder=["team"]), vault.as_token("other")
    shared, own = vault.add("The kiln fires on Fridays."), other.add("I like the kiln.", scope="user")
    for name, target in (("supersedes", shared["id"]), ("invalidates", f"[[{own['path'][1:]}]]"), ("id", own["id"])):
        answers = []
        for guess in (target, wrong := target[:-5] + "WRG" + target[-2:]):
            with refused("FORBIDDEN", "reach") as caught:
                bot.write("/team/a", "x", metadata={name: [guess]})
            answers.append(caught.value.message.replace(target.strip("[]"), wrong.strip("[]")))
        assert answers[0] == answers[1]

    other.update(shared["id"], text="The kiln fires on Mondays.", scope="user")
    assert "Fridays" not in str(other.recall("kiln fires"))
    assert "Fridays" in str(vault.recall("kiln fires"))
    for voter in (other, vault.as_token("third")):
        votes = voter.feedback([shared["id"]], True, session_id="main")
    assert votes["utilities"][0]["helpful"] == 2


def test_a_move_leaves_the_registry_and_links_that_mean_a_hidden_note(open_vault):
    files = {"plan.md": "Hidden.", "team/sub/plan.md": "x", "team/x/ref.md": "[[plan]]", "team/Ola.md": "x"}
    vault = open_vault(files | {"hr/list.md": "[[Ola]]"})
    vault.agent_upsert("helper", owner="[[Ola]]")
    bot, agent = vault.as_token("bot", folder=["team", "agents"]), vault.text("agents/helper.md")
    linked = bot.kg_query("SELECT ?p WHERE { <note:/team/x/ref> mem:linksTo/mem:path ?p }")["rows"]
    assert linked == [{"p": "/team/sub/plan"}]
    bot.move("/team/sub/plan", "/team/sub/schedule")
    assert "Only an admin" in bot.move("/team/Ola", "/private/agents/bot/Secret")["warnings"][0]
    assert [vault.text(name) for name in ("team/x/ref.md", "hr/list.md", "agents/helper.md")] == [
        "[[plan]]",
        "[[Ola]]",
        agent,
    ]


@pytest.mark.parametrize("is_committed", [False, True])
def test_hidden_words_make_no_difference_to_a_prefix(open_vault, is_committed):
    many = " ".join(f"part{number}" for number in range(1001))
    vault = open_vault({"other/a.md": f"{many} running", "team/b.md": "partridges run"})
    if is_committed:
        vault.vault.keyword.commit()
    bot = vault.as_token("bot", folder=["team"])
    assert "too many words" in vault.search("part*")["warnings"][0]
    assert (paths(found := bot.search("part*")), found.get("warnings")) == (["/team/b"], None)
    assert (len(paths(vault.search("runn*"))), paths(bot.search("runn*"))) == (2, [])
