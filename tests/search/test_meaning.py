import json
import shutil
from pathlib import Path

import pytest

from tests.benchmarks.quality import scores
from tests.harness import eventually, write_files
from vault_memory.config.places import Places
from vault_memory.config.settings import EmbeddingSettings
from vault_memory.index.cross_encoder import CrossEncoder
from vault_memory.index.vectors import CONFIGURATION
from vault_memory.vault.indexing.vectors.embeddings import Embedded

JUDGED = json.loads(Path(__file__).with_name("judged.json").read_bytes())
NOTES, QUERIES = JUDGED["notes"], JUDGED["queries"]
CAR = "what did automobile repairs cost"

pytestmark = pytest.mark.usefixtures("embedder")


def answers(vault):
    return [vault.search(query["query"], mode="hybrid")["results"] for query in QUERIES]


def test_quality_floor(open_vault):
    found = [[f"{hit['path'][1:]}.md" for hit in hits] for hits in answers(open_vault(NOTES))]
    measured = scores(found, QUERIES)
    assert measured["recall@5"] >= 0.9
    assert measured["MRR"] >= 0.85


def test_a_question_that_shares_no_word_finds_its_note(open_vault):
    vault = open_vault(NOTES)
    assert vault.find(" OR ".join(CAR.split())) == []
    for mode, ran in (("auto", "hybrid"), ("hybrid", "hybrid"), ("semantic", "semantic")):
        result = vault.search(CAR, mode=mode)
        assert (result["results"][0]["path"], result["mode"]) == ("/home/car", ran)
        assert result.keys().isdisjoint({"warnings", "suggestion"})


def test_nonsense_finds_nothing(open_vault):
    vault = open_vault(NOTES)
    for mode in ("auto", "hybrid", "semantic"):
        for query in ("xqzvt", "flurbix wozzent kraplo", "asdfgh jklqwe zxcvbn mnbvc", "ыфвап ролдж"):
            assert vault.search(query, mode=mode)["total"] == 0, query


def test_exclusions_phrases_and_filters_bind_in_every_mode(open_vault):
    vault = open_vault(NOTES)
    for mode in ("hybrid", "semantic"):
        assert "/home/car" not in vault.find(f"{CAR} -garage", mode=mode)
        assert "/home/car" not in vault.find(f"{CAR} path:work", mode=mode)
        assert "/home/car" not in vault.find(CAR, mode=mode, folder="work")
        assert vault.find(f'{CAR} "brake pads"', mode=mode) == ["/home/car"]
        assert vault.find(f'{CAR} "pads brake"', mode=mode) == []


def test_a_filter_finds_its_note_behind_many_nearer_ones(open_vault):
    crowd = {f"crowd/{number}.md": f"Automobile repairs cost {number}." for number in range(100)}
    assert open_vault(NOTES | crowd).find(CAR, mode="semantic", folder="home")[0] == "/home/car"


def test_changes_reach_the_very_next_search(open_vault):
    vault = open_vault(NOTES)
    vault.write("/new", "The telescope showed the rings of Saturn.")
    assert vault.find("astronomy and planets", mode="semantic") == ["/new"]
    vault.move("/new", "/sky/night")
    assert vault.find("astronomy and planets", mode="semantic") == ["/sky/night"]
    vault.write("/sky/night", "Knitting a scarf.")
    assert vault.find("astronomy and planets", mode="semantic") == []
    vault.delete("/sky/night")
    assert "/sky/night" not in vault.find("knitting a scarf", mode="semantic")
    assert vault.settled().vault.meaning.model.store.index.count() == len(NOTES)


def test_related_notes(open_vault):
    related = [note["path"] for note in open_vault(NOTES).links("/work/backup")["related"]]
    assert related[0].startswith("/work/")
    assert {"/work/backup", "/home/bread"}.isdisjoint(related)


def test_nothing_is_embedded_twice(open_vault, root, embedded):
    vault = open_vault(NOTES)
    assert len(embedded) == len(NOTES)
    write_files(root, NOTES)
    (root / "home").rename(root / "house")
    eventually(lambda: vault.find(CAR)[:1] == ["/house/car"])
    vault.reindex()
    assert vault.settled().find(CAR)[0] == "/house/car"
    vault.close()
    assert open_vault().find(CAR)[0] == "/house/car"
    assert len(embedded) == len(NOTES)


def test_deleting_the_cache_changes_no_result(open_vault, home):
    before = answers(vault := open_vault(NOTES))
    vault.close()
    shutil.rmtree(home / "cache")
    assert answers(open_vault()) == before


@pytest.mark.parametrize("name", ["chroma.sqlite3", "embeddings.sqlite", "opening", "header.bin"])
def test_a_damaged_store_heals(open_vault, home, monkeypatch, name):
    # Or Chroma would keep so few vectors in its log alone, and never read its graph's files.
    monkeypatch.setitem(CONFIGURATION["hnsw"], "sync_threshold", 10)
    before = answers(vault := open_vault(NOTES))
    vault.close()
    if name == "opening":
        next(home.rglob("embeddings.sqlite")).with_name(name).touch()
    else:
        file = next(home.rglob(name))
        file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert answers(open_vault()) == before


def test_a_write_that_reached_chroma_alone_is_undone(open_vault):
    # More than are sampled when the store is opened.
    store = (vault := open_vault({f"{number}.md": f"Glaze {number}" for number in range(40)})).vault.meaning.model.store
    held = store.of_notes(store.stamps)
    note = sorted(held)[1]
    # A row that cannot be stored stops the write just where a crash would.
    with pytest.raises(OverflowError):
        store.mirror({note: Embedded(2**70, [], -held[note])})
    vault.close()
    assert open_vault().vault.meaning.model.store.index.holds(held)


def test_rank_fusion_is_a_setting(open_vault):
    vault = open_vault(NOTES | {".vault-memory/config.toml": '[search]\nfusion = "ranks"\n'})
    first = vault.search("why was the database so slow", explain=True)["results"][0]
    assert first["path"] == "/work/database"
    assert first["explanation"]["signals"].keys() == {"words", "meaning"}


def test_reranking_reorders_the_best_hits_alike_on_every_page(open_vault):
    notes = {f"talk{n}.md": f"How hot does the kiln get? We asked how hot the kiln gets on day {n}." for n in range(3)}
    vault = open_vault(
        notes | {"answer.md": "The kiln does get as hot as 1,280 degrees Celsius.", "far.md": "A hot kiln"}
    )
    question = "How hot does the kiln get in degrees?"
    whole = vault.search(question, rerank=True)
    scores, order = [hit["score"] for hit in whole["results"]], [hit["path"] for hit in whole["results"]]
    assert ("warnings" in whole, order[0], scores) == (False, "/answer", sorted(scores, reverse=True))
    assert sorted(order) == sorted(vault.find(question))
    assert [path for at in range(5) for path in vault.find(question, rerank=True, limit=1, offset=at)] == order


def test_the_cross_encoder_knows_an_answer_and_a_missing_one_is_explained(open_vault, home, tmp_path):
    encoder, question = CrossEncoder(EmbeddingSettings().reranker), "How many people live in Berlin?"
    answer, other = encoder.scores(question, ["Berlin has 3.5 million inhabitants.", "Berlin has many museums."])
    assert answer > 5 > 0 > other
    write_files(Places.of_user().data, {"settings.toml": f"[embedding]\nreranker = {json.dumps(str(tmp_path))}\n"})
    result = open_vault(NOTES).search("cost OR garage OR bread", rerank=True)
    assert (bool(result["results"]), "not reranked" in result["warnings"][0]) == (True, True)
