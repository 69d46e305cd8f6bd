from vault_memory.notes.document import parse_document
from vault_memory.notes.links.extract import NoteLink, note_links
from vault_memory.notes.structure import scan


def links(text: str) -> list[NoteLink]:
    document = parse_document(text)
    return note_links(document, scan(document.body))


def test_links_in_properties_and_body_have_file_lines() -> None:
    text = '\ufeff---\nup: "[[Studio#Door]]"\nsee:\n  - 3\n  - "[k](Kiln%20log.md)"\n'
    text += "note: >\n  first\n  [[#Top]]\n---\n\n![[pot.png]]"
    assert links(text.replace("\n", "\r\n")) == [
        NoteLink("Studio", "Door", False, "wiki", 2, "up"),
        NoteLink("Kiln log.md", "", False, "markdown", 5, "see"),
        NoteLink("", "Top", False, "wiki", 8, "note"),
        NoteLink("pot.png", "", True, "wiki", 11, None),
    ]


def test_unquoted_brackets_and_yaml_comments_are_no_links() -> None:
    assert links("---\nup: [[Studio]] # [[Kiln]]\n---\n") == []


def test_broken_yaml_leaves_the_links_of_the_body() -> None:
    assert [link.target for link in links('---\nup: "[[Studio]]"\ntitle: a: b\n---\n[[Kiln]]')] == ["Kiln"]
