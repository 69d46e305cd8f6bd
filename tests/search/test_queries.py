import random
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from vault_memory.errors import InvalidQuery

NOTES = {
    "wood.md": "A wood-fired kiln with salt and a blue glaze.",
    "gas.md": "The gas kiln is fired with no wood. Red glaze. Configuring vents.",
    "code.md": "See lib/kiln.py for cone:six, ticket KLN-204 and the potter's \"open quote. Run --force on arr[0].",
    "cpp.md": "Notes on C++ templates",
    "sharp.md": "Notes on C# records",
    "vitamin.md": "Notes on vitamin C",
    "dessert.md": "A crème brûlée",
    "zh.md": "明天去图书馆还书",
    "ja.md": "明日は図書館で本を返します",
    "ko.md": "내일 도서관에서 책을 반납합니다",
    "th.md": "พรุ่งนี้จะไปห้องสมุดเพื่อคืนหนังสือ",
    "ru.md": "Завтра верну книги в библиотеку",
    "ar.md": "سأعيد الكتاب إلى المكتبة غدا",
    "ar2.md": "القلم والدفتر",
    "ru2.md": "Красивый чайник",
    "marks.md": "> [!warning] Hot\n\n- [x] sieve, as in [12] and file:///srv/share",
    "hi.md": "कल पुस्तकालय में किताब लौटानी है",
}


def test_operators_and_ordinary_text(open_vault):
    vault = open_vault(NOTES)
    expected = {
        "kiln glaze": "wood gas",
        "wood-fired": "wood",
        "wood-fired AND salt": "wood",
        "glaze -blue": "gas",
        "glaze NOT blue": "gas",
        'glaze -"blue glaze"': "gas",
        "glaze -(blue salt)": "gas",
        "glaze -(blue red)": "wood gas",
        "salt blue OR vitamin": "wood vitamin",
        "salt (red OR blue)": "wood",
        '"gas kiln"': "gas",
        "“gas kiln”": "gas",
        '"kiln gas"': "",
        "vita*": "vitamin",
        "configuri*": "gas",
        "lib/kiln.py": "code",
        "cone:six": "code",
        '"KLN-204"': "code",
        "potter's": "code",
        '"open quote': "code",
        "--force": "code",
        "arr[0]": "code",
        "(salt": "wood",
        "salt)": "wood",
        "[[salt]]": "wood",
        "C++": "cpp",
        "c#": "sharp",
        "creme": "dessert",
        unicodedata.normalize("NFD", "crème"): "dessert",
        "图书馆": "zh",
        "馆": "zh",
        "书 还": "zh",
        "馆图": "",
        "図書館": "ja",
        "도서관": "ko",
        "ห้องสมุด": "th",
        "библиотека": "ru",
        "مكتبة": "ar",
        "पुस्तकालय": "hi",
        "دفتر": "ar2",
        "красивы*": "ru2",
        "чайни*": "ru2",
        "[!warning]": "marks",
        "- [x] sieve": "marks",
        "[12]": "marks",
        "file:///srv/share": "marks",
        "???": "",
    }
    found = {query: sorted(vault.find(query, mode="keyword")) for query in expected}
    assert found == {query: sorted(f"/{name}" for name in names.split()) for query, names in expected.items()}
    assert vault.search("creme")["results"][0]["snippet"] == "A crème brûlée"


def test_no_text_is_a_syntax_error(open_vault):
    vault = open_vault(NOTES)
    pieces = [
        *'()[]"-*:<>\\ ',
        " ",
        "AND",
        "OR",
        "NOT",
        "tag:",
        "path:",
        "kiln",
        "图",
        "\0",
        "%",
        "2031-13-45",
        "ﾞ",
        "ـ",
    ]

    @settings(derandomize=True, database=None, max_examples=500, deadline=None, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=12).map("".join).filter(str.strip))
    def check(query):
        result = vault.search(query, explain=True, highlight=True)
        assert result["total"] >= len(result["results"])
        assert all(0 <= hit["score"] <= 1 for hit in result["results"])

    check()


def test_keyword_search_agrees_with_sets(open_vault):
    pick, words = random.Random(1), ["kiln", "clay", "salt", "slip", "cone"]
    notes = {f"n{number}": pick.choices(words, k=4) for number in range(40)}
    vault = open_vault({f"{name}.md": " ".join(held) for name, held in notes.items()})

    def expression(depth):
        kind = pick.choice(["word", "phrase", *(["and", "or", "not"] * depth)])
        if kind in ("word", "phrase"):
            text = " ".join(pick.choices(words, k=1 if kind == "word" else 2))
            return f'"{text}"' if " " in text else text, {
                name for name, held in notes.items() if text in " ".join(held)
            }
        (a, first), (b, second) = expression(depth - 1), expression(depth - 1)
        return {
            "and": (f"({a} {b})", first & second),
            "or": (f"({a} OR {b})", first | second),
            "not": (f"({a} -{b})", first - second),
        }[kind]

    for _ in range(150):
        query, names = expression(3)
        assert set(vault.find(query, mode="keyword", limit=50)) == {f"/{name}" for name in names}, query


@pytest.mark.parametrize("query", ["", "  ", "a" * 4001, "(" * 33 + "a" + ")" * 33, "NOT " * 40 + "a"])
def test_queries_past_the_limits_are_refused(open_vault, query):
    with pytest.raises(InvalidQuery):
        open_vault().search(query)


def test_pages_cover_an_exact_total_once(open_vault):
    vault = open_vault({f"n{number}.md": "kiln " * (number % 7 + 1) + "clay " * 200 for number in range(130)})
    seen, offset = [], 0
    while offset is not None:
        page = vault.search("kiln", limit=50, offset=offset)
        assert page["total"] == 130
        assert all(len(hit["snippet"]) < 320 for hit in page["results"])
        seen += page["results"]
        offset = page.get("nextOffset")
    assert len({hit["path"] for hit in seen}) == len(seen) == 130
    assert [hit["score"] for hit in seen] == sorted((hit["score"] for hit in seen), reverse=True)


def test_a_note_that_went_unnoticed_is_no_hit(open_vault, root):
    vault = open_vault({"a.md": "kiln", "b.md": "kiln"})
    vault.vault.watcher.worker.stop()
    (root / "a.md").unlink()
    assert vault.find("kiln") == ["/b"]


def test_the_order_of_prefixes_changes_nothing(open_vault):
    many = " ".join(f"s{number}" for number in range(1200))
    vault = open_vault({"many.md": many} | {f"{number}.md": f"s1 con{number}" for number in range(30)})
    assert vault.search("s* con*")["total"] == vault.search("con* s*")["total"] == 30


def test_one_character_is_found_before_any_other(open_vault):
    pairs = " ".join(f"的{chr(0x4E00 + number)}" for number in range(1200))
    assert len(open_vault({"many.md": pairs, "last.md": "的龙"}).find("的")) == 2


def test_an_exclusion_that_empties_the_result_is_pointed_out(open_vault):
    assert "quotes" in open_vault({"a.md": "rm -rf"}).search("rm -rf", mode="keyword")["warnings"][0]


def test_a_filter_on_one_side_of_or_finds_its_notes_in_every_mode(open_vault):
    vault = open_vault({"a.md": "#shop", "b.md": "bread", "c.md": "kiln"})
    assert vault.find("tag:shop OR bread", mode="hybrid") == ["/b", "/a"]
