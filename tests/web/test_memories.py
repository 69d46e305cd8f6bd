from tests.memory.recalled import by_hand
from tests.web.visitor import links_in

HOSTILE = "<img src=x onerror=alert(1)>"
FILES = {
    "Old.md": by_hand("The port is 1.", kind="fact"),
    "New.md": by_hand(
        f"The port is 2. {HOSTILE}", kind="fact", supersedes="Old", supports="[Plan, Gone]", rationale=HOSTILE
    ),
    "private/Rule.md": by_hand("Never close the port."),
    "Plan.md": "The plan",
}


def test_memories_by_kind_and_scope(visit):
    visitor = visit(FILES)
    for query, shown in {
        "": "New Rule",
        "kind=fact": "New",
        "scope=user": "Rule",
        "archived=1": "New Old Rule",
    }.items():
        links = [link for link in links_in(visitor.page(f"/memories?{query}")) if link.startswith("/memories/")]
        assert sorted(link.rpartition("/")[2] for link in links) == shown.split()


def test_a_memory_shows_its_chain_and_relations_as_text(visit):
    visitor = visit(FILES)
    html = visitor.page("/memories/New")
    assert {"/memories/Old", "/notes/Plan"} <= set(links_in(html))
    assert "not in this vault" in html
    assert "agents do not get it" in visitor.page("/memories/Old")
    assert "/memories/New" in links_in(visitor.page("/notes/New"))
    for address in ("/memories", "/memories/New", "/context?task=port"):
        assert "<img src=x" not in visitor.page(address)


def test_forgetting_can_be_undone(visit):
    visitor = visit(FILES)
    html = visitor.press(visitor.page("/memories/New"), "Forget")
    assert "The port is" not in html
    visitor.press(html, "Undo")
    assert "The port is 2" in visitor.page("/memories")


def test_the_preview_says_why_or_what_is_wrong(visit):
    visitor = visit(FILES)
    html = visitor.page("/context?task=close+the+port&budget=200")
    assert html.index("Never close the port.") < html.index("a constraint that must hold")
    assert "no session" in visitor.page("/context?task=port&session=x")
    assert "notice warning" in visitor.page("/context?task=port&budget=-1")
