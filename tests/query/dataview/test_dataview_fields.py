import unicodedata

import pytest

from tests.query.dataview.asking import NOTES, values
from tests.query.texts_as_files import MODIFIED, TextFiles
from vault_memory.query.values.dates import Date

TYPED = {
    "9": ("number", 9),
    "-0.5": ("number", -0.5),
    "True": ("boolean", True),
    "": ("null", None),
    "2030-04": ("date", "2030-04-01"),
    "2030-04-18T04:19": ("date", "2030-04-18T04:19:00"),
    "2030-04-18 04:19": ("string", "2030-04-18 04:19"),
    "6hr 70min": ("duration", "7 hours, 10 minutes"),
    "5 stars": ("string", "5 stars"),
    "[[A|b]]": ("link", "[[A|b]]"),
    "[[A]] and [[B]]": ("string", "[[A]] and [[B]]"),
    '"9"': ("string", "9"),
    "a, b": ("string", "a, b"),
    '1, "b, c", #d, [[E]], 2030-01-02': ("array", [1, "b, c", "#d", "[[E]]", "2030-01-02"]),
    "1,": ("array", [1]),
}


@pytest.mark.parametrize("text", TYPED)
def test_an_inline_field_has_the_type_that_its_text_shows(text):
    files = TextFiles({"a.md": f"x:: {text}"})
    assert values("TABLE WITHOUT ID typeof(x), x", files=files) == [list(TYPED[text])]


FIELDS = {
    "rating + pages": 421,
    '[date-read.month, row["Date Read"].day]': [3, 5],
    "author.born": "1920-10-08",
    "time": "2 hours, 30 minutes",
    "friend": ["[[Ann]]", "Bo"],
    "edition.year": 1965,
    "[file.name, file.folder, file.path, file.ext]": ["Dune", "Books", "Books/Dune.md", "md"],
    "[file.link, file.size, file.aliases]": ["[[Books/Dune]]", len(NOTES["Books/Dune.md"]), ["Arrakis"]],
    "[file.mtime, file.mday]": [str(Date.at(MODIFIED)), str(Date.at(MODIFIED).day)],
    "file.cday = striptime(file.ctime) and file.ctime < file.mtime": True,
    "[file.tags, file.etags]": [["#book/sf", "#book", "#Loved"], ["#book/sf", "#Loved"]],
    "file.inlinks.file.name": ["2030-05-14 Plan", "Messiah", "Frank Herbert"],
    "file.outlinks": ["[[Frank Herbert]]", "[[Ann]]"],
    "[typeof(file.frontmatter.author), file.frontmatter.pages]": ["string", None],
    "[file.starred, [[emma]].file.starred]": [False, True],
    "[file.day, [[2030-05-14 Plan]].file.day]": [None, "2030-05-14"],
    'extract([[2030-05-14 Plan]], "by", "mood", "cost", "due")': {
        "by": "Ann",
        "mood": "calm",
        "cost": None,
        "due": "2030-12-31",
    },
}


def test_the_fields_of_a_note():
    assert {text: values(f'LIST WITHOUT ID {text} FROM "Books/Dune"')[0][0] for text in FIELDS} == FIELDS


def test_a_date_field_is_the_day_of_a_note():
    files = TextFiles({"20300102.md": "", "20300103.md": "Date:: 2031-01-01", "99999999.md": "file:: mine"})
    assert values("LIST WITHOUT ID file.day", files=files) == [["2030-01-02"], ["2031-01-01"], [None]]


ITEMS = {
    "line": [5, 6, 7, 8, 10, 12],
    "parent": [None, 5, 5, None, 8, None],
    "list": [5, 5, 5, 5, 5, 12],
    "lineCount": [1, 1, 1, 2, 1, 1],
    "symbol": ["-"] * 5 + ["1."],
    "task": [True, True, False, True, True, False],
    "status": [" ", "x", None, "x", "/", None],
    "checked": [False, True, None, True, True, None],
    "completed": [False, True, None, True, False, None],
    "fullyCompleted": [False, True, None, False, False, None],
    "annotated": [True, True, True, True, False, True],
    "due": ["2030-05-16", None, None, "2030-05-01", None, None],
    "completion": [None, "2030-05-13", None, None, None, None],
    "mood": [None] * 5 + ["calm"],
    "tags": [["#hot"], [], [], [], [], []],
    "outlinks": [["[[Dune]]"], [], [], [], [], []],
    "blockId": ["fire", None, None, None, None, None],
    "link": ["[[2030-05-14 Plan#^fire]]"] + ["[[2030-05-14 Plan#Q A today]]"] * 5,
    "children.line": [[6, 7], [], [], [10], [], []],
    "position.start.line": [5, 6, 7, 8, 10, 12],
}


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["clean", "windows"])
def test_the_fields_of_list_items(saved):
    name = "2030-05-14 Plan.md"
    files = TextFiles({name: saved(NOTES[name])})
    assert {field: values(f"= this.file.lists.{field}", files=files, this=name)[0][0] for field in ITEMS} == ITEMS
    assert values("= this.file.tasks[2].text", files=files, this=name) == [
        ["Glaze [due:: 2030-05-01] [cost:: 4]\nover two lines"]
    ]


def test_a_whole_note_can_be_shown():
    [[note]] = values("= this", this="2030-05-14 Plan.md")
    assert (note["project"], note["file"]["tasks"][0]["children"][1]["by"]) == ("Kiln", "Ann")


def test_decomposed_letters_equal_composed_ones():
    path, text = (unicodedata.normalize("NFD", text) for text in ("Café/é.md", "Größe:: Zoë #été"))
    query = 'LIST WITHOUT ID 1 FROM "Café" AND #été WHERE startswith(größe, "Zoë") AND file.name = "é"'
    assert values(query, files=TextFiles({path: text})) == [[1]]


def test_a_tag_of_endless_levels_has_only_so_many_parents():
    tag = "a/" * 20_000 + "b"
    query = f'LIST WITHOUT ID [length(file.tags), file.tags[0] = "#{tag}"] FROM #a/a'
    assert values(query, files=TextFiles({"Deep.md": f"#{tag}"})) == [[[501, True]]]
