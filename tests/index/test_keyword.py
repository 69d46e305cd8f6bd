import pickle
import random
import re
import struct
import threading

import numpy as np
import pytest

from vault_memory.index.common import CommonPostings
from vault_memory.index.damage import Damaged
from vault_memory.index.keyword import KeywordIndex
from vault_memory.index.postings import Postings, analyse
from vault_memory.index.segments import worth_merging
from vault_memory.model.passage import Passage

WORDS = ["kiln", "clay", "salt", "slip", "cone", "ash"]


@pytest.mark.parametrize("seed", range(3))
def test_it_holds_the_last_text_of_each_note_through_commits_merges_and_restarts(tmp_path, seed):
    pick, notes = random.Random(seed), {}
    index = KeywordIndex(tmp_path, threading.RLock())
    for stamp in range(1, 150):
        note, step = pick.randrange(1, 12 if seed else 60), pick.random()
        if step < 0.6:
            notes[note] = pick.choices(WORDS, k=pick.randrange(5))
            index.put(note, analyse(stamp, [], [], [Passage(" ".join(notes[note]), 1, "")]))
        elif step < 0.75:
            notes.pop(note, None)
            index.put(note, None)
        else:
            index.commit(purge=step > 0.97)
            if step < 0.8:
                index.close()
                index = KeywordIndex(tmp_path, threading.RLock())
        assert set(index.stamps.nonzero()[0]) == set(notes)
        for word in WORDS:
            found = index.postings(word)
            counts = dict(zip(found.notes.tolist(), found.counts.in_text.tolist(), strict=True))
            assert counts == {note: words.count(word) for note, words in notes.items() if word in words}
    index.close()


def test_a_search_works_after_the_newest_notes_were_deleted_and_the_vault_reopened(open_vault):
    open_vault({f"{number}.md": "ash" for number in range(5)}).close()
    vault = open_vault()
    for number in range(1, 5):
        vault.delete(f"/{number}")
    vault.settled().close()
    assert open_vault().find("ash") == ["/0"]


def test_a_capitalised_title_property_is_searched_like_any_other(open_vault):
    vault = open_vault({"a.md": "---\nTitle: Celadon\n---\n", "pdf": "Celadon"})
    assert (vault.find("celadon"), vault.problems()) == (["/a"], {})


@pytest.mark.parametrize("seed", range(2))
def test_prefixes_and_several_terms_at_once_are_read_as_they_were_put(tmp_path, seed):
    pick, notes = random.Random(seed), {}
    words = sorted({"".join(pick.choices("bцk7", k=pick.randrange(2, 6))) for _ in range(150)})
    index = KeywordIndex(tmp_path, threading.RLock())
    for stamp in range(1, 120):
        notes[note := pick.randrange(1, 60)] = analyse(
            stamp, [], [], [Passage(" ".join(pick.sample(words, 30)), 1, "")]
        )
        index.put(note, notes[note])
        if pick.random() < 0.1:
            index.commit()
        prefix = pick.choice(["b", "ц", "7k", "kkk", "z", "0"])
        held = {term for analysed in notes.values() for term in analysed.places if term.startswith(prefix)}
        assert held <= index.terms_starting(prefix) <= {word for word in words if word.startswith(prefix)}
        for terms in (sorted(held), words[::7], ["absent", *words[:2]]):
            each = sorted(place for term in terms for place in index.postings(term).places.tolist())
            assert index.postings(*terms).places.tolist() == each
            assert set(index.postings(*terms).notes) == {n for n, one in notes.items() if one.places.keys() & terms}
    index.close()


@pytest.mark.parametrize("seed", range(2))
def test_a_common_word_whose_places_stay_on_disk_answers_as_if_they_were_read(tmp_path, seed):
    pick, index = random.Random(seed), KeywordIndex(tmp_path, threading.RLock())

    def note_of(stamp, words):
        return analyse(stamp, pick.sample(WORDS, 1), [], [Passage(" ".join(words), 1, "")])

    notes = {note: note_of(note, ["kiln"] * 11_000 + ["clay"]) for note in (5, 20)}
    for note, analysed in notes.items():
        index.put(note, analysed)
    index.commit()
    for stamp in range(100, 160):
        note = pick.choice([number for number in range(1, 30) if number not in (5, 20)])
        notes[note] = note_of(stamp, pick.choices(WORDS, k=8)) if pick.random() < 0.8 else None
        index.put(note, notes[note])
        if pick.random() < 0.15:
            index.commit()
        visible = np.array([pick.random() < 0.7 for _ in index.stamps])
        some, clay = np.array(sorted(pick.sample(range(30), 8))), index.postings("clay")
        for terms in (["kiln"], ["ash", "kiln"]):
            found = index.postings(*terms)
            wanted = Postings.of_notes({note: one.places_of(terms) for note, one in notes.items() if one})[1]
            assert isinstance(found, CommonPostings)
            for ours, theirs in ((found, wanted), (found.only(visible), wanted.only(visible))):
                assert np.array_equal(ours.counts, theirs.counts)
                assert np.array_equal(ours.within(some), theirs.within(some))
                assert np.array_equal(ours.followed_by(clay, 1).places, theirs.followed_by(clay, 1).places)
                assert np.array_equal(clay.followed_by(ours, 1).places, clay.followed_by(theirs, 1).places)
                assert np.array_equal(ours.places, theirs.places)
    index.close()


