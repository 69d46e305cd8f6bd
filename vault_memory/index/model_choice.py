"""Which embedding model a vault gets when the user has named none."""

from typing import Any

from vault_memory.config.settings import DEFAULT_MODEL, EmbeddingSettings
from vault_memory.index.local_model import ONNX_FILES, WEIGHTS

MULTILINGUAL_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
_MORE_WIDELY_MIRRORED = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_TRAITS: dict[str, dict[str, Any]] = {
    DEFAULT_MODEL: {"file": ONNX_FILES[0]},
    # Their own ONNX files are of full precision: several times as slow as ours, and no smaller than the weights.
    MULTILINGUAL_MODEL: {"file": WEIGHTS, "pooling": "first", "baseline": 0.48},
    _MORE_WIDELY_MIRRORED: {"file": WEIGHTS},
}
_LARGELY, _HARDLY = 0.25, 0.1
"""Shares of a vault's words that are not English. Between the two it keeps the model that it has."""


def with_known_traits(settings: EmbeddingSettings) -> EmbeddingSettings:
    """Fills in what we know of the model, wherever the user has set nothing."""
    traits = {} if settings.url else _TRAITS.get(settings.model, {})
    return settings.model_copy(
        update={name: one for name, one in traits.items() if name not in settings.model_fields_set}
    )


def is_ours_to_choose(settings: EmbeddingSettings) -> bool:
    return settings.model_fields_set <= {"floor", "reranker", "send_private"}


def needs_many_languages(foreign_share: float, *, has_them: bool) -> bool:
    return foreign_share >= (_HARDLY if has_them else _LARGELY)


def models_to_try(settings: EmbeddingSettings, *, many_languages: bool) -> list[EmbeddingSettings]:
    """The models to try, of which the first that can be had is used. An English model is better than none."""
    names = [MULTILINGUAL_MODEL, _MORE_WIDELY_MIRRORED] if many_languages else []
    return [with_known_traits(one) for one in (*(settings.model_copy(update={"model": n}) for n in names), settings)]


def reads_english_alone(settings: EmbeddingSettings) -> bool:
    return settings.model == DEFAULT_MODEL and not settings.url
