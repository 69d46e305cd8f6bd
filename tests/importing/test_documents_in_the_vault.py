from tests.harness import refused
from tests.importing.exports import docx
from tests.web.visitor import Visitor, links_in

PAGE = "<h1>Glazes</h1><script>alert(1)</script><p onclick='x()'>Tenmoku &lt;img src=x onerror=x()&gt;"


def test_word_files_and_web_pages_are_searched_and_read_but_never_run(open_vault):
    files = {
        "a.docx": docx("thermocouple"),
        "b.HTML": PAGE,
        "htmlcov/c.html": PAGE,
        "~$a.docx": b"lock",
        "d.docx": b"PK",
    }
    vault = open_vault(files | {"Note.md": "[[b.HTML]]"})
    assert (vault.find("thermocouple"), vault.find("tenmoku"), vault.find("alert")) == (["/a.docx"], ["/b.HTML"], [])
    assert vault.read("/a.docx")["content"] == "# Report\n\nthermocouple\n"
    assert list(vault.problems()) == ["/d.docx"]
    with refused("INVALID_ARGUMENT", "attachment"):
        vault.read("/htmlcov/c.html")
    visitor = Visitor(vault.vault).signed_in()
    assert "/notes/b.HTML" in links_in(visitor.page("/notes/Note"))
    page = visitor.page("/notes/b.HTML")
    assert "Tenmoku &lt;img" in page and "alert(1)" not in page and "onclick" not in page
    with visitor.client.get("/files/b.HTML") as file:
        assert file.headers["Content-Disposition"].startswith("attachment")
        assert file.headers["Content-Security-Policy"].startswith("sandbox;")
