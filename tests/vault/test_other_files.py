"""Canvases, PDFs and attachments."""

import json

from tests.harness import pdf_with, refused


def test_a_canvas_is_searched_read_and_linked_but_not_written(open_vault):
    nodes = [{"id": "1", "type": "text", "text": "ash glaze \ud800"}, {"id": "2", "type": "file", "file": "a.md"}]
    vault = open_vault({"Board.canvas": json.dumps({"nodes": nodes}), "a.md": ""})
    assert vault.find("glaze") == ["/Board.canvas"]
    board = vault.read("/Board.canvas")
    assert (board["type"], board["content"].startswith("ash glaze")) == ("canvas", True)
    assert [link["path"] for link in vault.links("/a")["backlinks"]] == ["/Board.canvas"]
    with refused("INVALID_PATH"):
        vault.write("/Board.canvas", "x")


def test_a_pdf_is_searched_and_read(open_vault):
    vault = open_vault({"Manual.pdf": pdf_with("thermocouple wiring")})
    assert vault.find("thermocouple") == ["/Manual.pdf"]
    assert vault.read("/Manual.pdf")["content"] == "## Page 1\n\nthermocouple wiring\n\n"


def test_broken_ones_are_named_and_hold_up_nothing(open_vault):
    vault = open_vault({"a.pdf": b"%PDF-1.4 torn", "b.canvas": "{", "c.md": "ash"})
    assert (sorted(vault.problems()), vault.find("ash")) == (["/a.pdf", "/b.canvas"], ["/c"])
    for path in ("/a.pdf", "/b.canvas"):
        with refused("INVALID_ARGUMENT"):
            vault.read(path)
    assert vault.move("/b.canvas", "/d")["path"] == "/d.canvas"


def test_an_attachment_is_only_a_link_target(open_vault):
    vault = open_vault({"img/pot.png": b"\x89PNG", "a.md": "![[pot.png]]"})
    assert vault.everything() == ["/a"]
    assert [link["path"] for link in vault.links("/img/pot.png")["backlinks"]] == ["/a"]
    with refused("INVALID_ARGUMENT", "attachment"):
        vault.read("/img/pot.png")
