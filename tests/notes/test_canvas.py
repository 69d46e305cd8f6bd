import json

import pytest

from vault_memory.errors import InvalidArgument
from vault_memory.notes.canvas import canvas_text, relink_canvas
from vault_memory.notes.links.resolve import Resolver
from vault_memory.notes.structure import scan


def only(file: str, *targets: str) -> Resolver:
    return lambda target, _source: file if target in (file, *targets) else None


def test_text_of_cards_labels_and_files() -> None:
    nodes = [
        {"type": "text", "text": "# Plan"},
        {"type": "group", "label": "Spring"},
        {"type": "file", "file": "a/Kiln.md", "subpath": "#Vents"},
        {"type": "link", "url": "https://example.com"},
    ]
    text = canvas_text(json.dumps({"nodes": nodes, "edges": [{"id": "e", "label": "fires"}]}))
    assert text == "# Plan\n\nSpring\n\n[[a/Kiln.md#Vents]]\n\nhttps://example.com\n\nfires\n"
    assert canvas_text("") == canvas_text("\ufeff{}") == ""


def test_an_open_fence_ends_with_its_card() -> None:
    nodes = [{"text": "```\ncode"}, {"file": "Kiln.md"}, {"file": "C#.md"}]
    assert [link.target for link in scan(canvas_text(json.dumps({"nodes": nodes}))).links] == ["Kiln.md", "C#.md"]


@pytest.mark.parametrize("text", ["{", "[]", '{"nodes": 3}', '{"edges": [1]}', pytest.param("[" * 10**5, id="deep")])
def test_what_is_no_canvas(text: str) -> None:
    with pytest.raises(InvalidArgument):
        canvas_text(text)


def test_a_move_changes_only_the_paths() -> None:
    canvas = (
        '{\r\n\t"nodes":[{"id":"Kiln.md","x":1.50,"file":"%s"},\r\n'
        '\t{"text":"\\ud83d\\udd25 \\/ \\"[[%s|k]]\\"\\n`[[Kiln]]`","extra":{"text":"[[Kiln]]"}}]}'
    )
    moved = {"Kiln.md": "a/Fé.md"}
    result = relink_canvas(
        canvas % ("Kiln.md", "Kiln"), "B.canvas", "B.canvas", moved, only("Kiln.md", "Kiln"), only("a/Fé.md", "Fé")
    )
    assert result == canvas % ("a/Fé.md", "F\\u00e9")


def test_a_file_card_follows_even_if_its_old_path_would_resolve_as_a_link() -> None:
    moved = {"Kiln.md": "a/Kiln.md"}
    canvas = '{"nodes":[{"file":"%s"}]}'
    after = only("a/Kiln.md", "Kiln.md")
    assert (
        relink_canvas(canvas % "Kiln.md", "B.canvas", "B.canvas", moved, only("Kiln.md"), after) == canvas % "a/Kiln.md"
    )
