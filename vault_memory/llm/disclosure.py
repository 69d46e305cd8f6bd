"""Which notes an embedding or chat endpoint may be sent."""

from urllib.parse import urlsplit

from vault_memory.config.settings import EmbeddingSettings, LlmSettings
from vault_memory.llm.calling import is_this_computer
from vault_memory.model.privacy import Privacy


def may_send(settings: EmbeddingSettings | LlmSettings, privacy: Privacy) -> bool:
    """Whether this model may be sent a note of this privacy.

    A model in our own process reads everything. No endpoint gets a secret, since even a local one may be a relay.
    """
    if not settings.url or privacy == "shared":
        return True
    if privacy == "secret":
        return False
    if settings.send_private is not None:
        return settings.send_private
    try:
        return is_this_computer(urlsplit(settings.url))
    except ValueError:
        return False
