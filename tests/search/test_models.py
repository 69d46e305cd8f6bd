import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import hf_hub_download

import vault_memory
from tests.harness import eventually, paths, settle, write_files
from vault_memory.config.places import Places
from vault_memory.config.settings import DEFAULT_MODEL
from vault_memory.vault.indexing.vectors import meaning

NOTES = {"car.md": "The garage replaced the brake pads.", "bread.md": "Bake the loaf with steam."}
TOPICS = [("garage", "automobile"), ("loaf", "sourdough")]


class Endpoint(BaseHTTPRequestHandler):
    """Embeds a text as the topics that it mentions. As a model hub, it has nothing."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], request["model"]))
        self.server.gate.wait()
        vectors = [
            [float(any(word in text for word in topic)) for topic in TOPICS] + [0.1] for text in request["input"]
        ]
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(json.dumps({"data": [{"index": n, "embedding": v} for n, v in enumerate(vectors)]}).encode())

    def do_HEAD(self):
        self.send_error(404)

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen, server.status, server.gate = [], 200, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.gate.set()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("VAULT_MEMORY_MODEL", raising=False)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.gate.set()
        server.shutdown()


def set_embedding(**values):
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())
    write_files(Places.of_user().data, {"settings.toml": f"[embedding]\n{lines}"})


def vectors_state(vault):
    return vault.status()["index"]["vectors"]


def test_an_endpoint_embeds(open_vault, endpoint):
    set_embedding(url=f"{endpoint.url}/v1", model="tiny", key="k")
    assert open_vault(NOTES).find("automobile") == ["/car"]
    assert set(endpoint.seen) == {("/v1/embeddings", "Bearer k", "tiny")}


def test_a_failing_endpoint_leaves_keywords_and_is_caught_up_with(open_vault, endpoint, monkeypatch):
    monkeypatch.setattr(meaning, "_FIRST_RETRY", 0.01)
    monkeypatch.setattr(meaning, "_LAST_RETRY", 0.05)
    set_embedding(url=endpoint.url, model="tiny")
    vault = open_vault(NOTES)
    endpoint.status = 503
    vault.write("/van", "The van is at the garage.")
    result = vault.search("where is the van now?")
    assert (paths(result), result["mode"]) == (["/van"], "keyword")
    assert "503" in result["warnings"][0]
    endpoint.status = 200
    eventually(lambda: sorted(vault.find("automobile")) == ["/car", "/van"])


def test_a_slow_model_holds_up_nothing(root, endpoint):
    set_embedding(url=endpoint.url, model="tiny")
    endpoint.gate.clear()
    write_files(root, NOTES)
    with vault_memory.connect(root) as vault:
        result = vault.search("where were the brake pads replaced?")
        assert paths(result) == ["/car"]
        assert "under way" in result["warnings"][0]
        assert vectors_state(vault)["state"] == "building"
        endpoint.gate.set()
        settle(vault)
        assert paths(vault.search("automobile")) == ["/car"]


def test_changing_the_model_embeds_again_and_mixes_nothing(embedder, open_vault, endpoint, home):
    vault = open_vault(NOTES)
    set_embedding(url=endpoint.url, model="tiny")
    eventually(lambda: endpoint.seen)
    (hit,) = vault.settled().search("sourdough", mode="semantic")["results"]
    assert (hit["path"], hit["score"]) == ("/bread", 1)
    assert len(list(home.rglob("embeddings.sqlite"))) == 1


def test_a_model_in_a_folder(embedder, open_vault, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for source, name in (("onnx/model_quantized.onnx", "model.onnx"), ("tokenizer.json", "tokenizer.json")):
        shutil.copy(hf_hub_download(DEFAULT_MODEL, source, local_files_only=True), folder / name)
    set_embedding(model=str(folder))
    assert open_vault(NOTES).find("automobile repair") == ["/car"]


def test_a_missing_model_is_explained_and_all_else_works(root, endpoint, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_HOME", str(tmp_path / "no models"))
    monkeypatch.setenv("HF_ENDPOINT", endpoint.url)
    write_files(root, NOTES)
    with vault_memory.connect(root) as vault:
        settle(vault)
        assert vectors_state(vault)["state"] == "unavailable"
        vault.write("/van", "The van needs a new clutch.")
        result = vault.search("what does the van need?")
        assert paths(result) == ["/van"]
        assert "could not be downloaded" in result["warnings"][0]


def test_a_vault_cannot_name_an_endpoint(open_vault, endpoint, monkeypatch):
    monkeypatch.setenv("VAULT_MEMORY_MODEL", "none")
    vault = open_vault(NOTES | {".vault-memory/config.toml": f'[embedding]\nurl = "{endpoint.url}"\n'})
    assert "embedding" in vault.status()["problems"][0]["message"]
    assert endpoint.seen == []
