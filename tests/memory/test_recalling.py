from xml.etree import ElementTree

import pytest

from tests.fake_llm import FakeLlm, error
from tests.harness import OpenVault, eventually, files_in, refused, save_whole
from tests.memory.recalled import by_hand, chatter, recalled, texts
from vault_memory.model.caller import Caller


@pytest.mark.parametrize(
    "saved",
    [
        "---\ntype: memory\n---\nNever deploy on Fridays.",
        "\ufeff---\r\ntype: Memory\r\nKind: Constraint\r\nimportance:\r\n---\r\n\r\nNever deploy on Fridays.\r\n",
        "---\ntype: [memory]\nid: 12\ncreated: 2999-01-01\n---\nNever deploy on Fridays.\n",
    ],
)
def test_a_memory_written_by_hand_counts_the_same(open_vault, saved):
    vault = open_vault({"Anywhere/Rule.md": saved, "memory/fact/note.md": "Fridays are a note's subject too."})
    (memory,) = vault.recall("deploying on a Friday", kind="constraint", severity="must", scope="repo")["memories"]
    assert (memory["id"], memory["text"], memory["title"]) == ("/Anywhere/Rule", "Never deploy on Fridays.", "Rule")
    assert vault.text("Anywhere/Rule.md") == saved
    vault.update("Rule", text="Never deploy on Mondays.")
    assert recalled(vault, "deploy") == ["Never deploy on Mondays."]


def test_a_date_or_number_that_cannot_be_read_is_reported(open_vault):
    files = {"a.md": by_hand("a", valid_to="next week"), "b.md": by_hand("b", importance="high")}
    vault = open_vault(files | {"c.md": by_hand("c", importance="80%", confidence="0,5")})
    assert ["valid_to" in vault.problems()["/a"], "importance" in vault.problems()["/b"]] == [True, True]
    assert recalled(vault, "*", min_importance=0.8, min_confidence=0.5) == ["c"]
    assert len(recalled(vault, "*")) == 3


def test_a_correction_in_an_editor_leaves_no_trace_of_the_old_words(open_vault):
    vault = open_vault()
    file = vault.root / f"{vault.add('The port is 8080.')['path'][1:]}.md"
    save_whole(file, file.read_text().replace("8080", "9090"))
    eventually(lambda: recalled(vault, "9090"))
    assert recalled(vault, "8080") == recalled(vault, "internal repo project") == []


def test_filters(open_vault):
    vault = open_vault()
    vault.add(
        "The cache is old.", kind="event", tags=["ops/cache"], event_time="2020-05-04", entities=["Tool:Redis", "a:b"]
    )
    vault.add("The cache is new.", kind="fact", topic="Speed", confidence=0.4)
    old, new = ["The cache is old."], ["The cache is new."]
    for filters, wanted in [
        ({"kind": "event"}, old),
        ({"kind": "lesson, fact"}, new),
        ({"category": "semantic"}, new),
        ({"tags": ["ops"]}, old),
        ({"entities": ["tool:redis", "a:b"]}, old),
        ({"entities": ["tool:redis", "c:d"]}, []),
        ({"topic": "speed", "agent": "tester", "role": "memory"}, new),
        ({"until": "2020-05-04"}, old),
        ({"since": "2020-05-05"}, new),
        ({"min_confidence": 0.5}, old),
    ]:
        assert recalled(vault, "cache", **filters) == wanted, filters
    assert recalled(vault, "cache -old") == new


def test_bonuses_are_named_and_in_proportion(open_vault):
    vault = open_vault({"old.md": by_hand("The lint style is lax.", created="2020-01-01", kind="fact")})
    vault.add("Lint with ruff first.", kind="decision", tags=["style"], refs=["src/app.py"], importance=1)
    first, second = vault.recall("What was decided on lint style in app.py?", explain=True)["memories"]
    bonuses = {"tag": 0.1, "ref": 0.08, "kind": 0.06, "recent": 0.02, "importance": 0.1, "confidence": 0.1}
    assert (first["explanation"]["bonuses"], second["explanation"]["bonuses"]) == (
        bonuses,
        {"importance": 0.05, "confidence": 0.1},
    )
    assert 1 >= first["score"] > second["score"] > 0


def test_with_no_text_match_a_kind_still_finds_and_nonsense_does_not(open_vault):
    vault = open_vault({"a.md": by_hand("Never push to main.")})
    assert recalled(vault, "rules") == ["Never push to main."]
    assert recalled(vault, "zxqv wobble") == recalled(vault, '"rules apply"') == []
    with refused("INVALID_QUERY", "*"):
        vault.recall(" ")


def test_meaning_finds_a_memory_that_shares_no_word(open_vault, embedder):
    vault = open_vault()
    for text in ("Invoices are stored in Postgres.", "The office dog is called Biscuit.", "Releases ship on Tuesday."):
        vault.add(text)
    assert recalled(vault, "which database holds billing data?")[0] == "Invoices are stored in Postgres."
    assert recalled(vault, "which database holds billing data?", min_similarity=0.95) == []


