"""Text into unit vectors, by a local ONNX model or an OpenAI-compatible endpoint."""

import hashlib
import math
import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vault_memory.config.settings import DEFAULT_MODEL, EmbeddingSettings
from vault_memory.errors import Unavailable
from vault_memory.index.analysis import terms_of, words_of
from vault_memory.llm.endpoint import Endpoint

Vectors = NDArray[np.float32]
Progress = Callable[[int, int], None]
"""Told the bytes downloaded and the bytes in all."""

_TOKENS = 256
_HUB_SECONDS = 30
_LEGIBLE_PIECE = 3.5
"""Characters. Real words split into longer pieces than made-up ones do."""
_CHARACTERS = 4000
_MODEL_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class Embedder(Protocol):
    identity: str
    """The same only for embedders whose vectors can be compared."""

    def passages(self, texts: Sequence[str]) -> Vectors: ...

    def query(self, text: str) -> Vectors: ...

    def has_word(self, word: str) -> bool:
        """Whether the model's vocabulary has it, which shows that it is no typo."""

    def can_read(self, text: str) -> bool:
        """False if the model would take every word apart, as it does nonsense and languages that it never learnt."""


def load_embedder(settings: EmbeddingSettings, progress: Progress) -> Embedder:
    """Downloads the model if need be. Raises Unavailable, with the reason, if it cannot be had."""
    return EndpointEmbedder(settings) if settings.url else OnnxEmbedder(settings, progress)


def _identity(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _unit(vectors: Any) -> Vectors:
    rows = np.asarray(vectors, np.float32)
    scaled: Vectors = rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-12)
    return scaled


class OnnxEmbedder:
    def __init__(self, settings: EmbeddingSettings, progress: Progress) -> None:
        self._settings = settings
        default_files = _MODEL_FILES[:1] if settings.model == DEFAULT_MODEL else _MODEL_FILES
        model = _fetch(settings.model, [settings.file] if settings.file else default_files, progress)
        vocabulary = _fetch(settings.model, ["tokenizer.json"], progress)
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime
        import tokenizers

        options = onnxruntime.SessionOptions()
        # Passages are too short to share out well, so each thread embeds its own.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        try:
            self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
            tokenizer = tokenizers.Tokenizer.from_file(str(vocabulary))
        except Exception as error:
            raise Unavailable(f"The model {settings.model} cannot be loaded: {error}") from error
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._unknown = {self._tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        with model.open("rb") as file:
            weights = hashlib.file_digest(file, "sha256").hexdigest()
        self.identity = _identity(weights, settings.pooling, settings.passage_prefix)

    def passages(self, texts: Sequence[str]) -> Vectors:
        # One at a time: a quantised model scales by the whole batch, so a vector would depend on its neighbours.
        return np.stack([self._embed(self._settings.passage_prefix + text) for text in texts])

    def query(self, text: str) -> Vectors:
        return self._embed(self._settings.query_prefix + text)

    def has_word(self, word: str) -> bool:
        return any(self._pieces(form) == 1 for form in {word, *terms_of(word)})

    def can_read(self, text: str) -> bool:
        words = [word for word in words_of(text) if not word.isdigit()]
        # Text without spaces arrives as pairs of characters, of which a model that knows it has some whole.
        return any(self._pieces(word) <= max(len(word) > 1, len(word) / _LEGIBLE_PIECE) for word in words)

    def _pieces(self, word: str) -> float:
        pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
        return math.inf if self._unknown.intersection(pieces) else len(pieces)

    def _embed(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text[:_CHARACTERS]).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        if states.ndim == 2:
            states = states[0] if self._settings.pooling == "first" else states.mean(axis=0)
        return _unit(states)


def _fetch(model: str, names: Sequence[str], progress: Progress) -> Path:
    """The first of these files that the model has. The network is used only if none is at hand."""
    if (folder := Path(model).expanduser()).is_absolute():
        if found := next((folder / name for name in names if (folder / name).is_file()), None):
            return found
        raise Unavailable(f"The model folder {folder} has no {' or '.join(names)}. Check embedding.model.")
    import huggingface_hub

    # Its messages belong in the owner's log, and not on the terminal.
    huggingface_hub.logging.get_logger().handlers.clear()
    huggingface_hub.logging.enable_propagation()

    failure: Exception | None = None
    try:
        for name in names:
            if isinstance(cached := huggingface_hub.try_to_load_from_cache(model, name), str):
                return Path(cached)
    except ValueError as error:
        raise Unavailable(f"{model} is neither a model's name nor a folder's full path.") from error
    for name in names:
        try:
            progress(0, 0)
            # This fails at once, and with the cause, where the download would first retry for half a minute.
            huggingface_hub.get_hf_file_metadata(huggingface_hub.hf_hub_url(model, name), timeout=_HUB_SECONDS)
            return Path(huggingface_hub.hf_hub_download(model, name, tqdm_class=_reporter(progress)))
        # Its HTTP client's errors have no common base.
        except Exception as error:
            failure = error
    reason = str(failure).partition("\n")[0][:200]
    raise Unavailable(f"The model {model} is not on this machine and could not be downloaded ({reason})") from failure


def _reporter(progress: Progress) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Reporter(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **{**options, "disable": True})  # type: ignore[no-untyped-call]
            self._done = options.get("initial") or 0

        def update(self, n: float | None = 1) -> None:
            self._done += n or 0
            progress(int(self._done), int(self.total or 0))

    # Its default lock is shared between processes, and would leave a helper process behind.
    Reporter.set_lock(threading.RLock())
    return Reporter


class EndpointEmbedder:
    _BATCH = 32

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._endpoint = Endpoint("embedding", settings.url or "", "/embeddings", settings.key)
        self.identity = _identity(self._endpoint.url, settings.model, settings.passage_prefix, len(self.query("size")))

    def passages(self, texts: Sequence[str]) -> Vectors:
        texts = [self._settings.passage_prefix + text for text in texts]
        batches = (texts[at : at + self._BATCH] for at in range(0, len(texts), self._BATCH))
        return np.concatenate([self._post(batch, seconds=120) for batch in batches])

    def query(self, text: str) -> Vectors:
        vector: Vectors = self._post([self._settings.query_prefix + text], seconds=15)[0]
        return vector

    def has_word(self, word: str) -> bool:
        """An endpoint does not show its vocabulary."""
        return False

    def can_read(self, text: str) -> bool:
        return True

    def _post(self, texts: Sequence[str], seconds: float) -> Vectors:
        # No retries: a search may be waiting, and the indexer comes back by itself after a failure.
        body = {"model": self._settings.model, "input": [text[:_CHARACTERS] for text in texts]}
        reply = self._endpoint.post(body, seconds=seconds)
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            vectors = _unit([row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))])
            if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(vectors).all():
                return vectors
        raise self._endpoint.failure("did not answer with one vector for each text")
