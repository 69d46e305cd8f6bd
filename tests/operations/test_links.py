from dataclasses import replace

from tests.harness import refused


def targets(vault, path):
    return [link["path"] for link in vault.links(path)["outgoing"]]


def test_links_both_ways_with_their_lines(open_vault):
    vault = open_vault(
        {"Kiln.md": "", "Log.md": "---\nx: 1\n---\n[[Kiln#Vents]]\nsee [[Kiln#^v-2]]\n[[#Costs]] [[Gone]]"}
    )
    assert vault.links("Kiln")["backlinks"] == [
        {"path": "/Log", "line": 4, "context": "[[Kiln#Vents]]"},
        {"path": "/Log", "line": 5, "context": "see [[Kiln#^v-2]]"},
    ]
    assert (targets(vault, "/Log"), vault.links("/Log")["unresolved"]) == (["/Kiln", "/Kiln", "/Log"], ["Gone"])
    with refused("NOT_FOUND"):
        vault.links("/Gone")


def test_a_missing_target_appears_and_goes(open_vault):
    vault = open_vault({"Log.md": "[[raku firing]]"})
    vault.write("/x/Raku Firing", "")
    assert (targets(vault, "/Log"), vault.links("/Log")["unresolved"]) == (["/x/Raku Firing"], [])
    vault.delete("/x/Raku Firing")
    assert (targets(vault, "/Log"), vault.links("/Log")["unresolved"]) == ([], ["raku firing"])


def test_a_name_that_becomes_ambiguous_means_the_nearest(open_vault):
    vault = open_vault({"a/Plan.md": "", "Floor Plan.md": "", "b/Log.md": "[[Plan]]"})
    assert targets(vault, "/b/Log") == ["/a/Plan"]
    vault.write("/b/Plan", "")
    assert (targets(vault, "/b/Log"), vault.links("/a/Plan")["backlinks"]) == (["/b/Plan"], [])


def test_a_real_name_wins_over_an_alias(open_vault):
    vault = open_vault({"Kiln.md": "---\naliases: Oven\n---\n", "Log.md": "[[Oven]]"})
    assert [link["path"] for link in vault.links("/Kiln")["backlinks"]] == ["/Log"]
    vault.write("/Oven", "")
    assert targets(vault, "/Log") == ["/Oven"]


def test_cut_lists_continue_to_the_end(open_vault):
    notes = {f"n{number}.md": "[[Hub]]" for number in range(80)}
    vault = open_vault({**notes, "Hub.md": "".join(f"[[n{number}]] [[gone {number}]]\n" for number in range(70))})
    whole, offset = vault.links("/Hub"), 0
    seen = {"outgoing": [], "backlinks": [], "unresolved": []}
    vault.caller = replace(vault.caller, result_bytes=3000)
    while offset is not None:
        page = vault.links("/Hub", offset=offset)
        seen, offset = {name: items + page[name] for name, items in seen.items()}, page.get("nextOffset")
    assert seen == {name: whole[name] for name in seen}
