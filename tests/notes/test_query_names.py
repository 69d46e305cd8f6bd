import pytest

from vault_memory.notes.query_names import names_in_base, names_in_note
from vault_memory.notes.structure import scan

BASE = """
filters:
  and:
    - file.hasTag("Book", "media/film") && !file.inFolder("Old/Shelf/")
    - 'author == link("Le Guin") && note["Due Date"] && status == "lent"'
formulas:
  name: price.round()
properties:
  isbn: {displayName: Number}
views:
  - {type: table, name: Best, order: [file.size, formula.cost, note.Page count],
     sort: [{property: rating, direction: ASC}]}
"""


def spelled(names, *kinds):
    return {f"{kind}:{text}" for kind, text in names if kind in kinds}


def test_the_names_in_a_base():
    names = names_in_base(BASE)
    assert spelled(names, "tag", "link", "path") == {"tag:book", "tag:media/film", "path:old/shelf", "link:le guin"}
    properties = {text for kind, text in names if kind == "property"}
    assert properties >= {"author", "due date", "status", "price", "isbn", "page count", "rating"}
    assert not properties & {"type", "table", "name", "best", "number", "lent", "size", "cost", "round", "asc"}
    assert names_in_base("filters: [") == names_in_base("") == set()


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('```dataview\nLIST FROM "A b" or #x/y or [[N|n]] WHERE a = "z"\n```', "path:a b,tag:x/y,link:n"),
        ('> ```Dataview\r\n> LIST WHERE contains(file.tags, "#x") AND file.folder = "F"\r\n> ```', "tag:x,path:f"),
        ("~~~dataviewjs\ndv.pages('\"F\"'); dv.page('N.md')\n~~~", "path:f,link:n"),
        ('```base\nfilters: file.hasTag("x") && a == "y"\n```', "tag:x"),
        ("It is `= [[N]].rating`, not `#x`.", "link:n"),
        ('```sql\nSELECT a FROM "b" #c\n```\nFROM "d" #e', ""),
    ],
)
def test_the_names_in_a_note_s_queries(text, names):
    assert spelled(names_in_note(scan(text))[0], "tag", "link", "path") == set(filter(None, names.split(",")))
