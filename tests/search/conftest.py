import pytest

from vault_memory.index.embedder import OnnxEmbedder


@pytest.fixture
def embedded(monkeypatch):
    """The texts that the model is given to index."""
    texts, passages = [], OnnxEmbedder.passages
    monkeypatch.setattr(OnnxEmbedder, "passages", lambda self, batch: texts.extend(batch) or passages(self, batch))
    return texts
