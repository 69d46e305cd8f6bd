"""Words inside words, and languages other than English."""

import json

import pytest

from tests.harness import OpenVault, eventually, paths, write_files
from vault_memory.config.places import Places
from vault_memory.config.settings import DEFAULT_MODEL
from vault_memory.errors import Unavailable
from vault_memory.index.embedder import load_embedder
from vault_memory.index.languages import languages_of
from vault_memory.index.model_choice import MULTILINGUAL_MODEL

ENGLISH = {
    "en/Refunds.md": "You can have your payment refunded within a week of buying, if you write to us.",
    "en/Limits.md": "The largest file that can be synced is 200 MB. The dark theme does not change that.",
}
GERMAN = {
    "de/Tasten.md": "Ein Tastenkürzel öffnet die Suche. Melde dich an, wenn du es ändern willst und es nicht geht.",
    "de/Ofen.md": "Die Häuser in Köln haben einen Keller, und dort ist die Brennofentemperatur nicht zu hoch.",
}


@pytest.mark.parametrize(
    ("text", "main", "stemmed"),
    [
        ("The war is over, and the man has a hat.", "english", None),
        ("We met Müller in the café.", "english", None),
        ("kiln glaze", None, None),
        ("".join(f"https://github.com/a/b{n}\n" for n in range(9)) + "https://heise.de/x", None, None),
        ("pip install -e . && ls -la && du -sh os.path", None, None),
        ("Häuser, Köln", None, "german"),
        ("Wie groß darf eine Datei sein?", "german", "german"),
        ("Les fichiers sont dans le dossier.", "french", "french"),
        ("¿Dónde están los archivos de la casa?", "spanish", "spanish"),
        ("Waar zijn de bestanden van het huis?", "dutch", "dutch"),
        ("Gdzie są pliki, które się nie otwierają?", "polish", "polish"),
        ("Как настроить Obsidian Sync?", "cyrillic", None),
        ("Obsidianの設定を開く", "cjk", None),
        ("파일을 어떻게 여나요", "hangul", None),
    ],
)
def test_a_language_is_told(text, main, stemmed):
    assert languages_of(text) == (main, stemmed)


@pytest.mark.parametrize(
    ("text", "query", "marked"),
    [
        ("Call loadKilnSchedule first.", "kiln schedule", "loadKilnSchedule"),
        ("An HTTPServerError came.", "server errors", "HTTPServerError"),
        ("Call parseURLs with userIDs.", "urls", "parseURLs"),
        ("Bu ay müşterilerimize faturaları gönderdik ve çok iyi oldu.", "fatura", "faturaları"),
        ("It is fixed in v2.10.3 now.", "2.10.3", "v2"),
        ("Häuser, Köln, Brennofentemperatur", "Haus", "Häuser"),
        ("Häuser, Köln, Brennofentemperatur", "koeln", "Köln"),
        ("Häuser, Köln, Brennofentemperatur", "Brennofen", "Brennofentemperatur"),
        ("Häuser, Köln, Brennofentemperatur", "Temperaturen", "Brennofentemperatur"),
        ("Das ist ein Tastenkürzel.", "Tastenkürzeln", "Tastenkürzel"),
        ("Les images sont téléchargées par le serveur.", "télécharger", "téléchargées"),
        ("Las canciones de la casa son largas.", "canción", "canciones"),
        ("Bilarna står i garaget och är rena.", "bil", "Bilarna"),
        ("The Prophet ﷺ said so.", "prophet ﷺ", "ﷺ"),
    ],
)
def test_a_word_is_found_in_its_other_forms_and_inside_longer_ones(open_vault, text, query, marked):
    vault = open_vault({"a.md": f"{'1 ' * 3}{text}", "b.md": "The other note."})
    for _ in ("in memory", "on disk"):
        (hit,) = (result := vault.search(query, mode="keyword", highlight=True))["results"]
        assert (hit["path"], result.get("suggestion")) == ("/a", None)
        assert marked in [hit["snippet"][start:end] for start, end in hit["highlights"]["snippet"]]
        vault.vault.keyword.commit()


