"""A large note is parsed apart from the rest, and one past a limit says so and stays as it is."""

from dataclasses import replace

from tests.harness import eventually, paths, write_files
from vault_memory.index import word_limits
from vault_memory.model.paths import NotePath
from vault_memory.notes.inline_fields import MOST_FIELDS
from vault_memory.vault.catalog.markings import PRIVACY
from vault_memory.vault.catalog.portions import PORTION, split, thin_out
from vault_memory.vault.catalog.records import record_of
from vault_memory.vault.catalog.rows import rows_of
from vault_memory.vault.indexing.large_notes import LARGE_BYTES

FILLER = "\n\n" + "x" * LARGE_BYTES


def put_outside(vault, name, text):
    """It returns once the indexer has read the file."""
    write_files(vault.root, {name: text})
    vault.vault.indexer.hint([name])
    vault.vault.indexer.catch_up(patience=60)


def test_a_search_names_the_large_note_that_it_did_not_wait_for(open_vault):
    vault = open_vault({"small.md": "kiln", "open/other.md": "kiln"})
    guest = vault.as_token("guest", folder=["/open"])
    put_outside(vault, "large.md", f"kiln [[small]]{FILLER}")
    found = vault.search("kiln")
    assert "/large" in paths(found) or any("/large" in warning for warning in found["warnings"])
    assert not any("large" in warning for warning in guest.search("kiln").get("warnings", ()))
    vault.move("/small", "/moved")
    assert vault.text("large.md") == f"kiln [[moved]]{FILLER}"
    assert vault.find("moved", mode="keyword") == ["/moved", "/large"]


def test_whoever_saves_a_large_note_finds_it_at_once_and_no_other_caller_misses_it_silently(open_vault):
    vault = open_vault({})
    for word in ("clay", "glaze"):
        vault.write("/large", word + FILLER)
        vault.caller = replace(writer := vault.caller, agent="other")
        found = vault.search(word)
        assert paths(found) == ["/large"] or any("/large" in warning for warning in found["warnings"])
        vault.caller = writer
    assert (vault.find("glaze"), vault.find("clay")) == (["/large"], [])


def test_what_was_being_parsed_does_not_outlast_a_later_change(open_vault):
    vault = open_vault({})
    for name in ("shrunk", "erased"):
        put_outside(vault, f"{name}.md", f"kiln{FILLER}")
    vault.write("/shrunk", "clay")
    vault.delete("/erased", permanent=True)
    eventually(lambda: not vault.vault.indexer.pending)
    assert (vault.find("kiln"), vault.find("clay"), vault.everything()) == ([], ["/shrunk"], ["/shrunk"])


def test_a_large_note_that_is_marked_secret_is_so_at_once(open_vault):
    vault = open_vault({"large.md": f"kiln{FILLER}"})
    put_outside(vault, "large.md", f"---\nsensitivity: secret\n---\nkiln{FILLER}")
    catalog = vault.vault.catalog
    assert catalog.privacy(catalog.entry("large.md").id) == "secret"


def many_tasks(word):
    return "".join(f"- [ ] {word} [[n{number}]]\n" for number in range(2 * PORTION + 1)) + FILLER


def stored_tasks(vault):
    return vault.vault.catalog.database.rows("SELECT substr(text, 1, 4), count(*) FROM tasks GROUP BY 1")


def test_a_note_with_many_rows_ends_up_with_all_the_new_ones_and_none_of_the_old(open_vault):
    vault = open_vault({})
    for word in ("clay", "kiln"):
        vault.write("/large", many_tasks(word))
        assert vault.find(word, mode="keyword") == ["/large"]
        assert stored_tasks(vault) == [(word, 2 * PORTION + 1)]
    entry = vault.vault.catalog.entry("large.md")
    assert entry.stamp == vault.vault.keyword.stamps[entry.id]


def test_a_note_whose_rows_were_half_replaced_is_whole_after_the_next_start(open_vault):
    vault = open_vault({"large.md": many_tasks("clay")})
    eventually(lambda: not vault.vault.indexer.pending)
    catalog = vault.vault.catalog
    list(thin_out(catalog, catalog.entry("large.md").id))
    assert stored_tasks(vault) == [("clay", PORTION)]
    vault.close()
    vault = open_vault({})
    eventually(lambda: stored_tasks(vault) == [("clay", 2 * PORTION + 1)])


def test_the_first_portion_has_the_privacy_however_many_facets_come_before_it():
    header = "".join(f"k{number}: 1\n" for number in range(PORTION))
    first, rest = split(rows_of(NotePath("Kiln.md"), recorded(f"---\n{header}sensitivity: secret\n---\n")))
    assert rest
    assert (PRIVACY, "secret", None) in first.tables["facets"]


def recorded(text):
    return record_of(NotePath("Kiln.md"), text, b"", listed=True)


def test_past_the_limit_on_different_words_the_title_is_still_indexed_and_the_line_is_named():
    han = [chr(0x4E00 + number) for number in range(1000)]
    lines = ["".join(first + second for second in han) for first in han[: word_limits.MOST_TERMS // 1500]]
    record = recorded("\n".join(["early", *lines, "late"]))
    assert {"early", "kiln", "late"} & {*record.analysed.places, *record.analysed.forms} == {"early", "kiln"}
    assert "different words, so keywords do not find its text from line 2" in record.problem
    assert record.passages[-1].text.endswith("late")


def test_past_the_limit_on_letters_the_short_words_keep_their_parts():
    long = {f"{number:064}" for number in range(word_limits.MOST_LETTERS // 64)}
    assert word_limits.shortest_words(long) == (long, False)
    assert word_limits.shortest_words(long | {"loadKiln"}) == ({"loadKiln"}, True)


def test_too_many_fields_or_queries_are_reported():
    record = recorded(("[a::1]" * 1000 + "\n") * (MOST_FIELDS // 1000 + 1))
    assert (len(record.queried.inline_fields), "inline fields" in record.problem) == (MOST_FIELDS, True)
    assert "queries have over" in recorded(f"```dataview\n{' ' * 300_000}\n```").problem
