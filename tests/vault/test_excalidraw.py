import json

import pytest

from vault_memory.model.text import lines_of

HEAD = "---\n\nexcalidraw-plugin: parsed\n\n---\n"
BANNER = "==⚠  Switch to EXCALIDRAW VIEW in the MORE OPTIONS menu of this document. ⚠=="
HINT = (
    " You can decompress Drawing data with the command palette: 'Decompress current Excalidraw file'."
    " For more info check in plugin settings under 'Saving'"
)
SCENE = {"type": "excalidraw", "elements": [{"roughness": 1, "text": "100%% ```"}] * 300}
JSON = f"```json\n{json.dumps(SCENE, indent=1)}\n```\n"
PACKED = "```compressed-json\nN4KAkARALg+roughness/ngDgUwg\n\nLgAQQQDwMYEMA2\n```\n"
SVG = "\n# SVG snapshot\n==⚠ Remove all linebreaks from SVG string before use. ⚠==\n```html\n<svg roughness/>\n```\n"
TEXTS = "Damper ^aB3dE6gH\n\nSee [[Kiln]] ^x1Y2z3W4\n\n"
FILES = f"## Element Links\nq1W2e3R4: [[Glaze]]\n\n## Embedded Files\n{'ab12' * 10}: [[pot.png]]\n\n"
DATA = f"# Excalidraw Data\n\n## Text Elements\n^_dummy!_\n\n{TEXTS}{FILES}"
LAYOUTS = {
    "present": f"{BANNER}{HINT}\n\n\n{DATA}%%\n## Drawing\n{PACKED}%%",
    "all in a comment": f"{BANNER}\n\n#\n%%\n{DATA}## Drawing\n{JSON}%%",
    "no banner": f"{DATA}%%\n## Drawing\n{JSON}%%",
    "older": f"{BANNER}\n\n\n# Text Elements\n{TEXTS}%%\n# Drawing\n{JSON}%%",
    "with a snapshot": f"{BANNER}\n\n# Text Elements\n{TEXTS}%%\n# Drawing\n{JSON}{SVG}%%",
    "oldest": f"{BANNER}\n\n# Text Elements\n{TEXTS}# Drawing\n{json.dumps(SCENE)}",
    "cut short": f"{BANNER}\n\n# Text Elements\n{TEXTS}%%\n# Drawing\n{JSON[:900]}",
    "doubled by a merge": f"# Text Elements\n{TEXTS}%%\n# Drawing\n{JSON}%%\n%%\n## Drawing\n{PACKED}%%",
}


def line_of(word, text):
    return next(number for number, line in enumerate(lines_of(text), 1) if word in line)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_the_text_of_a_drawing_is_searched_and_embedded(open_vault, newline):
    notes = {f"{name}.md": (HEAD + body).replace("\n", newline) for name, body in LAYOUTS.items()}
    vault = open_vault(notes)
    for word in ("roughness", "switch", "decompress", "elements", "drawing", "aB3dE6gH", "q1W2e3R4", "dummy", "svg"):
        assert vault.find(word) == [], word
    hits = vault.search("damper", limit=20)["results"]
    assert {hit["path"]: hit["line"] for hit in hits} == {
        f"/{name[:-3]}": line_of("Damper", text) for name, text in notes.items()
    }
    catalog = vault.vault.catalog
    for name, text in notes.items():
        prose = " ".join(passage.prose for passage in catalog.passages(catalog.entry(name).id))
        assert prose.removesuffix(" [[Glaze]] [[pot.png]]") == "Damper See [[Kiln]]", name
        assert vault.text(name) == text


def test_what_a_person_wrote_around_a_drawing_is_searched(open_vault):
    own = 'Bisque first.\n\n%% celadon %%\n\n# Drawing\n```json\n{"cone": "tenmoku"}\n```\n\n'
    text = f"{HEAD}{BANNER}\n\n{own}{DATA}%%\n## Drawing\n{JSON}%%\n\nShino last.\n"
    vault = open_vault({"a.md": text})
    for word in ("Bisque", "celadon", "tenmoku", "Glaze", "Shino"):
        assert [hit["line"] for hit in vault.search(word)["results"]] == [line_of(word, text)]
    assert vault.find("roughness") == []


def test_a_drawing_is_read_linked_and_moved_as_any_note(open_vault):
    text = HEAD + LAYOUTS["all in a comment"]
    vault = open_vault({"a.excalidraw.md": text, "Kiln.md": ""})
    assert vault.read("/a.excalidraw")["content"].endswith(f"{JSON}%%")
    assert vault.links("/a.excalidraw")["outgoing"] == [{"path": "/Kiln", "line": line_of("Kiln", text)}]
    vault.move("/Kiln", "/Oven")
    assert vault.text("a.excalidraw.md") == text.replace("Kiln", "Oven")


def test_a_drawing_with_a_broken_header_is_one_still(open_vault):
    vault = open_vault({"a.md": f"---\nexcalidraw-plugin: raw\ntags: [\n---\n{LAYOUTS['older']}"})
    assert (vault.find("damper"), vault.find("roughness")) == (["/a"], [])


def test_a_note_about_drawings_is_searched_whole(open_vault):
    vault = open_vault({"a.md": LAYOUTS["older"]})
    assert vault.find("roughness") == vault.find("switch") == ["/a"]