def test_a_whole_word_comes_before_a_part_and_only_it_is_excluded_or_quoted(open_vault):
    vault = open_vault({"part.md": "Notes on JavaScript", "whole.md": "Notes on Java"})
    assert [vault.find(query) for query in ("java", "notes -java", '"java"')] == [
        ["/whole", "/part"],
        ["/part"],
        ["/whole"],
    ]


def test_another_languages_stems_do_not_reach_english_notes(open_vault):
    vault = open_vault({"en.md": "The corn is in the field.", "de.md": "Das ist das corn von der Messe."})
    assert vault.find("corner", mode="keyword") == ["/de"]


def test_a_phrase_is_found_in_a_note_that_was_just_edited(open_vault):
    vault = open_vault({"a.md": "gas kiln"})
    assert vault.find('"gas kiln"') == ["/a"]
    vault.write("/a", "# A kiln\n\n## Kiln two\n\n## Kiln three\n\nA gas kiln.\n")
    assert vault.find('"gas kiln"') == ["/a"]


@pytest.mark.parametrize("notes", [ENGLISH, ENGLISH | GERMAN], ids=["english", "mixed"])
def test_a_word_of_another_language_is_no_typo(open_vault, notes):
    vault = open_vault(notes)
    for query in ("Wie groß darf eine Datei sein?", "Bekomme ich mein Geld zurück?", "Geld"):
        assert "suggestion" not in vault.search(query), query
    assert vault.search("Tastnekürzel").get("suggestion") == ("tastenkürzel" if "de/Ofen.md" in notes else None)


def test_a_question_is_searched_without_quotes_that_no_note_has(open_vault):
    result = open_vault(ENGLISH).search('Is the "night theme" dark?')
    assert (paths(result), "without its quotes" in result["warnings"][0]) == (["/en/Limits"], True)


def model_of(vault):
    return vault.settled().status()["index"]["vectors"].get("model")


def test_an_english_vault_keeps_its_model_and_says_when_a_question_is_beyond_it(embedder, open_vault):
    vault = open_vault(ENGLISH | {"Dessert.md": "Crème brûlée"})
    assert "not to be in English" in vault.search("Bekomme ich mein Geld zurück?")["warnings"][0]
    assert ("warnings" in vault.search("Can I get my money back?"), model_of(vault)) == (False, DEFAULT_MODEL)


def test_a_vault_that_is_largely_in_another_language_gets_a_model_that_reads_it(embedder, open_vault, root):
    vault = open_vault(ENGLISH)
    write_files(root, GERMAN)
    eventually(lambda: vault.find("Keller"))
    eventually(lambda: model_of(vault) not in (None, DEFAULT_MODEL))
    result = vault.search("Bekomme ich mein Geld zurück?", folder="/en")
    assert (paths(result)[0], "warnings" in result) == ("/en/Refunds", False)
    assert vault.find("Which keyboard shortcut opens the search?")[0] == "/de/Tasten"
    assert vault.find("How long should sourdough bread be baked?") == []
    vault.batch([{"op": "delete", "path": path} for path in GERMAN])
    eventually(lambda: model_of(vault) == DEFAULT_MODEL)


def test_a_named_model_stays(embedder, open_vault):
    write_files(Places.of_user().data, {"settings.toml": f"[embedding]\nmodel = {json.dumps(DEFAULT_MODEL)}\n"})
    assert model_of(open_vault(GERMAN)) == DEFAULT_MODEL


def test_without_the_multilingual_model_the_english_one_serves_and_status_says_why(embedder, root):
    told = []

    def offline(settings, progress):
        if settings.model == DEFAULT_MODEL:
            return load_embedder(settings, progress)
        progress(1_000_000, 214_000_000)
        told.append(eventually(lambda: opened)[0].status()["index"]["vectors"]["reason"])
        raise Unavailable(f"The model {settings.model} could not be downloaded")

    write_files(root, GERMAN)
    opened = []
    opened.append(vault := OpenVault(root, load=offline))
    try:
        assert model_of(vault) == DEFAULT_MODEL
        assert MULTILINGUAL_MODEL in vault.status()["index"]["vectors"]["reason"]
        assert told[0].startswith(f"the model {MULTILINGUAL_MODEL} is downloading (0% of 214 MB), since")
    finally:
        vault.close()
