from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from tests.harness import files_in, refused, save_whole
from vault_memory.model.limits import CONTENT_BYTES, FILE_BYTES, FRONTMATTER_BYTES


def outcome(result):
    return result["action"], result["version"], result.get("previousVersion")


def test_create_update_and_repeat(open_vault):
    vault = open_vault()
    assert outcome(vault.write("/a/b/Diary", "one\n")) == ("created", 1, None)
    assert outcome(vault.write("/a/b/Diary", "two\n")) == ("updated", 2, 1)
    assert outcome(vault.write("/a/b/Diary", "two\n")) == ("unchanged", 2, None)
    assert vault.read("/a/b/Diary", version=1)["content"] == "one\n"
    assert files_in(vault.root) == {"a/b/Diary.md": b"two\n"}


def test_a_write_is_found_by_the_very_next_search(open_vault):
    vault = open_vault()
    for number in range(11, 30):
        vault.write("/a", f"word{number}")
        assert [vault.find(f"word{n}", mode="keyword") for n in (number, number - 1)] == [["/a"], []]


def test_omitted_properties_stay_and_null_removes_one(open_vault):
    vault = open_vault({"a.md": "---\n# keep\nby: '[[Ola]]'\ncone: 6\ntags:\n  - old\n---\nold\n"})
    vault.write("/a", "new\n", metadata={"cone": None}, tags=["new"], source="kiln-bot")
    assert vault.text("a.md") == "---\n# keep\nby: '[[Ola]]'\ntags:\n  - new\n---\nnew\n"
    assert vault.read("/a")["source"] == "kiln-bot"


def test_frontmatter_in_content_is_never_stacked(open_vault):
    vault = open_vault({"a.md": "---\nx: 1\n---\nold\n"})
    vault.write("/a", "---\nz: 2\n---\nnew\n")
    assert vault.text("a.md") == "---\nx: 1\nz: 2\n---\nnew\n"


def test_writing_back_what_was_read_changes_nothing(open_vault):
    vault = open_vault({"a.md": "\ufeff---\r\nzip: 01234\r\nempty:\r\n---\r\n# Title\r\n#inline"})
    note = vault.read("/a")
    fields = {name: note[name] for name in ("title", "tags", "type", "metadata")}
    assert vault.write("/a", note["content"], **fields)["action"] == "unchanged"


def test_a_stale_replace_is_refused_and_merge_keeps_both(open_vault):
    vault = open_vault({"a.md": "one\n\ntwo\n\nthree\n\nfour\n"})
    save_whole(vault.root / "a.md", "ONE\n\ntwo\n\nthree\n\nfour\n")
    with refused("CONFLICT", "merge") as caught:
        vault.write("/a", "one\n\ntwo\n\nthree\n", base_version=1)
    assert (caught.value.path, caught.value.details) == ("/a", {"currentVersion": 2})
    assert vault.write("/a", "one\n\ntwo\n\nthree\n", base_version=1, merge_strategy="merge")["version"] == 3
    assert vault.text("a.md") == "ONE\n\ntwo\n\nthree\n"
    assert vault.write("/a", "fresh", base_version=3)["action"] == "updated"


def test_edits_to_the_same_words_conflict_with_both_texts(open_vault):
    vault = open_vault({"a.md": "fire to cone six\n"})
    vault.write("/a", "fire to cone ten\n")
    with refused("CONFLICT") as caught:
        vault.write("/a", "fire to cone four\n", base_version=1, merge_strategy="merge")
    assert all(word in str(caught.value.to_wire()) for word in ("ten", "four"))
    assert vault.text("a.md") == "fire to cone ten\n"


@pytest.mark.parametrize("strategy", ["replace", "merge"])
def test_a_base_version_never_revives_a_deleted_note(open_vault, strategy):
    vault = open_vault({"a.md": "x"})
    vault.delete("/a")
    with refused("CONFLICT", "deleted"):
        vault.write("/a", "y", base_version=1, merge_strategy=strategy)
    assert not files_in(vault.root)


