import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vault_memory.memory.tokens import count_tokens, head_within

# Each with the highest of its counts by the tokenizers of GPT-2, SmolLM2 and XLM-R.
MEASURED = [
    ("We decided to keep the orders in Postgres because the reports need transactions.", 17),
    ("Die Datenbankmigration muss vor jeder Veröffentlichung geprüft werden.", 27),
    ("Abbiamo deciso di conservare gli ordini nella stessa tabella dei clienti.", 24),
    ("Tietokannan varmuuskopio otetaan joka yö ennen päivitystä.", 26),
    ("Миграции запускаются перед каждым выпуском.", 50),
    ("每次发布之前都要运行数据库迁移。", 34),
    ("リリースの前に必ず移行を実行します。", 26),
    ("हर रिलीज़ से पहले जाँच करें।", 45),
    ("يجب تشغيل الترحيل قبل كل إصدار", 33),
    ("🎉👩\u200d👩\u200d👧🇫🇮🧪", 25),
    ("def f(rows):\n\treturn {r.id: r for r in rows if r.ok}\n", 25),
    ('{"id": "7c9e6679-7425-40de-944b-e07fc1f90ae7", "n": 0.25}', 47),
    ("q3Zk+Vb0mXw9Jt/RyHn2LcPd8uGf5sAe1oKiTg==", 39),
    ("Nous avons décidé de garder les commandes dans la même base de données.", 27),
    ("Decidimos guardar los pedidos en la misma tabla que los clientes.", 21),
    ("https://example.org/docs/v2/kiln-glazes?page=12&sort=name#firing", 29),
    ("Zorvath quenmiri blostrapine kethuval", 16),
    ("ﷺ ½ ㍿", 9),
]
ENGLISH = [
    MEASURED[0],
    ("- **Ann:** I went to the pottery class yesterday, and it was so much fun!", 22),
    ("the boundary layer on a flat plate was measured at several angles of attack .", 20),
]
TEXTS = st.lists(st.sampled_from(["the", "re", "In", " ", ". ", "\n", "。", "é", "\u0301", "🎉", "\ud83d", "7"])).map(
    "".join
)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(("text", "real"), MEASURED, ids=range(len(MEASURED)))
def test_the_count_is_never_below_a_real_one(text, real):
    assert count_tokens(text) >= real


@pytest.mark.parametrize(("text", "real"), ENGLISH, ids=range(len(ENGLISH)))
def test_english_counts_little_more_than_it_is(text, real):
    assert real <= count_tokens(text) <= 1.15 * real


def test_nothing_is_free_but_the_empty_text():
    assert [count_tokens(text) for text in ("", " ", "the", "\ud83d")] == [0, 2, 2, 4]


@seeded
@given(TEXTS, TEXTS)
def test_texts_joined_by_a_line_break_count_no_more_than_apart(start, end):
    assert count_tokens(f"{start}.\n{end}.") <= count_tokens(f"{start}.") + count_tokens(f"{end}.")


@seeded
@given(TEXTS)
def test_a_mark_after_a_space_adds_no_more_than_its_own_count(text):
    assert count_tokens(f"{text} […]") <= count_tokens(text) + count_tokens(" […]")


@pytest.mark.parametrize("unit", ["a", " ", "=", "构", "e\u0301"])
def test_a_long_text_without_words_is_counted_and_cut(unit):
    text = unit * 100_000
    assert count_tokens(text) > 5000
    assert 490 <= count_tokens(head_within(text, 500)) <= 500


@seeded
@given(TEXTS, st.integers(-1, 40))
def test_a_head_is_a_start_that_fits(text, tokens):
    head = head_within(text, tokens)
    assert text.startswith(head)
    assert count_tokens(head) <= max(tokens, 0)
    assert head == text or count_tokens(text) > tokens


@pytest.mark.parametrize(
    ("fits", "rest", "head"),
    [
        ("The build is green. Ship it", " today.", "The build is green."),
        ("The build is green.", " Ship it.", "The build is green."),
        ("- first of the items\r\n- second", " item", "- first of the items"),
        ("No. The build is still un", "finished today", "No. The build is still"),
        ("构建已通过。今天", "发布。", "构建已通过。"),
        ("构建已通过", "今天发布", "构建已通过"),
        ("🎉👩\u200d", "👧", "🎉"),
    ],
)
def test_a_head_ends_at_the_best_boundary(fits, rest, head):
    assert head_within(fits + rest, count_tokens(fits)) == head
