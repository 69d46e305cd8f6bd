import json
import secrets
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from tests.harness import eventually, paths, save_whole
from tests.search.chroma import Chroma, Database, gate_to
from vault_memory.config.places import Places
from vault_memory.config.settings import VectorSettings
from vault_memory.errors import Unavailable
from vault_memory.index import chroma_server
from vault_memory.index.chroma_server import ChromaServer
from vault_memory.index.embedder import OnnxEmbedder
from vault_memory.vault.indexing.vectors import meaning, remote_vectors

NOTES = {"car.md": "The garage replaced the brake pads.", "bread.md": "Bake the loaf with steam."}
SKY = "The telescope showed the rings of Saturn."
QUESTION = "where were the brake pads replaced?"


@pytest.fixture(scope="module")
def chroma(tmp_path_factory):
    server = Chroma(tmp_path_factory.mktemp("chroma"))
    try:
        server.start()
        yield server
    finally:
        server.kill()


@pytest.fixture
def gate(chroma):
    with gate_to(chroma) as gate:
        yield gate


@cache
def loaded_once(settings):
    return OnnxEmbedder(settings, lambda done, total: None)


@pytest.fixture
def database(chroma, embedder, monkeypatch):
    for name in ("_FIRST_RETRY", "_LAST_RETRY", "_CHECK_SECONDS"):
        monkeypatch.setattr(remote_vectors, name, 0.05)
    monkeypatch.setattr("vault_memory.index.embedder.OnnxEmbedder", lambda settings, _: loaded_once(settings))
    monkeypatch.setattr(meaning, "_HEAD_START", 0)
    monkeypatch.setattr(meaning, "_EDITS_WAIT", 0.02)
    return Database(chroma, secrets.token_hex(4))


@pytest.fixture
def configure(database):
    """Writes the user's settings, and has any open vault read them."""

    def write(*vaults, more="", **values):
        lines = "".join(f"{name} = {json.dumps(v)}\n" for name, v in {"database": database.name, **values}.items())
        (places := Places.of_user()).data.mkdir(parents=True, exist_ok=True)
        save_whole(places.settings, f"[vectors]\n{lines}{more}")
        for vault in vaults:
            vault.vault.reload_settings()

    return write


def vectors(vault):
    return vault.status()["index"]["vectors"]


def ready(vault):
    eventually(lambda: vectors(vault)["state"] == "ready")
    return vault


def by_meaning(vault, query, **options):
    result = vault.search(query, mode="semantic", **options)
    assert (result["mode"], result.get("warnings")) == ("semantic", None)
    return paths(result)


def queries(gate):
    return sum(path.endswith("/query") for path, _ in gate.seen)


def test_the_server_is_searched_and_gets_only_ids_and_vectors(configure, gate, database, open_vault, home):
    gate.key = "ck-sesame"
    configure(url=f"{gate.url}/api/v2/", key=gate.key)
    vault = open_vault(NOTES | {"van.md": "The van is at the garage for new brakes."})
    before = queries(gate)
    assert by_meaning(vault, "sourdough baking") == ["/bread"]
    assert vault.links("/car")["related"][0]["path"] == "/van"
    assert queries(gate) == before + 2
    vault.write("/sky", SKY)
    assert by_meaning(vault, "astronomy and planets") == ["/sky"]
    ready(vault).delete("/sky", permanent=True)
    eventually(lambda: len(database.ids()) == 3)
    assert {frozenset(json.loads(body)) for path, body in gate.seen if path.endswith("/upsert")} == {
        frozenset({"ids", "embeddings"})
    }
    assert not [word for word in ("garage", "bread", "sourdough", "Saturn") if word in str(gate.seen)]
    assert not list(home.rglob("chroma.sqlite3"))
    assert gate.key not in next(home.rglob("chroma-server.json")).read_text()


def test_a_server_that_goes_away_is_caught_up_with(configure, chroma, database, open_vault, embedded):
    configure(url=chroma.url)
    vault = open_vault(NOTES)
    before = database.ids()
    chroma.kill()
    try:
        result = vault.search(QUESTION)
        assert (paths(result), result["mode"]) == (["/car"], "keyword")
        assert f"The Chroma server {chroma.url} cannot be reached" in result["warnings"][0]
        vault.write("/sky", SKY)
        vault.delete("/bread", permanent=True)
        eventually(lambda: len(embedded) == 3 and len(vault.vault.meaning.model.store.stamps) == 2)
        vault.close()
        vault = open_vault()
        assert vectors(vault)["state"] == "unavailable"
        assert "cannot be reached" in vectors(vault)["reason"]
        assert "cannot be reached" in vault.doctor()["findings"][0]["message"]
        assert "cannot be reached" in vault.links("/car")["warnings"][0]
        assert vault.health()["status"] == "degraded"
    finally:
        chroma.start()
    assert by_meaning(ready(vault), "astronomy and planets") == ["/sky"]
    assert vault.health()["status"] == "healthy"
    assert (len(after := database.ids()), len(after & before), len(embedded)) == (2, 1, 3)


