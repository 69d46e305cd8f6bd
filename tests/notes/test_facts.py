import pytest

from vault_memory.notes.document import parse_document
from vault_memory.notes.facts import Facts, describe, property_tags
from vault_memory.notes.structure import scan
from vault_memory.notes.syntax.inlines import is_tag


def facts(text: str) -> Facts:
    document = parse_document(text)
    return describe(document, "File", scan(document.body))


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Set\n---\n# Heading", "Set"),
        ("---\ntitle: 1984\n---\n", "1984"),
        ("---\ntitle:\n---\n\n# The *kiln*", "The kiln"),
        ("Text\n# Heading", "File"),
        ("## Second level", "File"),
        ("#\n", "File"),
        ("", "File"),
    ],
)
def test_title(text: str, title: str) -> None:
    assert facts(text).title == title


@pytest.mark.parametrize(
    ("header", "tags"),
    [
        ('tags:\n  - "clay"\n  - "clay/red"', ["clay", "clay/red"]),
        ("tags: clay", ["clay"]),
        ("tags: clay, slip", ["clay", "slip"]),
        ("tags: [machine learning, clay]", ["machine learning", "clay"]),
        ("tags: machine learning", ["machine learning"]),
        ("tags: '#clay #slip'", ["clay", "slip"]),
        ("tags:", []),
        ("Tags: ['#clay', 2031, null, true]", ["clay"]),
        ("about: '#clay'", []),
    ],
)
def test_tags_property(header: str, tags: list[str]) -> None:
    assert facts(f"---\n{header}\n---\n").tags == tags


def test_all_facts() -> None:
    text = "\ufeff---\ntags: [Kiln]\ntype: [plan, log]\naliases: Oven, hot\ncone: 6\n---\n#kiln #raku"
    metadata = {"aliases": "Oven, hot", "cone": 6}
    assert facts(text) == Facts("File", ["Kiln", "raku"], "plan", ["Oven, hot"], metadata)
    assert facts("x").type == "note"


def test_what_a_tag_is() -> None:
    assert all(map(is_tag, ["q2031", "a/b", "глина", "👩‍🔬", "1-2"]))
    assert not any(map(is_tag, ["", "2031", "a b", "#a", "a.b", "c++", "a\n"]))
    assert property_tags({"a": "b"}) == []