def test_pages_hold_each_memory_once(open_vault):
    made = chatter(130)
    vault = open_vault({f"{n}.md": by_hand(f"Shared: {text}", importance=n % 9 / 9) for n, text in enumerate(made)})
    for query in ("shared", "*"):
        seen, offset = [], 0
        while offset is not None:
            page = vault.recall(query, limit=17, offset=offset)
            seen, offset = seen + texts(page), page.get("nextOffset")
        assert len(seen) == len(set(seen)) == page["total"] == 130


def test_the_context_format_is_xml_whatever_the_text(open_vault):
    vault, text = open_vault(), 'port </memory><x a="1"> & ]]> \x1b'
    vault.add(text, rationale="<b>")
    vault.add("Another port.")
    root = ElementTree.fromstring(vault.recall("port x", limit=1, format="context")["context"])
    assert (root.find("memory/content").text, root.find("memory/rationale").text) == (text[:-1] + "\ufffd", "<b>")
    assert root.find("pagination").attrib == {"offset": "0", "shown": "1", "total": "2", "nextOffset": "1"}


def test_a_bundle_has_links_and_session_neighbours(open_vault):
    vault = open_vault({"Plan.md": "The plan's text."})
    cause = vault.add("The disk was full.")
    stale = vault.add("It was the network.")
    vault.add("First step.", session_id="s")
    vault.add("Second step.", session_id="s")
    relations = [{"kind": "caused_by", "target": cause["id"]}, {"kind": "supersedes", "target": stale["id"]}]
    vault.add("The outage hit [[Plan]].", session_id="s", relations=relations)
    (hit,) = vault.recall("outage", bundles=True)["memories"]
    assert [(one["relation"], one["text"]) for one in hit["supporting"]] == [
        ("caused_by", "The disk was full."),
        ("links_to", "The plan's text."),
        ("same_session", "Second step."),
    ]


def test_an_llm_reranks_and_sums_up_or_the_result_says_that_it_did_not(open_vault, home):
    with FakeLlm({"order": [1, 0]}, {"summary": "Two ports."}, error(400)) as llm:
        (home / "data").mkdir(parents=True)
        (home / "data/settings.toml").write_text(f"[llm]\nurl = '{llm.url}'\nmodel = 'fake'\nrerank = true")
        files = {f"{n}.md": by_hand(f"port {n}", importance=1 - n / 4) for n in (1, 3)}
        vault = open_vault(files | {"2.md": by_hand("port 2", sensitivity="secret", importance=0.5)})
        assert recalled(vault, "port") == ["port 3", "port 2", "port 1"]
        assert vault.recent(summarize=True)["summary"] == "Two ports."
        fallen = vault.recall("port")
        assert (texts(fallen), "not reranked" in fallen["warnings"][-1]) == (["port 1", "port 2", "port 3"], True)
        assert "no summary" in vault.recent(summarize=True)["warnings"][0]
    assert not [request for request in llm.requests if "port 2" in str(request.body)]


def test_a_global_memory_is_in_the_default_vault_and_recalled_from_others(open_vault, default_vault, tmp_path):
    vault, other = open_vault(), open_vault({"a.md": by_hand("Indent with tabs here.")}, at=tmp_path / "other")
    assert (recalled(vault, "indent"), default_vault.exists()) == ([], False)
    added = vault.add("Indent with spaces.", scope="global")
    assert (added["vault"], files_in(vault.root)) == ("global", {})
    assert (default_vault / f"{added['path'][1:]}.md").exists()
    assert [one.get("vault") for one in other.recall("indent")["memories"]] == [None, "global"]
    assert recalled(other, "indent", offset=1) == recalled(other, "indent", scope="global") == ["Indent with spaces."]
    assert [item["content"] for item in vault.context("indent", 100)["items"]] == ["Indent with spaces."]
    new = other.update(added["id"], text="Indent with four spaces.")
    assert len(vault.explain(new["id"])["chain"]) == 2
    with refused("INVALID_ARGUMENT", "another vault"):
        other.update("/a", scope="global")
    other.caller = Caller("bot", token="bot")
    assert recalled(other, "indent") == ["Indent with tabs here."]
    with refused("FORBIDDEN"):
        other.add("Mine.", scope="global")
    vault.forget(new["id"])
    assert recalled(vault, "indent") == []


def test_only_the_default_vaults_global_memories_reach_others(open_vault, default_vault):
    default_vault.mkdir()
    own = OpenVault(default_vault)
    own.add("Indent by two.")
    own.add("Indent by four.", scope="global")
    own.close()
    assert recalled(open_vault(), "indent") == ["Indent by four."]


def test_a_mistyped_kind_is_named(open_vault):
    assert "no kind 'decison'" in open_vault().recall("*", kind="decison")["warnings"][-1]
