import random
import unicodedata
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.index.analysis import lead_of, located_terms, located_words, terms_of, words_of
from vault_memory.index.dates import Mention, day_named, mentions


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Running", "runs"),
        ("crème", unicodedata.normalize("NFD", "CRÈME")),
        ("crème", "creme"),
        ("Straße", "STRASSE"),
        ("İstanbul", "istanbul"),
        ("potter’s", "potter"),
        ("ｋｉｌｎ", "kiln"),
        ("soft\u00adware", "software"),
        ("книгами", "Книга"),
        ("ёлка", "елки"),
        ("الكِتَاب", "كتاب"),
        ("ｶﾞﾗｽ", "ガラス"),
        (unicodedata.normalize("NFD", "도서관"), "도서관"),
    ],
)
def test_spellings_of_one_word_meet(one, other):
    assert terms_of(one) == terms_of(other) != []


@pytest.mark.parametrize(("one", "other"), [("C++", "C"), ("C#", "C++"), ("किताब", "कताब"), ("ガラス", "カラス")])
def test_different_words_stay_apart(one, other):
    assert terms_of(one) != terms_of(other)


@settings(derandomize=True, database=None, max_examples=300)
@given(st.text())
def test_located_terms_are_the_terms_and_lie_in_the_text(text):
    located = list(located_terms(text))
    assert [term for term, _, _ in located] == terms_of(text)
    assert all(0 <= start < end <= len(text) for _, start, end in located)


@settings(derandomize=True, database=None, max_examples=300)
@given(st.text("abcCS+#'_-1 ."))
def test_ascii_text_reads_the_same_beside_any_other(text):
    assert terms_of(f"{text} é") == [*terms_of(text), "e"]


@pytest.mark.parametrize("text", ["2031-05-04", "Log 2031_5_4", "4 May, 2031", "May 4th 2031", "2031-05-04T09:15:00"])
def test_a_day_is_read_however_it_is_written(text):
    assert day_named(text) == date(2031, 5, 4).toordinal()


@pytest.mark.parametrize("text", ["2031-02-30", "May 2031", "04/05/2031", "it may work"])
def test_what_names_no_single_day(text):
    assert day_named(text) is None


def test_a_month_needs_no_year_but_a_verb_is_no_month():
    assert list(mentions("we may march in October")) == [Mention(None, 10, None)]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(
    st.text("abdeilnstyZ7", min_size=1, max_size=7),
    st.sampled_from(
        ["", "y", "ies", "ying", "ing", "ed", "bility", "ivity", "ancy", "ational", "ably", "ator", "izer"]
    ),
)
def test_a_word_starts_with_the_lead_of_its_term(start, ending):
    (term,) = terms_of(word := start + ending)
    assert word.lower().startswith(lead_of(term))


def test_the_words_of_a_text_are_the_same_with_and_without_their_offsets():
    pick = random.Random(1)
    for _ in range(3000):
        text = "".join(pick.choices("aCsS19 '+#_-\n\x1f", k=pick.randrange(8)))
        assert words_of(text) == [word for word, _, _ in located_words(text)]
