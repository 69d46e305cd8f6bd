"""Notes named as links name them, and properties given as `name=value`."""

import pytest

from tests.harness import paths, refused

KILN = "# Kiln\n\nIntro ^start\n\n## Vents\n\nOpen them.\n"
NOTES = {
    "Studio/Kiln.md": KILN,
    "Kiln Vents.md": "Another note\n",
    "C.md": "Plain C\n",
    "Code/C# basics.md": "## Types\n\nSharp\n",
    "Issue.md": "All issues\n",
    "Bug.md": "---\ntitle: 'Issue #12'\naliases: ['Issue#twelve']\n---\nTwelve\n",
}


def test_a_note_is_read_by_a_link_or_a_search_hit(open_vault):
    vault, vents = open_vault(NOTES), "## Vents\n\nOpen them.\n"
    expected = {
        **dict.fromkeys(("Kiln#Vents", "/Studio/Kiln.md#vents", "Kiln#Kiln#Vents", "![[Kiln#Vents|air]]"), vents),
        **dict.fromkeys(("[[Kiln]]", "[[Studio/Kiln|the kiln]]", "Kiln#"), KILN),
        **dict.fromkeys(("C# basics", "/Code/C# basics", "[[C# basics#Types]]"), NOTES["Code/C# basics.md"]),
        **dict.fromkeys(("Issue #12", "issue#twelve"), "Twelve\n"),
        "Kiln#^start": "Intro ^start\n",
        "/Studio/Kiln:5": vents,
    }
    assert {text: vault.read(text)["content"] for text in expected} == expected
    assert vault.read("/Studio/Kiln:5", start_line=7)["content"] == "Open them.\n"
    assert vault.links("[[Kiln#Vents]]")["path"] == vault.history("Kiln#Vents")["path"] == "/Studio/Kiln"
    with refused("NOT_FOUND", "no heading 'Door'"):
        vault.read("Kiln#Door")
    with refused("NOT_FOUND", "Did you mean /Studio/Kiln"):
        vault.read("Kilm#Vents")
    with refused("NOT_FOUND", "no note at /F# basics"):
        vault.read("F# basics")


def test_a_change_guesses_nothing_and_names_the_right_form(open_vault):
    vault = open_vault(NOTES)
    with refused("NOT_FOUND", "Give /Studio/Kiln, and what follows the # as the section"):
        vault.delete("/Studio/Kiln#Vents")
    assert "edit that section" in vault.write("/Studio/Kiln#Vents", "x", merge_strategy="append")["warnings"][-1]
    assert vault.text("Studio/Kiln.md") == KILN
    assert "give /Code/" in vault.move("/Issue", "/Code")["warnings"][0]
    assert "Did you mean /Studio?" in vault.list(folder="studio")["warnings"][0]


def test_properties_are_set_and_tested_as_pairs(open_vault):
    vault = open_vault()
    pairs = ["status=read", "rating = 7", "own=true", "zip=007", "by=[[Ann, Bo]]", "for=[a, 2]", "blank=", "to=a"]
    vault.write("/Books/Dune", "Sand", metadata=[*pairs, "to=b", 'sum="a, b=c"', "url=https://x.test/?a=1&b=2"])
    assert vault.read("/Books/Dune")["metadata"] == {
        "status": "read",
        "rating": 7,
        "own": True,
        "zip": "007",
        "by": "[[Ann, Bo]]",
        "for": ["a", 2],
        "blank": "",
        "to": ["a", "b"],
        "sum": "a, b=c",
        "url": "https://x.test/?a=1&b=2",
    }
    vault.edit("/Books/Dune", metadata="own=null")
    assert "own" not in vault.read("/Books/Dune")["metadata"]
    assert paths(vault.list("Books", properties=["status=read", "rating>6", "rating<=7"])) == ["/Books/Dune"]
    assert vault.find("sand", properties="rating>7") == []
    assert "Subfolders hold 1 matching note" in vault.list(properties="status=read")["warnings"][0]
    added = vault.add("Dune is long", metadata="kind=decision", relations="supports=/Books/Dune")
    assert added["id"].startswith("mem:decision")
    assert vault.query('LIST FROM "Books"')["total"] == vault.query("list where rating > 6")["total"] == 1


@pytest.mark.parametrize("text", ["status", "status:read", "=read", "rating>6", "a!=b", "a=1,b=2", "a=1 b=2"])
def test_what_is_not_one_pair_is_refused(open_vault, text):
    with refused("INVALID_ARGUMENT", "name=value"):
        open_vault().write("/Dune", "Sand", metadata=text)
