import os
from dataclasses import replace

import pytest

from tests.harness import eventually, refused
from vault_memory.model.limits import FILE_BYTES
from vault_memory.operations.fitting import size_of

KILN = (
    "---\ntags: [clay]\nsource: book\ncreated: 2020-01-02\n---\n# The kiln\n\n## Vents\nopen #hot\n\n## Costs\nhigh\n"
)


def test_a_note_is_split_into_body_and_properties(open_vault):
    vault = open_vault({"Kiln.md": KILN})
    os.utime(vault.root / "Kiln.md", (0, 1_700_000_000.5))
    result = vault.read("/Kiln")
    assert result.pop("latencyMs") >= 0
    assert result == {
        "path": "/Kiln",
        "title": "The kiln",
        "content": KILN.split("---\n")[2],
        "tags": ["clay", "hot"],
        "metadata": {"source": "book", "created": "2020-01-02"},
        "type": "note",
        "source": "external",
        "version": 1,
        "createdAt": "2020-01-02T00:00:00.000Z",
        "updatedAt": "2023-11-14T22:13:20.500Z",
    }
    assert "metadata" not in vault.read("/Kiln", include_metadata=False)


def test_title_and_type_fall_back_in_order(open_vault):
    vault = open_vault({"a.md": "---\ntitle: Own\ntype: [log, x]\n---\n# Head", "b.md": "text\n# Late"})
    assert [(note["title"], note["type"]) for note in map(vault.read, "ab")] == [("Own", "log"), ("b", "note")]


def test_scalars_that_are_no_numbers_stay_text(open_vault):
    vault = open_vault({"a.md": "---\na: no\nb: 14:45\nc: 0755\nd: 1.10\ne: 3\nf:\n---\n"})
    assert vault.read("a")["metadata"] == {"a": "no", "b": "14:45", "c": "0755", "d": "1.10", "e": 3, "f": None}


def test_a_section_or_a_range_of_file_lines(open_vault):
    vault = open_vault({"Kiln.md": KILN})
    section = vault.read("/Kiln", section="Vents")
    assert (section["content"].rstrip(), section["startLine"]) == ("## Vents\nopen #hot", 8)
    assert vault.read("/Kiln", start_line=9, end_line=9)["content"] == "open #hot\n"
    assert vault.read("/Kiln", start_line=12, end_line=99)["content"] == "high\n"
    with refused("NOT_FOUND", "Vents"):
        vault.read("/Kiln", section="Vent")
    with refused("INVALID_ARGUMENT", "past the last line"):
        vault.read("/Kiln", start_line=13)


def test_an_earlier_version_by_number_or_time(open_vault):
    vault = open_vault({"a.md": "one"})
    first = vault.history("/a")["versions"][0]["at"]
    eventually(
        lambda: vault.write("/clock", os.urandom(4).hex()) and vault.history("/clock")["versions"][0]["at"] > first
    )
    vault.write("/a", "two")
    assert vault.read("/a", version=1)["content"] == vault.read("/a", as_of=first)["content"] == "one"
    assert vault.read("/a", as_of="2999-01-01")["version"] == 2
    assert vault.read("/a")["createdAt"] == first
    for arguments in ({"version": 3}, {"as_of": "2001-01-01"}):
        with refused("NOT_FOUND"):
            vault.read("/a", **arguments)
    with refused("INVALID_ARGUMENT"):
        vault.read("/a", version=1, as_of=first)


def test_a_miss_suggests_near_names(open_vault):
    with refused("NOT_FOUND", "Did you mean /work/Firing log"):
        open_vault({"work/Firing log.md": ""}).read("/Fring log")


def test_the_last_instant_is_a_time_like_any_other(open_vault):
    vault = open_vault({"a.md": "---\ncreated: 9999-12-31T23:59:59.9999\n---\n"})
    assert vault.read("/a")["createdAt"] == "9999-12-31T23:59:59.999Z"


@pytest.mark.parametrize(
    ("content", "code"),
    [(b"caf\xe9", "INVALID_ARGUMENT"), (b"x" * (FILE_BYTES + 1), "TOO_LARGE")],
    ids=["latin", "big"],
)
def test_a_file_that_cannot_be_read_is_left_alone_and_named(open_vault, content, code):
    vault = open_vault({"odd.md": content})
    for use in (vault.read, lambda path: vault.write(path, "x"), lambda path: vault.edit(path, tags=["a"])):
        with refused(code, "left alone"):
            use("/odd")
    assert list(vault.problems()) == ["/odd"]
    vault.move("/odd", "/other")
    vault.delete("/other")
    vault.restore("/other")
    assert (vault.root / "other.md").read_bytes() == content


def paged(vault, path):
    pages, place = [], {}
    while len(pages) < 200:
        page = vault.read(path, **place)
        assert size_of(page) <= vault.caller.result_bytes
        assert ("version" in page) != ("truncated" in page)
        pages.append(page["content"])
        if "nextLine" not in page:
            break
        place = {"start_line": page["nextLine"], "start_column": page.get("nextColumn", 0)}
    return "".join(pages)


def test_pages_reassemble_the_whole_wherever_the_cut_falls(open_vault):
    body = "".join(f"{n}{'x' * 2000}\r\n" + 'é"\n' * 3 + f"# H{n}\n{'図' * 1500}\n" for n in range(2))
    vault = open_vault({"a.md": f"---\nk: v\n---\n{body}", "b.md": f"{'x' * 2000}\r\n" + "y\n" * 1400})
    for size in range(3650, 3850):
        vault.caller = replace(vault.caller, result_bytes=size)
        assert paged(vault, "/b") == vault.text("b.md")
        assert size % 20 or paged(vault, "/a") == body


def test_outsized_properties_do_not_stop_the_paging(open_vault):
    vault = open_vault({"a.md": f"---\ntype: {'t' * 50_000}\nblob: {'b' * 50_000}\n---\n" + "line\n" * 10_000})
    vault.caller = replace(vault.caller, result_bytes=40_000)
    assert paged(vault, "/a") == "line\n" * 10_000