@pytest.mark.parametrize("base", [None, 1])
def test_append_starts_a_fresh_line_in_the_files_endings(open_vault, base):
    vault = open_vault({"a.md": "one\r\ntwo"})
    vault.write("/a", "three\nfour", merge_strategy="append")
    vault.write("/a", "five\n", merge_strategy="append", base_version=base)
    assert vault.text("a.md") == "one\r\ntwo\r\nthree\r\nfour\r\nfive\r\n"


def test_merge_is_a_union_by_heading_and_may_be_repeated(open_vault):
    vault = open_vault({"a.md": "## Glazes\n- ash\n\n## Clays\n- red\n"})
    actions = [vault.write("/a", "## Glazes\n- salt\n", merge_strategy="merge", tags=["#glaze"]) for _ in range(3)]
    assert [result["action"] for result in actions] == ["updated", "unchanged", "unchanged"]
    assert vault.text("a.md") == "---\ntags:\n  - glaze\n---\n## Glazes\n- ash\n- salt\n\n## Clays\n- red\n"


def test_tags_join_under_append(open_vault):
    vault = open_vault({"a.md": "---\ntags: [old]\n---\n"})
    vault.write("/a", "x", merge_strategy="append", tags=["new"])
    assert vault.read("/a")["tags"] == ["old", "new"]


def test_parallel_appends_all_land(open_vault):
    vault = open_vault()
    lines = [f"line {number}\n" for number in range(30)]
    with ThreadPoolExecutor(10) as pool:
        results = list(pool.map(lambda line: vault.write("/log", line, merge_strategy="append"), lines))
    assert sorted(vault.text("log.md").splitlines(keepends=True)) == sorted(lines)
    assert sorted(result["version"] for result in results) == list(range(1, 31))


def test_create_never_overwrites(open_vault):
    vault = open_vault({"a.md": "x"})
    with refused("CONFLICT", "already exists"):
        vault.create("/a", "y")
    assert vault.create("/b", "y", tags=["t"])["action"] == "created"


def test_a_note_too_long_for_one_read_is_not_replaced_blindly(open_vault):
    vault = open_vault({"long.md": "line\n" * 10_000, "short.md": "line\n" * 3000})
    vault.caller = replace(vault.caller, result_bytes=40_000)
    with refused("CONFLICT", "too long"):
        vault.write("/long", "x")
    short, long = vault.write("/short", "x"), vault.write("/long", "x", base_version=1)
    assert (short["action"], long["action"], short["linesRemoved"]) == ("updated", "updated", 3000)
    assert "restore version 1" in long["warnings"][0]


@pytest.mark.parametrize(
    "change",
    [
        lambda vault, base: vault.write("/log", "Monday, edited", base_version=base),
        lambda vault, base: vault.write("/log", "Monday, edited", base_version=base, merge_strategy="merge"),
        lambda vault, base: vault.write("/log", "Monday, edited", base_version=base, merge_strategy="append"),
        lambda vault, base: vault.edit("/log", tags=["kiln"], base_version=base),
        lambda vault, base: vault.save("/log", "Monday, edited", base),
    ],
)
@pytest.mark.parametrize("is_moved_in", [False, True])
def test_a_base_version_is_not_taken_for_that_of_another_note_at_the_path(root, open_vault, change, is_moved_in):
    vault = open_vault({"log.md": "Monday", "next.md": "Tuesday"})
    assert vault.read("/log")["version"] == 1
    vault.move("/log", "/archive")
    vault.move("/next", "/log") if is_moved_in else save_whole(root / "log.md", "Tuesday")
    vault.close()
    with refused("CONFLICT", "Another note has taken the place"):
        change(vault := open_vault(), 1)
    assert (vault.read("/log")["content"], vault.read("/log")["version"]) == ("Tuesday", 2)
    assert change(vault, 2)["action"] == "updated"


