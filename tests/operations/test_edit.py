from tests.harness import files_in, refused

FILES = {
    "Kiln.md": "---\naliases: [Oven]\n---\n## Vents\r\n- one\r\n\r\nSee [[#Vents]] and [[Kiln#Vents|air]].\r\n",
    "open/Log.md": '---\nup: "[[Kiln#Vents]]"\n---\n![[Oven#vents]] [[Wheel#Vents]]',
    "Wheel.md": "## Vents\n[[#Vents]] [[Kiln]]\n",
    "Map.canvas": '{"nodes":[{"type":"file","file":"Kiln.md","subpath":"#Vents"}]}',
    "drafts/Old.md": "[x](../Kiln.md#Vents)\n",
    ".vault-memory/config.toml": 'exclude = ["drafts/"]\n',
}


def test_a_heading_is_renamed_with_its_links_and_one_undo_takes_it_back(open_vault):
    vault = open_vault(FILES)
    before = files_in(vault.root)
    result = vault.edit("/Kiln", section="Vents", heading="Air holes")
    assert (result["version"], result["updatedLinks"]) == (2, ["/Map.canvas", "/drafts/Old", "/open/Log"])
    assert files_in(vault.root) == {
        "Kiln.md": FILES["Kiln.md"].replace("Vents", "Air holes").encode(),
        "open/Log.md": b'---\nup: "[[Kiln#Air holes]]"\n---\n![[Oven#Air holes]] [[Wheel#Vents]]',
        "Wheel.md": before["Wheel.md"],
        "Map.canvas": before["Map.canvas"].replace(b"Vents", b"Air holes"),
        "drafts/Old.md": b"[x](../Kiln.md#Air%20holes)\n",
    }
    vault.undo(result["changeId"])
    assert files_in(vault.root) == before


def test_edits_in_a_batch_see_the_steps_before_them(open_vault):
    vault = open_vault(FILES)
    steps = [
        {"op": "write", "path": "/New", "content": "[[Wheel#Vents]] x x"},
        {"op": "move", "path": "/Wheel", "to": "/Lathe"},
        {"op": "edit", "path": "/Lathe", "section": "Vents", "heading": "Fans", "content": "a", "position": "prepend"},
        {"op": "edit", "path": "/New", "oldText": "x", "newText": "y", "replaceAll": True},
    ]
    assert vault.batch(steps)["results"][2]["updatedLinks"] == ["/New", "/open/Log"]
    assert vault.text("New.md") == "[[Lathe#Fans]] y y"
    assert vault.text("Lathe.md") == "## Fans\na\n\n[[#Fans]] [[Kiln]]\n"
    for arguments in ({"heading": "A"}, {"position": "append"}, {"replace_all": True}, {"section": "Fans"}):
        with refused("INVALID_ARGUMENT"):
            vault.edit("/Lathe", **arguments)


def test_a_token_mends_the_links_that_it_cannot_see_and_does_not_learn_of_them(open_vault):
    vault = open_vault({"open/Kiln.md": "## Vents\n", "Secret.md": "[[Kiln#Vents]]\n"})
    token = vault.as_token("ola", role="write", folder=["open"])
    result = token.edit("/open/Kiln", section="Vents", heading="Air")
    assert (result["updatedLinks"], vault.text("Secret.md")) == ([], "[[Kiln#Air|Kiln > Vents]]\n")
    vault.write("/open/Later", "[[Kiln#Air]]")
    assert token.undo(result["changeId"])["paths"] == ["/open/Kiln", "/open/Later"]
    assert (vault.text("Secret.md"), vault.text("open/Later.md")) == ("[[Kiln#Vents]]\n", "[[Kiln#Vents]]")


def test_added_tags_join_those_that_a_note_has(open_vault):
    vault = open_vault({"Celadon.md": "---\ntags: [recipe]\n---\nGreen. #kiln\n"})
    vault.edit("/Celadon", add_tags=["glaze", "recipe"])
    assert (vault.root / "Celadon.md").read_bytes() == b"---\ntags: [recipe, glaze]\n---\nGreen. #kiln\n"
