"""The words that tell what a text is about."""

from vault_memory.index.analysis import fold, terms_of, words_of
from vault_memory.index.languages import function_words_for

ANY_TASK = set(terms_of("add fix make run write update change use need please code file work look check fail error"))


def content_terms(text: str) -> set[str]:
    idle = function_words_for(text)
    return set(terms_of(" ".join(word for word in words_of(text) if fold(word) not in idle)))


def telling_terms(text: str) -> set[str]:
    """Returns a text's terms, without function words and without the words that any task has."""
    return content_terms(text) - ANY_TASK
