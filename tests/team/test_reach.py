"""A token acts on nothing that it cannot see, passes for nobody else, and keeps its folder."""

import copy
import json
import re

import pytest

from tests.harness import refused
from tests.memory.recalled import by_hand, recalled
from tests.memory.test_holding import seen
from tests.web.visitor import Visitor


@pytest.mark.parametrize("name", ["supersedes", "Invalidates", "version_of"])
def test_a_hidden_name_and_no_name_get_the_same_answer(open_vault, name):
    vault = open_vault({"hr/wages.md": by_hand("Wages rise."), "team/plan.md": ""})
    bot, answers = vault.as_token("bot", folder=["team"]), set()
    for target in ("wages", "bonus"):
        with refused("FORBIDDEN") as caught:
            bot.write("/team/a", "x", type="memory", metadata={name: f"[[{target}]]"})
        answers.add(json.dumps(caught.value.to_wire()).replace(target, "NAME"))
    assert (len(answers), recalled(vault, "wages")) == (1, ["Wages rise."])


def test_a_name_that_a_hidden_memory_has_too_means_the_one_in_sight_for_good(open_vault):
    vault = open_vault({"rule.md": by_hand("The hidden rule."), "team/old/rule.md": by_hand("The old rule.")})
    bot = vault.as_token("bot", folder=["team"])
    bot.write("/team/new", "The new rule.", type="memory", metadata={"supersedes": "[[rule]]"})
    assert sorted(recalled(vault, "rule")) == ["The hidden rule.", "The new rule."]
    bot.delete("/team/old/rule")
    bot.edit("/team/new", old_text="new", new_text="newer")
    assert sorted(recalled(vault, "rule")) == ["The hidden rule.", "The newer rule."]


def test_a_rename_changes_no_word_that_a_hidden_note_shows(open_vault):
    links = "[[plan]] [[plan#Steps]] [[plan|ours]] [see](../team/plan.md)\n\n| A | B |\n|---|---|\n| [[plan]] | x |\n"
    hidden = f'---\nabout: "[[plan]]"\n---\n{links}'
    vault = open_vault({"hr/wages.md": hidden, "team/plan.md": "## Steps", "team/other.md": "[[plan]]"})
    bot, visitor = vault.as_token("bot", folder=["team"]), Visitor(vault.vault).signed_in()

    def shown():
        return re.findall(r'class="internal-link"[^>]*>([^<]*)', visitor.client.get("/notes/hr/wages").text)

    before, moved = shown(), bot.move("/team/plan", "/team/Pay the bot more")
    assert shown() == before
    assert (len(before), vault.text("team/other.md")) == (6, "[[Pay the bot more]]")
    found = vault.links("/hr/wages")
    assert ({link["path"] for link in found["outgoing"]}, found["unresolved"]) == ({moved["path"]}, [])
    bot.undo(change_id=moved["changeId"])
    assert vault.text("hr/wages.md") == hidden


def test_no_token_passes_for_a_built_in_source(open_vault):
    vault = open_vault()
    for options in ({"name": "web"}, {"name": "CLI"}, {"name": "bot", "agent": "python"}):
        with refused("INVALID_ARGUMENT", "Choose another name"):
            vault.token_create(**options)
    tokens, stored, browser = vault.vault.tokens, copy.copy(vault), copy.copy(vault)
    stored.caller = tokens.caller(tokens.create("web", "web", "write", None))
    browser.caller = tokens.session_caller(tokens.open_session(None))
    browser.write("/Mine", "x")
    stored.write("/Theirs", "x")
    vault.as_token("bot").write("/Posing", "x", source="web")
    sources = [vault.history(path)["versions"][0]["source"] for path in ("/Mine", "/Theirs", "/Posing")]
    assert sources == ["web", "web (token)", "web (token)"]
    assert vault.undo(agent="web", since="1h")["paths"] == ["/Mine"]
    assert "Revoke it" in vault.problems()["/private/agents/web"]


def test_a_token_follows_its_folder_through_a_move_an_undo_and_a_rename_outside(open_vault):
    vault = open_vault({"work/team/plan.md": "plan", "hr/pay.md": "pay"})
    bot = vault.as_token("bot", folder=["work/team"])
    moved = vault.move("/work/", "/studio")
    assert bot.everything() == ["/studio/team/plan"]
    vault.undo(change_id=moved["changeId"])
    vault.batch(
        [{"op": "move", "path": "/work/team/", "to": "/crew"}, {"op": "move", "path": "/hr/", "to": "/work/team"}]
    )
    assert bot.everything() == ["/crew/plan"]
    vault.close()
    (vault.root / "crew").rename(vault.root / "guild")
    again = seen(open_vault(at=vault.root))
    assert again.token_list()["tokens"][0]["folders"] == ["/guild"]
    assert again.journal_list(direction="backward", limit=1)["entries"][0]["action"] == "token.moved"


def test_a_token_does_not_follow_its_notes_into_another_folder_and_the_admin_is_told(open_vault):
    vault = open_vault({"team/plan.md": "plan", "hr/pay.md": "pay"})
    bot = vault.as_token("bot", folder=["team"])
    (vault.root / "team/plan.md").rename(vault.root / "hr/plan.md")
    (vault.root / "team").rmdir()
    assert "token bot has gone" in seen(vault).problems()["/team"]
    assert bot.everything() == []


def test_a_revoked_token_takes_its_webhooks_along(open_vault):
    vault = open_vault()
    # Nothing is ever sent, since no note changes.
    hooks = [one.webhook_register("http://127.0.0.1:9/") for one in (vault.as_token("boss", role="admin"), vault)]
    assert hooks[0]["id"] in vault.token_revoke("boss")["warnings"][0]
    assert [hook["id"] for hook in vault.webhook_list()["webhooks"]] == [hooks[1]["id"]]
