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
]
TEXTS = st.lists(st.sampled_from(["the", "re", "In", " ", ". ", "\n", "。", "é", "\u0301", "🎉", "\ud83d", "7"])).map(
    "".join
)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@pytest.mark.parametrize(("text", "real"), MEASURED, ids=range(len(MEASURED)))
def test_the_count_is_never_below_a_real_one(text, real):
    assert count_tokens(text) >= real


def test_english_counts_less_than_double():
    text, real = MEASURED[0]
    assert count_tokens(text) < 2 * real


@seeded
@given(TEXTS, TEXTS)
def test_a_text_counts_no_less_than_its_start_and_no_more_than_its_pieces(start, end):
    assert count_tokens(start) <= count_tokens(start + end) <= count_tokens(start) + count_tokens(end)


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
        ("No. The build is still run", "ning slowly", "No. The build is still"),
        ("构建已通过。今天", "发布。", "构建已通过。"),
        ("构建已通过", "今天发布", "构建已通过"),
        ("🎉👩\u200d", "👧", "🎉"),
    ],
)
def test_a_head_ends_at_the_best_boundary(fits, rest, head):
    assert head_within(fits + rest, count_tokens(fits)) == head