def test_an_idle_vault_mends_an_older_or_empty_server(configure, chroma, database, open_vault, embedded):
    configure(url=chroma.url)
    vault = open_vault(NOTES)
    older = database.records()
    vault.write("/bread", SKY)
    assert by_meaning(vault, "astronomy and planets") == ["/bread"]
    ready(vault)
    present = database.ids()
    assert len(present) == len(older)
    for damage in (lambda: database.restore(older), database.empty):
        damage()
        eventually(lambda: database.collections() and database.ids() == present)
    assert by_meaning(ready(vault), "astronomy and planets") == ["/bread"]
    assert len(embedded) == 3


def test_a_hanging_server_holds_up_one_search_and_nothing_else(configure, gate, open_vault, monkeypatch):
    configure(url=gate.url)
    vault = open_vault(NOTES)
    before = queries(gate)
    gate.open.clear()
    with monkeypatch.context() as patch, ThreadPoolExecutor() as pool:
        patch.setattr(chroma_server, "_QUICK_SECONDS", 60)
        waiting = pool.submit(vault.search, QUESTION)
        eventually(lambda: queries(gate) > before)
        vault.write("/sky", SKY)
        assert vault.find("telescope") == ["/sky"]
        assert not waiting.done()
        patch.setattr(chroma_server, "_QUICK_SECONDS", 0.1)
        for _ in range(3):
            result = vault.search(QUESTION)
            assert (paths(result), result["mode"]) == (["/car"], "keyword")
            assert "did not answer in time" in result["warnings"][0]
        assert queries(gate) == before + 2
        gate.open.set()
    assert by_meaning(ready(vault), "astronomy and planets") == ["/sky"]


def test_many_notes_and_a_filter_behind_them(configure, chroma, database, open_vault, home, monkeypatch):
    for module in (chroma_server, remote_vectors):
        monkeypatch.setattr(module, "MOST_RECORDS", 7)
    configure(url=chroma.url)
    crowd = {f"crowd/{number}.md": f"Automobile repairs cost {number}." for number in range(10)}
    vault = open_vault(crowd | {"home/car.md": NOTES["car.md"]})
    assert by_meaning(vault, "automobile repairs", folder="home") == ["/home/car"]
    assert len(by_meaning(vault, "automobile repairs", limit=50)) == 11
    vault.close()
    shutil.rmtree(vault.root / "crowd")
    shutil.rmtree(home / "cache")
    open_vault()
    assert len(database.ids()) == 1


def test_copies_on_two_computers_keep_apart(configure, chroma, database, open_vault, root, tmp_path, monkeypatch):
    configure(url=chroma.url)
    first = open_vault(NOTES)
    (own,) = database.collections().items()
    shutil.copytree(root, copy := tmp_path / "copy")
    monkeypatch.setenv("VAULT_MEMORY_HOME", str(tmp_path / "other home"))
    configure(url=chroma.url)
    second = open_vault({"car.md": SKY}, at=copy)
    assert second.vault.checkout.id == first.vault.checkout.id
    before = database.collections()
    second.reindex()
    eventually(lambda: len(now := database.collections()) == 2 and now != before)
    configure(second, url=chroma.url, more='[embedding]\npassage_prefix = "note: "\n')
    eventually(lambda: len(now := database.collections()) == 2 and now.keys() != before.keys())
    assert own in database.collections().items()
    assert by_meaning(ready(second), "astronomy and planets") == ["/car"]
    assert by_meaning(first, "automobile repair") == ["/car"]


def test_switching_embeds_nothing_and_leaves_nothing(configure, gate, database, open_vault, embedded, home):
    gate.key = "ck-sesame"
    vault = open_vault(NOTES)
    configure(vault, url=gate.url.removeprefix("http://"))
    eventually(lambda: "vectors.url is not" in vectors(vault).get("reason", ""))
    assert vault.find(QUESTION) == ["/car"]
    configure(vault, url=gate.url, key="ck-wrong")
    eventually(lambda: "refused the key" in vectors(vault).get("reason", ""))
    assert "ck-wrong" not in str([vault.status(), vault.doctor(), vault.search(QUESTION)])
    configure(vault, url=gate.url, key=gate.key)
    ready(vault).write("/sky", SKY)
    eventually(lambda: len(database.ids()) == 3)
    assert not list(home.rglob("chroma.sqlite3"))
    configure(vault)
    eventually(lambda: not database.collections())
    assert by_meaning(ready(vault), "astronomy and planets") == ["/sky"]
    assert len(embedded) == 3


@pytest.mark.parametrize("url", ["http://", "http://127.0.0.1:port", "http://a:sesame@127.0.0.1", "http://[?k=sesame"])
def test_a_bad_address_is_not_repeated(url):
    with pytest.raises(Unavailable, match=r"^vectors\.url is not") as caught:
        ChromaServer(VectorSettings(url=url))
    assert "sesame" not in caught.value.message


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (None, r"Database \[missing\] does not exist.*vectors\.database"),
        ((200, b"<html>"), "does not answer as Chroma does"),
        ((200, b"[]"), "does not answer as Chroma does"),
        ((302, b""), "redirects"),
        ((502, b"<html>"), "HTTP 502. Check that it is running"),
        ((500, b'{"message": "ck-sesame is over its quota"}'), r"\(\[REDACTED\] is over its quota\)"),
    ],
)
def test_a_refusal_names_its_cause(gate, answer, message):
    gate.key, gate.answer = "ck-sesame", answer
    server = ChromaServer(VectorSettings(url=gate.url, key=gate.key, database="missing"))
    with pytest.raises(Unavailable, match=message):
        server.collection("passages")
    server.close()