def test_postings_that_are_garbled_in_part_are_read_right_or_known_for_damaged(tmp_path):
    pick, index = random.Random(1), KeywordIndex(tmp_path, threading.RLock())
    for note in range(1, 60):
        index.put(note, analyse(note, [], [], [Passage(" ".join(pick.choices(WORDS, k=9) + ["kiln"] * 400), 1, "")]))
    index.commit()

    def read(index):
        found = [index.postings(word) for word in WORDS]
        return [(np.array(one.counts).tolist(), one.within(np.arange(0, 60, 2)).tolist()) for one in found]

    (file,), whole, outcomes = tmp_path.glob("*/*.seg"), read(index), set()
    index.close()
    sound = file.read_bytes()
    parts = pickle.loads(sound[int.from_bytes(sound[:8]) :])
    first, size = next((part["offset"], part["length"]) for name, part in parts.items() if name.endswith(".pst"))
    for at in [*range(first, first + 6000, 150), *pick.sample(range(first, first + size - 64), 20)]:
        file.write_bytes(sound[:at] + pick.choice([bytes(64), pick.randbytes(64)]) + sound[at + 64 :])
        index = KeywordIndex(tmp_path, threading.RLock())
        try:
            outcomes.add(read(index) == whole)
        except Damaged:
            outcomes.add("damaged")
        index.close()
    assert outcomes == {True, "damaged"}


@pytest.mark.parametrize("bit", [4, 5, 6])
def test_a_common_word_is_never_found_in_a_note_that_a_flipped_bit_names(tmp_path, bit):
    index = KeywordIndex(tmp_path, threading.RLock())
    for note in range(1, 80):
        index.put(note, analyse(note, [], [], [Passage("kiln " * 700 if note < 9 else "salt", 1, "")]))
        if note in (40, 79):
            index.commit()
    index.close()
    # The row of the fourth document: its number, where its places start, and its counts.
    row = re.compile(rb"\x03\0\0\0(?=....%b\0\0\0\0)" % struct.pack("<f", 700), re.DOTALL)
    for file in tmp_path.glob("*/*.seg"):
        file.write_bytes(row.sub(lambda _: struct.pack("<I", 3 | 1 << bit), file.read_bytes()))
    index = KeywordIndex(tmp_path, threading.RLock())
    with pytest.raises(Damaged):
        index.postings("kiln")
    index.close()


def test_a_word_under_two_of_the_terms_counts_once(tmp_path):
    index, german = KeywordIndex(tmp_path, threading.RLock()), "Der Ofen und die Glasur sind nicht für den Ton. "
    for note, text in enumerate(["Glasur " * 5000, german * 3, "Glasur"], 1):
        index.put(note, analyse(note, [], [], [Passage(text, 1, "")]))
    index.commit()
    assert index.postings("glasur german").notes.tolist() == [2]
    assert index.postings("glasur", "glasur german").counts.in_text.tolist() == [5000, 3, 1]
    index.close()


def test_a_term_in_more_notes_than_a_block_of_postings_holds(tmp_path):
    index = KeywordIndex(tmp_path, threading.RLock())
    for note in range(1, 2100):
        index.put(note, analyse(note, [], [], [Passage("kiln", 1, "")]))
    index.commit()
    assert index.postings("kiln").notes.tolist() == list(range(1, 2100))
    index.close()


def test_whoosh_itself_can_search_the_segments(tmp_path):
    from whoosh.index import open_dir
    from whoosh.query import And, Prefix, Term

    index = KeywordIndex(tmp_path, threading.RLock())
    for note, text in [(9, "salt kiln"), (4, "kiln ash"), (7, "salty kilns"), (9, "clay"), (2, "salt kiln")]:
        index.put(note, analyse(note, [], [], [Passage(text, 1, "")]))
        index.commit()
    index.close()
    with open_dir(str(next(tmp_path.iterdir()))).searcher() as searcher:
        found = searcher.docs_for_query(And([Term("terms", "kiln"), Prefix("terms", "sal")]))
        assert sorted(searcher.reader().column_reader("note")[document] for document in found) == [2, 7]


@pytest.mark.parametrize(
    ("sizes", "new", "merged"),
    [([], 5, 0), ([5, 5], 5, 0), ([5, 5, 5], 5, 3), ([5, 5, 5, 900], 5, 3), ([1, 1, 900], 1, 0), ([2**25] * 5, 1, 0)],
)
def test_segments_are_merged_with_their_like_and_only_up_to_a_size(sizes, new, merged):
    assert worth_merging(sizes, new) == merged
