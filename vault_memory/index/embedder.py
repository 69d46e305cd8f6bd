"""Text into unit vectors, by a local ONNX model or an OpenAI-compatible endpoint."""

import hashlib
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vault_memory.config.settings import EmbeddingSettings
from vault_memory.index.analysis import is_unspaced, terms_of, words_of
from vault_memory.index.local_model import ONNX_FILES, WEIGHTS, LocalModel, Progress
from vault_memory.index.model_choice import with_known_traits
from vault_memory.llm.endpoint import Busy, Endpoint

Vectors = NDArray[np.float32]

PROBE = "size"
"""A text that any endpoint which works will embed."""
_TOKENS = 256
_LEGIBLE_PIECE = 3.5
"""The characters of a legible piece. Real words split into longer pieces than made-up ones do."""
_CHARACTERS = 4000
_MANY_LANGUAGES = 100_000
"""A vocabulary of this size is that of a model which reads every script."""


class Embedder(Protocol):
    identity: str
    """The same only for embedders whose vectors can be compared."""

    def passages(self, texts: Sequence[str]) -> Vectors: ...

    def query(self, text: str) -> Vectors: ...

    def has_word(self, word: str) -> bool:
        """Whether the model's vocabulary has the word, which shows that it is no typo."""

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
        self._settings = settings = with_known_traits(settings)
        files = [settings.file] if settings.file else [*ONNX_FILES, WEIGHTS]
        self._model = LocalModel(settings.model, files, _TOKENS, progress)
        self._tokenizer = tokenizer = self._model.tokenizer
        self._unknown = {tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        self._space, self._is_multilingual = tokenizer.token_to_id("▁"), tokenizer.get_vocab_size() > _MANY_LANGUAGES
        with self._model.file.open("rb") as file:
            weights = hashlib.file_digest(file, "sha256").hexdigest()
        self.identity = _identity(weights, settings.pooling, settings.passage_prefix)

    def passages(self, texts: Sequence[str]) -> Vectors:
        # One at a time: a quantised model scales by the whole batch, so a vector would depend on its neighbours.
        return np.stack([self._embed(self._settings.passage_prefix + text) for text in texts])

    def query(self, text: str) -> Vectors:
        return self._embed(self._settings.query_prefix + text)

    def has_word(self, word: str) -> bool:
        return any(self._pieces(form) == 1 for form in {word, word.lower(), word.title(), *terms_of(word)})

    def can_read(self, text: str) -> bool:
        words = [word for word in words_of(text) if not word.isdigit()]
        if self._is_multilingual and any(map(is_unspaced, words)):
            return True
        # Text without spaces arrives as pairs of characters, of which a model that knows it has some whole.
        return any(self._pieces(word) <= max(len(word) > 1, len(word) / _LEGIBLE_PIECE) for word in words)

    def _pieces(self, word: str) -> float:
        pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
        return math.inf if self._unknown.intersection(pieces) else sum(piece != self._space for piece in pieces)

    def _embed(self, text: str) -> Vectors:
        states = self._model.run(text[:_CHARACTERS])
        if states.ndim == 2:
            states = states[0] if self._settings.pooling == "first" else states.mean(axis=0)
        return _unit(states)


class EndpointEmbedder:
    _BATCH = 32
    _BRIEF_SECONDS, _LONGEST_PAUSE = 2.0, 60.0

    def __init__(self, settings: EmbeddingSettings) -> None:
        self._settings = settings
        self._endpoint = Endpoint("embedding", settings.url or "", "/embeddings", settings.key)
        self._pause, self._paused_until, self._why_paused = 0.0, 0.0, ""
        self.identity = _identity(self._endpoint.url, settings.model, settings.passage_prefix, len(self.query(PROBE)))

    def passages(self, texts: Sequence[str]) -> Vectors:
        """Once the endpoint says that it is busy, this raises `Busy` without asking, for as long as it said."""
        if (rest := self._paused_until - time.monotonic()) > 0:
            raise Busy(self._why_paused, rest)
        texts = [self._settings.passage_prefix + text for text in texts]
        batches = (texts[at : at + self._BATCH] for at in range(0, len(texts), self._BATCH))
        try:
            vectors = np.concatenate([self._post(batch, seconds=120) for batch in batches])
        except Busy as busy:
            self._pause = busy.seconds or min(2 * self._pause or 1, self._LONGEST_PAUSE)
            self._paused_until, self._why_paused = time.monotonic() + self._pause, busy.message
            raise Busy(busy.message, self._pause) from None
        self._pause = 0
        return vectors

    def query(self, text: str) -> Vectors:
        """Someone is waiting, so a busy endpoint is asked again only if it names a brief wait."""
        texts = [self._settings.query_prefix + text]
        try:
            vectors = self._post(texts, seconds=15)
        except Busy as busy:
            if not 0 < busy.seconds <= self._BRIEF_SECONDS:
                raise
            time.sleep(busy.seconds)
            vectors = self._post(texts, seconds=15)
        vector: Vectors = vectors[0]
        return vector

    def has_word(self, word: str) -> bool:
        """An endpoint does not show its vocabulary."""
        return False

    def can_read(self, text: str) -> bool:
        return True

    def _post(self, texts: Sequence[str], seconds: float) -> Vectors:
        body = {"model": self._settings.model, "input": [text[:_CHARACTERS] for text in texts]}
        reply = self._endpoint.post(body, seconds=seconds)
        with suppress(LookupError, TypeError, ValueError, AttributeError, OverflowError):
            vectors = _unit([row["embedding"] for row in sorted(reply["data"], key=lambda row: row.get("index", 0))])
            if vectors.ndim == 2 and len(vectors) == len(texts) and np.isfinite(vectors).all():
                return vectors
        raise self._endpoint.failure("did not answer with one vector for each text")
