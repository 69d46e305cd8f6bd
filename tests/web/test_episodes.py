from tests.web.test_memories import HOSTILE
from tests.web.visitor import Visitor, links_in


def test_the_timeline_the_diff_and_the_chain(open_vault):
    vault = open_vault()
    visitor = Visitor(vault.vault).signed_in()
    assert "There are none yet" in visitor.page("/episodes")
    first = vault.episode_capture(f"Fix {HOSTILE}", outcome="failure", project=HOSTILE, summary=HOSTILE)
    diff = f"diff --git a/a.py b/{HOSTILE}\n--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-cone = 5\n+cone = {HOSTILE}\n\n"
    second = vault.episode_capture("Fix it again", outcome="success", project="kiln", diff=diff, recalled=[first["id"]])
    one, two = (f"/episodes{made['path']}" for made in (first, second))
    for address, shown in {
        "": [two, one],
        "?outcome=failure": [one],
        "?project=kiln": [two],
        two[9:]: [one],
        one[9:]: [two],
    }.items():
        html = visitor.page(f"/episodes{address}")
        assert [link for link in links_in(html) if link.startswith("/episodes/")] == shown
        assert "<img src=x" not in html
    assert "<del>cone = " in visitor.page(two)


def test_a_visitor_has_one_vote_on_each(open_vault):
    vault = open_vault()
    visitor = Visitor(vault.vault).signed_in()
    for view, made in (("episodes", vault.episode_capture("Fix the ramp")), ("memories", vault.add("The port is 1."))):
        html = visitor.press(visitor.page(f"/{view}{made['path']}"), "Not helpful")
        assert "0 of 1 vote helpful" in html
        assert "1 of 1 vote helpful" in visitor.press(html, "Helpful")
    assert ": 2 of 2</title>" in visitor.page("/episodes")