def test_a_new_note_is_not_updated_before_it_is_created(open_vault):
    vault = open_vault()
    for number in range(10):
        note = vault.read(vault.write(f"/{number}", "x")["path"])
        assert note["createdAt"] == note["updatedAt"]


def test_limits_refuse_and_change_nothing(open_vault):
    vault = open_vault({"a.md": "x"})
    with refused("TOO_LARGE"):
        vault.write("/new/b", "é" * (CONTENT_BYTES // 2 + 1))
    with refused("TOO_LARGE"):
        vault.write("/new/b", "x", metadata={"blob": "x" * FRONTMATTER_BYTES})
    assert files_in(vault.root) == {"a.md": b"x"}
    assert not (vault.root / "new").exists()


def test_a_note_cannot_be_grown_past_what_can_be_read(open_vault):
    vault = open_vault({"a.md": "x" * (FILE_BYTES - 1), ".vault-memory/config.toml": 'exclude = ["a.md"]'})
    with refused("TOO_LARGE"):
        vault.write("/a", "more", merge_strategy="append")
    assert (vault.root / "a.md").stat().st_size == FILE_BYTES - 1


def test_an_edit_changes_one_part(open_vault):
    vault = open_vault({"a.md": "---\ntags: [a]\n---\n## Vents\nshut\n\n## Costs\nhigh\n"})
    assert outcome(vault.edit("/a", old_text="high", new_text="low")) == ("updated", 2, 1)
    vault.edit("/a", section="Vents", content="## Vents\nopen\n", tags=["b"], metadata={"cone": 6}, base_version=2)
    assert vault.text("a.md") == "---\ntags: [b]\ncone: 6\n---\n## Vents\nopen\n\n## Costs\nlow\n"


def test_an_edit_that_does_not_fit_writes_nothing(open_vault):
    vault = open_vault({"a.md": "## A\ntwin twin once\n"})
    cases = [
        ({"old_text": "twin", "new_text": "x"}, "INVALID_ARGUMENT"),
        ({"old_text": "absent", "new_text": "x"}, "NOT_FOUND"),
        ({"old_text": "once", "new_text": "x", "section": "B", "content": "x"}, "NOT_FOUND"),
        ({"tags": ["x"], "base_version": 7}, "CONFLICT"),
        ({"old_text": "once"}, "INVALID_ARGUMENT"),
        ({"content": "x"}, "INVALID_ARGUMENT"),
        ({}, "INVALID_ARGUMENT"),
    ]
    for arguments, code in cases:
        with refused(code):
            vault.edit("/a", **arguments)
    with refused("NOT_FOUND"):
        vault.edit("/b", tags=["x"])
    assert files_in(vault.root) == {"a.md": b"## A\ntwin twin once\n"}


def test_only_a_write_that_succeeds_counts_as_a_read(open_vault):
    vault = open_vault({"other.md": "Tuesday"})
    vault.write("/log", "Monday")
    (someone := vault.as_token("someone")).move("/log", "/archive"), someone.move("/other", "/log")
    with refused("NOT_FOUND"):
        vault.edit("/log", old_text="Monday", new_text="Sunday")
    with refused("CONFLICT", "Another note has taken the place"):
        vault.write("/log", "Sunday", base_version=1)


def test_an_appended_header_that_stays_text_is_pointed_out(open_vault):
    vault = open_vault({"a.md": "Log\n"})
    unclear, clear = "---\n# do not share\nsensitivity: secret\n---\nMore\n", "---\nstatus: open\n---\nMore\n"
    assert "appended as text" in vault.write("/a", unclear, merge_strategy="append")["warnings"][0]
    assert "warnings" not in vault.write("/a", clear, merge_strategy="append")
    assert "warnings" not in vault.write("/new", unclear, merge_strategy="append")
